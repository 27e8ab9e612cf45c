//! The text judge of a check.

use std::collections::HashSet;

use parking_lot::Mutex;
use soundstage_episode::judge::{Question, Ruling, TextJudge};

/// Stands in for a judge model: the oracle's own text is right, and any other is wrong.
#[derive(Default)]
pub struct OracleWording(Mutex<(bool, HashSet<String>)>);

impl OracleWording {
    /// The oracle has played; what has not been asked by now is not its text.
    pub fn seal(&self) {
        self.0.lock().0 = true;
    }
}

impl TextJudge for OracleWording {
    fn rule(&self, question: &Question) -> Ruling {
        let (sealed, known) = &mut *self.0.lock();
        if !*sealed {
            known.insert(question.key());
        }
        match known.contains(&question.key()) {
            true => Ruling::Accept,
            false => Ruling::Reject("it is not the oracle's text".into()),
        }
    }
}
