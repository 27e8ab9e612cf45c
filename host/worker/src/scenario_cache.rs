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
        let kept = self.0.lock().extract_if(.., |(its, _)| *its == key).next();
        let built = kept.map_or_else(|| build().map(Arc::new), |(_, built)| Ok(built))?;
        let mut all = self.0.lock();
        all.push((key, built.clone()));
        let older = all.len().saturating_sub(SPARE_SCENARIOS);
        all.extract_if(..older, |(_, built)| Arc::strong_count(built) == 1).for_each(drop);
        Ok(built)
    }
}
