//! The text judge of a check.

use std::collections::HashSet;

use parking_lot::Mutex;
use soundstage_episode::judge::{Question, Ruling, TextJudge};

/// Stands in for a judge model: the oracle's own text is right.
pub struct OracleWording {
    /// Whether it is sealed, and the questions that the oracle's text raised.
    known: Mutex<(bool, HashSet<String>)>,
    otherwise: Ruling,
}

impl OracleWording {
    /// With this ruling on any other text.
    pub fn otherwise(otherwise: Ruling) -> Self {
        Self { known: Mutex::default(), otherwise }
    }

    /// The oracle has played; what has not been asked by now is not its text.
    pub fn seal(&self) {
        self.known.lock().0 = true;
    }
}

impl TextJudge for OracleWording {
    fn rule(&self, question: &Question) -> Ruling {
        let (sealed, known) = &mut *self.known.lock();
        if !*sealed {
            known.insert(question.key());
        }
        if known.contains(&question.key()) { Ruling::Accept } else { self.otherwise.clone() }
    }
}
