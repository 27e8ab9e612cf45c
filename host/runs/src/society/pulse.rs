use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Shows another thread that a run is not stuck in pack code. A beat is cheap enough for every agent.
#[derive(Clone, Debug, Default)]
pub struct Pulse(Arc<AtomicBool>);

impl Pulse {
    pub(crate) fn beat(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether it has beaten since the last time.
    pub fn take(&self) -> bool {
        self.0.swap(false, Relaxed)
    }
}
