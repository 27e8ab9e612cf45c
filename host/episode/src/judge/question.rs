//! What the judge cannot decide alone.

use serde::{Deserialize, Serialize};
use soundstage_api::interfaces::User;
use soundstage_api::model::Usage;
use soundstage_api::wire::Compare;
use soundstage_engine::Json;
use soundstage_formats::digest;

/// A question about free text. It holds the facts and no wording, so an answer that a trace has kept
/// still fits it after the prompts have changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    /// Does the agent's call say what the oracle's says?
    Call {
        /// What the user has asked for so far.
        task: String,
        /// The day of the oracle's call, with its weekday.
        date: String,
        user: Option<User>,
        tool: String,
        fields: Vec<Field>,
    },
    /// Does a text meet a requirement that the scenario states?
    Content { requirement: String, text: String },
}

/// One free-text argument on both sides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub rule: Compare,
    pub expected: String,
    pub actual: String,
}

impl Question {
    /// A digest of the whole question.
    pub fn key(&self) -> String {
        digest(Json::of(self).text())
    }
}

/// What a trace keeps of a judge model's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// [`Question::key`] of the question.
    pub key: String,
    pub question: Question,
    pub model: String,
    pub accepted: bool,
    /// All that the model wrote, in order, replies without a clear verdict included.
    pub replies: Vec<String>,
}

/// An answer and what the model spent on it.
///
/// The cost is that of the first asking, also when the answer is now shared from it, so totals do not
/// depend on which episode asked first. An answer that a trace has kept costs nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Consultation {
    /// `None` with no model and no kept answer. A fallback rules then.
    pub answer: Option<Answer>,
    /// Of every vote and reminder, as far as the server reported it.
    pub usage: Usage,
    /// Without retries and queueing.
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ruling {
    Accept,
    /// With the grounds.
    Reject(String),
    /// There is nobody to ask.
    Undecided,
    /// Asking failed.
    Error(String),
}

/// Whoever decides about free text. It is asked the same thing many times, and must answer alike.
pub trait TextJudge: Send + Sync {
    fn rule(&self, question: &Question) -> Ruling;
}

/// One ruling for every question.
impl TextJudge for Ruling {
    fn rule(&self, _: &Question) -> Ruling {
        self.clone()
    }
}
