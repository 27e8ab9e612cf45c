//! Rules on free text for an episode and all of its forks, and can take its rulings along.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_episode::judge::{Question, Ruling, TextJudge};
use soundstage_models::judge::{Answer, Referee};

pub struct Judge {
    pub referee: Referee,
    failures: Mutex<Failures>,
}

/// Why the model gave no answer, by the question's key.
type Failures = BTreeMap<String, String>;

#[derive(Default, Serialize, Deserialize)]
pub struct Rulings {
    answers: Vec<Answer>,
    failures: Failures,
}

impl Judge {
    pub fn new(shared: &Referee, earlier: Option<Rulings>) -> Arc<Self> {
        let (referee, Rulings { answers, failures }) =
            (shared.fresh(), earlier.unwrap_or_default());
        referee.remember(answers);
        Arc::new(Self { referee, failures: Mutex::new(failures) })
    }

    pub fn rulings(&self) -> Rulings {
        Rulings { answers: self.referee.used(), failures: self.failures.lock().clone() }
    }
}

impl TextJudge for Judge {
    fn rule(&self, question: &Question) -> Ruling {
        let key = question.key();
        if let Some(failure) = self.failures.lock().get(&key) {
            return Ruling::Error(failure.clone());
        }
        let ruling = self.referee.rule(question);
        if let Ruling::Error(failure) = &ruling {
            self.failures.lock().insert(key, failure.clone());
        }
        ruling
    }
}
