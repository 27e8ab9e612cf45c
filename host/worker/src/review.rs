//! A recorded trace, judged in a worker.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::{Broke, Catalog};
use soundstage_episode::Outcome;
use soundstage_episode::driver::Interrupt;
use soundstage_episode::judge::Question;
use soundstage_models::judge::{Consultant, Consultation, Fallback, JudgeError, Referee};
use soundstage_scenarios::trace::{SuppliedFiles, Trace};

use crate::line::Line;
use crate::pool::{Lost, Pool};
use crate::protocol::{FromWorker, Input, Need, ToWorker};
use crate::worker::guarded;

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

impl Pool {
    /// A pack that crashes or hangs fails only this trace.
    pub fn review(&self, review: &Review, referee: &Referee) -> Reviewed {
        let reviewed = self.persist(|berth| {
            let model = referee.model().map(String::from);
            let mut message = ToWorker::Review(berth.id, review.clone().into(), model);
            loop {
                message = match self.exchange(berth, &message)? {
                    FromWorker::Reviewed(reviewed) => return Ok(reviewed),
                    news => ToWorker::Answer(berth.id, news.answer_from(referee)),
                };
            }
        });
        reviewed.unwrap_or_else(|lost: Lost| Reviewed::Failed {
            scenario: None,
            why: lost.into(),
            broke: true,
        })
    }
}

impl FromWorker {
    /// For an episode whose only inputs are the judge's. The referee remembers its answers, so a second
    /// attempt asks no model twice.
    pub(crate) fn answer_from(self, referee: &Referee) -> Result<Input, Interrupt> {
        let Self::Ask(Need::Judge(question)) = self else {
            return Err(Interrupt::Failed("there is only a judge to ask".into()));
        };
        referee
            .consult(&question)
            .map(Input::Judge)
            .map_err(|error| Interrupt::Failed(error.message))
    }
}

/// The parent's judge model, as a worker sees it.
struct Relay {
    model: String,
    line: Arc<Line>,
}

impl Consultant for Relay {
    fn model(&self) -> &str {
        &self.model
    }

    fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let message = match self.line.ask(Need::Judge(question.clone())) {
            Ok(Input::Judge(consultation)) => return Ok(consultation),
            Err(Interrupt::Failed(message)) => message,
            _ => "the judge model's answer was lost".into(),
        };
        Err(JudgeError { message, fatal: false })
    }
}

/// The worker's side.
pub(crate) fn judge(
    review: &Review,
    model: Option<String>,
    catalog: &dyn Catalog,
    line: Arc<Line>,
) -> Reviewed {
    let referee =
        Referee::consulting(model.map(|model| Arc::new(Relay { model, line }) as _), review.soft);
    let mut scenario = None;
    let judged = guarded(|| {
        let document = soundstage_scenarios::are::read_file(Path::new(&review.trace))?;
        scenario = Some(document.id().into());
        let files = SuppliedFiles::new(review.files.as_deref().map(Path::new))?;
        Trace::open(&document, catalog, files, &review.evaluators)?.judge(&referee, review.soft)
    });
    match judged {
        Ok((outcome, record)) => Reviewed::Judged(outcome.into(), record),
        Err(error) => {
            Reviewed::Failed { scenario, why: format!("{error:#}"), broke: error.is::<Broke>() }
        }
    }
}
