//! Where a ruling comes from: a kept answer, else the model, else the fallback.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_episode::judge::{Question, Ruling, TextJudge};

use crate::Client;
use crate::judge::answer::Answer;
use crate::judge::consultation::{Consultant, Consultation, JudgeError};
use crate::judge::panel::Panel;

/// The ruling when there is no model and no kept answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fallback {
    #[default]
    Undecided,
    Accept,
    Reject,
}

impl Fallback {
    /// The ruling on a question that has no [`Answer`].
    pub fn ruling(self) -> Ruling {
        match self {
            Fallback::Undecided => Ruling::Undecided,
            Fallback::Accept => Ruling::Accept,
            Fallback::Reject => Ruling::Reject("`--soft reject` settled it without a model".into()),
        }
    }
}

/// The text judge of one episode or trace.
pub struct Referee {
    panel: Option<Arc<dyn Consultant>>,
    fallback: Fallback,
    remembered: Mutex<HashMap<String, Answer>>,
    /// Errors too, because a question must get the same ruling each time.
    settled: Mutex<BTreeMap<String, Result<Consultation, JudgeError>>>,
}

impl Referee {
    /// The majority of `votes` decides. At least one is taken, and one more after a tie.
    pub fn new(model: Option<Client>, votes: u32, fallback: Fallback) -> Referee {
        Referee::consulting(model.map(|client| Arc::new(Panel::new(client, votes)) as _), fallback)
    }

    pub fn has_model(&self) -> bool {
        self.panel.is_some()
    }

    pub fn model(&self) -> Option<&str> {
        self.panel.as_deref().map(Consultant::model)
    }

    /// A referee for another episode or trace. It shares the model and what the model has answered,
    /// but has remembered and used nothing.
    pub fn fresh(&self) -> Referee {
        Referee::consulting(self.panel.clone(), self.fallback)
    }

    pub fn consulting(panel: Option<Arc<dyn Consultant>>, fallback: Fallback) -> Referee {
        Referee { panel, fallback, remembered: Mutex::default(), settled: Mutex::default() }
    }

    /// Takes the answers that a trace has kept, unless they are another model's than this referee's.
    pub fn remember(&self, answers: impl IntoIterator<Item = Answer>) {
        for answer in answers {
            if self.panel.as_ref().is_none_or(|panel| panel.model() == answer.model) {
                // A file can be edited, and an answer is good only for the question beside it.
                let key = answer.question.key();
                self.remembered.lock().insert(key.clone(), Answer { key, ..answer });
            }
        }
    }

    /// The answer to a question and its cost. Blocks while the model is asked.
    pub fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let key = question.key();
        if let Some(outcome) = self.settled.lock().get(&key) {
            return outcome.clone();
        }
        let remembered = self.remembered.lock().get(&key).cloned();
        let outcome = match (remembered, &self.panel) {
            (answer @ Some(_), _) => Ok(Consultation { answer, ..Consultation::default() }),
            (None, Some(panel)) => panel.consult(question),
            (None, None) => return Ok(Consultation::default()),
        };
        // Another thread may have settled it meanwhile, and the first outcome stands.
        self.settled.lock().entry(key).or_insert(outcome).clone()
    }

    /// Every answer that a ruling came from, once each, in the order of their keys.
    pub fn used(&self) -> Vec<Answer> {
        self.settled.lock().values().flatten().filter_map(|it| it.answer.clone()).collect()
    }
}

impl TextJudge for Referee {
    fn rule(&self, question: &Question) -> Ruling {
        match self.consult(question) {
            Ok(Consultation { answer: Some(answer), .. }) => answer.ruling(),
            Ok(_) => self.fallback.ruling(),
            Err(error) => Ruling::Error(error.message),
        }
    }
}
