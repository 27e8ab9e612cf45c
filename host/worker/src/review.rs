//! A recorded trace, judged in a worker.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::Broke;
use soundstage_episode::{Input, Inputs, Interrupt, Outcome, Request};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_scenarios::trace::Trace;

use crate::{Context, Failure, InputJournal, Job, Mode, Pool, RemoteJob};

/// One trace to judge. Its paths are `OsString`s, which need not be Unicode to be sent.
#[derive(Clone, Serialize, Deserialize)]
pub struct Review {
    pub trace: OsString,
    pub files: Option<OsString>,
    /// Beside those that the run had.
    pub evaluators: Vec<ComponentSpec>,
    pub soft: Fallback,
}

#[derive(Serialize, Deserialize)]
pub enum Reviewed {
    /// With what the trace's `soundstage.run` would be under this judge.
    Judged(Box<Outcome>, Option<Value>),
    /// The scenario's id, if the file could be read that far.
    Failed { scenario: Option<String>, why: String, broke: bool },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ReviewJob {
    review: Review,
    /// The parent's judge model. The trace's own answers count only if they are this model's.
    model: Option<String>,
}

impl Job for ReviewJob {
    const NAME: &str = "review";
    type Output = Reviewed;

    fn run(self, context: &Context) -> Result<Reviewed> {
        let (Self { review, model }, mut scenario) = (self, None);
        let cached_judge = CachedJudge::asking(context.parent.clone(), model, review.soft);
        let mut judge = || {
            let document = soundstage_scenarios::are::read_file(Path::new(&review.trace))?;
            scenario = Some(document.id().into());
            Trace::open(&document, &*context.registry, context.files(), &review.evaluators)?
                .judge(&cached_judge, review.soft)
        };
        Ok(match judge() {
            Ok((outcome, record)) => Reviewed::Judged(outcome.into(), record),
            Err(error) => {
                Reviewed::Failed { scenario, why: format!("{error:#}"), broke: error.is::<Broke>() }
            }
        })
    }

    fn files(&self) -> Option<&Path> {
        self.review.files.as_deref().map(Path::new)
    }
}

struct OnlyJudge<'a>(&'a CachedJudge);

impl Inputs for OnlyJudge<'_> {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let Request::Judge(question) = request else { return Err(Interrupt::mismatch()) };
        self.0
            .consult(&question)
            .map(Input::Judge)
            .map_err(|error| Interrupt::Failed(error.message))
    }
}

impl Pool {
    /// A pack that crashes or hangs fails only this trace.
    pub fn review(&self, review: &Review, cached_judge: &CachedJudge) -> Reviewed {
        let job =
            ReviewJob { review: review.clone(), model: cached_judge.model().map(String::from) };
        let job = RemoteJob::new(self, &job, Mode::Batch, InputJournal::default());
        job.and_then(|mut job| job.finish(&OnlyJudge(cached_judge))).unwrap_or_else(|failure| {
            let broke = !matches!(failure, Failure::Refused(_));
            Reviewed::Failed { scenario: None, why: failure.to_string(), broke }
        })
    }
}
