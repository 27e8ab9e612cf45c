//! What comes of putting a question to a referee.

use std::fmt;

use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_episode::judge::Question;

use crate::judge::answer::Answer;

/// A judge model, or the way to one in another process.
pub trait Consultant: Send + Sync {
    fn model(&self) -> &str;

    /// Blocks while the model is asked.
    fn consult(&self, question: &Question) -> Result<Consultation, JudgeError>;
}

/// An answer and what the model spent on it.
///
/// The cost is that of the first asking, also when the answer is now shared from it, so totals do not
/// depend on which episode asked first. An answer that a trace has kept costs nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consultation {
    /// `None` with no model and no kept answer. The [`Fallback`](crate::judge::Fallback) rules then.
    pub answer: Option<Answer>,
    /// Of every vote and reminder, as far as the server reported it.
    pub usage: Usage,
    /// Without retries and queueing.
    pub seconds: f64,
}

/// Why the judge model gave no answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JudgeError {
    /// The cause, then the cure.
    pub message: String,
    /// A bad key or a spent quota: no later question can be answered, so a batch should stop.
    pub fatal: bool,
}

impl fmt::Display for JudgeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for JudgeError {}
