//! How far an agent has got, for trainers that want a reward before the end.

use soundstage_engine::Log;

use crate::judge::attempt::Attempt;
use crate::judge::compare::Likeness;
use crate::judge::{Rubric, Ruling, TextJudge};

impl Rubric {
    /// The share of the oracle's writes that a log has made too: rightly, in order and on time. Each
    /// extra write cancels one of them, so that trying everything earns no more than one guess. It is never
    /// below 0, and `None` if the oracle makes no write.
    pub fn share_matched(&self, log: &Log, text_judge: &dyn TextJudge) -> Option<f64> {
        if self.steps.is_empty() {
            return None;
        }
        let attempt = Attempt::new(self, log, self.reference.plan().turns.len());
        let (pairing, _) = attempt.first_fit();
        let pairs = pairing.iter().enumerate().filter_map(|(step, write)| Some((step, (*write)?)));
        let matched = pairs.filter(|&(step, write)| {
            attempt.misplaced(step, write, &pairing).is_none()
                && match attempt.likeness(step, write, &pairing) {
                    Likeness::Same => true,
                    Likeness::Reworded => {
                        text_judge.rule(&attempt.question(step, write)) == Ruling::Accept
                    }
                    _ => false,
                }
        });
        Some(
            matched.count().saturating_sub(attempt.extra_writes()) as f64 / self.steps.len() as f64,
        )
    }
}
