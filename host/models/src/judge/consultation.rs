//! What comes of putting a question to a judge.

use std::fmt;

use serde::{Deserialize, Serialize};
use soundstage_episode::judge::{Consultation, Question};

/// A judge model.
pub trait JudgeModel: Send + Sync {
    fn model(&self) -> &str;

    /// Blocks while the model is asked.
    fn consult(&self, question: &Question) -> Result<Consultation, JudgeError>;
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
