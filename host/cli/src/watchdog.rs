//! Ends a worker in which pack code runs on and on. A supervised worker talks to the user directly, so
//! its supervisor cannot tell a hung pack from an agent or a reader that takes its time.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use soundstage_episode::judge::{Question, Ruling, TextJudge};

use crate::supervisor::HUNG;

#[derive(Clone)]
pub struct Watchdog(Sender<bool>);

impl Watchdog {
    /// It watches until it is dropped, but for what is [excused](Self::excuse).
    pub fn start(limit: Duration) -> Self {
        let (sender, is_watching) = channel();
        std::thread::spawn(move || {
            let mut patience = limit;
            loop {
                match is_watching.recv_timeout(patience) {
                    Ok(is_watching) => patience = if is_watching { limit } else { Duration::MAX },
                    Err(RecvTimeoutError::Timeout) => std::process::exit(HUNG.into()),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        Self(sender)
    }

    /// For a wait on someone else, after which the time starts again.
    pub fn excuse<T>(&self, wait: impl FnOnce() -> T) -> T {
        let _ = self.0.send(false);
        let result = wait();
        let _ = self.0.send(true);
        result
    }

    pub fn excusing(&self, judge: Arc<dyn TextJudge>) -> Arc<dyn TextJudge> {
        Arc::new(Excused(self.clone(), judge))
    }
}

struct Excused(Watchdog, Arc<dyn TextJudge>);

impl TextJudge for Excused {
    fn rule(&self, question: &Question) -> Ruling {
        self.0.excuse(|| self.1.rule(question))
    }
}
