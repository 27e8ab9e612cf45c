//! An episode that another program played, played again in a worker to be judged.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_episode::judge::{Criterion, Verdict};
use soundstage_episode::{Episode, Outcome, Settings, lines};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_scenarios::{BuildOptions, ScenarioSource};

use crate::{Context, Job, Places, Reviewed};

#[derive(Serialize, Deserialize)]
pub struct ReviewRecording {
    pub source: ScenarioSource,
    pub build: BuildOptions,
    /// What both sides did.
    pub lines: Vec<Value>,
    pub failure: Option<String>,
    pub soft: Fallback,
}

impl Job for ReviewRecording {
    const NAME: &str = "review-recording";
    type Output = Reviewed;

    fn places(&self) -> Places {
        Places::of_source(&self.source)
    }

    fn run(self, context: &Context) -> Result<Reviewed> {
        let built = self.source.build("", &self.build, &*context.registry, context.files())?;
        if let Some(failure) = self.failure {
            let broke =
                Criterion::new("recording", Verdict::Error, format!("it was cut short: {failure}"));
            let outcome = Outcome::new(&built.scenario.id, built.scenario.seed, vec![broke]);
            return Ok(Reviewed::Judged(outcome.into(), None));
        }
        let judge = Arc::new(CachedJudge::asking(context.parent.clone(), None, self.soft));
        let settings = Settings { debug: true, ..Settings::default() };
        let mut episode = Episode::start(built.scenario, settings, judge);
        for line in &self.lines {
            episode.step(lines::parse(&line.to_string()));
        }
        Ok(Reviewed::Judged(episode.finish().into(), None))
    }
}
