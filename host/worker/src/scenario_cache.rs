//! Built scenarios, so that a thousand episodes of one are forks of one world.

use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use soundstage_scenarios::Built;

/// How many scenarios stay built while no episode plays them.
const SPARE_SCENARIOS: usize = 8;

/// The latest is last.
#[derive(Default)]
pub(crate) struct ScenarioCache(Mutex<Vec<(String, Arc<Built>)>>);

impl ScenarioCache {
    pub fn get(&self, key: String, build: impl FnOnce() -> Result<Built>) -> Result<Arc<Built>> {
        let built = self.take(&key, |_| true, build)?;
        self.put(key, built.clone());
        Ok(built)
    }

    /// For an episode with a trace. That holds the files that were read, which must be its own.
    pub fn lend<T>(
        &self,
        key: String,
        build: impl FnOnce() -> Result<Built>,
        play: impl FnOnce(&Built) -> T,
    ) -> Result<T> {
        let is_fit = |built: &Arc<Built>| Arc::strong_count(built) == 1 && built.files.are_unused();
        let built = self.take(&key, is_fit, build)?;
        let played = play(&built);
        if is_fit(&built) {
            self.put(key, built);
        }
        Ok(played)
    }

    fn take(
        &self,
        key: &str,
        is_fit: impl Fn(&Arc<Built>) -> bool,
        build: impl FnOnce() -> Result<Built>,
    ) -> Result<Arc<Built>> {
        let kept = self.0.lock().extract_if(.., |(its, built)| its == key && is_fit(built)).next();
        kept.map_or_else(|| build().map(Arc::new), |(_, built)| Ok(built))
    }

    fn put(&self, key: String, built: Arc<Built>) {
        let mut all = self.0.lock();
        all.push((key, built));
        let older = all.len().saturating_sub(SPARE_SCENARIOS);
        all.extract_if(..older, |(_, built)| Arc::strong_count(built) == 1).for_each(drop);
    }
}
