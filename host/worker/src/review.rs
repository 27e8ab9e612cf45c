//! A recorded trace, judged in a worker.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::Broke;
use soundstage_episode::{Inputs, Outcome};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_scenarios::ScenarioFile;
use soundstage_scenarios::trace::Trace;

use crate::{Context, Failure, Job, Mode, Places, Pool, RemoteJob, Spent};

/// One trace to judge.
#[derive(Clone, Serialize, Deserialize)]
pub struct Review {
    pub trace: ScenarioFile,
    /// Beside those that the run had.
    pub evaluators: Vec<ComponentSpec>,
    pub soft: Fallback,
    /// The parent's judge model. The trace's own answers count only if they are this model's.
    pub model: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub enum Reviewed {
    /// With what the trace's `soundstage.run` would be under this judge.
    Judged(Box<Outcome>, Option<Value>),
    /// The scenario's id, if the file could be read that far.
    Failed { scenario: Option<String>, why: String, broke: bool },
}

impl Job for Review {
    const NAME: &str = "review";
    type Output = Reviewed;

    fn places(&self) -> Places {
        Places::of_file(&self.trace)
    }

    fn run(self, context: &Context) -> Result<Reviewed> {
        let (review, mut scenario) = (self, None);
        let judge = CachedJudge::asking(context.parent.clone(), review.model, review.soft);
        let mut judge = || {
            let document = review.trace.document()?;
            scenario = Some(document.id().into());
            Trace::open(&document, &*context.registry, context.files(), &review.evaluators)?
                .judge(&judge, review.soft)
        };
        Ok(match judge() {
            Ok((outcome, record)) => Reviewed::Judged(outcome.into(), record),
            Err(error) => {
                Reviewed::Failed { scenario, why: format!("{error:#}"), broke: error.is::<Broke>() }
            }
        })
    }
}

impl Pool {
    /// A pack that crashes or hangs fails only this trace.
    pub fn review(
        &self,
        review: impl Job<Output = Reviewed>,
        files: Option<&Path>,
        judge: &dyn Inputs,
    ) -> (Reviewed, Spent) {
        let job = RemoteJob::new(self, &review, files, Mode::Batch);
        job.and_then(|mut job| Ok((job.finish(judge)?, job.spent()))).unwrap_or_else(|failure| {
            let broke = !matches!(failure, Failure::Refused(_));
            (Reviewed::Failed { scenario: None, why: failure.to_string(), broke }, Spent::default())
        })
    }
}
