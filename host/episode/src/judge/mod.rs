//! Compares what an agent did with what the oracle does.
//!
//! A [`Rubric`] is made once from the oracle's run. Judging is then a pure function of a log, so a
//! live episode and its trace get the same verdict, and no world is ever changed by it.

mod align;
mod answers;
mod attempt;
mod compare;
mod diagnose;
mod fold;
mod progress;
mod question;
mod rubric;
mod sayings;
mod search;
mod show;
mod state;

pub use align::{Argument, Fit, Pair};
pub(crate) use answers::answers;
use attempt::Attempt;
pub use compare::names_an_id;
pub use compare::{Likeness, compare, rule_for};
pub use question::{Answer, Consultation, Field, Question, Ruling, TextJudge};
pub use rubric::{Rubric, failed_events};
pub(crate) use sayings::sayings;
pub use show::{call_text, first_mismatch, seconds, value_text};
pub use soundstage_api::wire::{Criterion, Verdict};
use soundstage_engine::{EventIx, Json, Log};
pub(crate) use state::final_state;
pub use state::{StateDifference, state_differences};

/// The judge's finding on the turns that it was asked about.
pub struct Judgement {
    pub verdict: Verdict,
    pub reasons: Vec<String>,
    /// What the agent's own call returned, for each oracle step that has one. After a failure this
    /// is the best guess.
    pub results: Vec<(EventIx, Json)>,
}

impl Rubric {
    /// What the oracle's reads returned. An agent need not make them, so a placeholder for one keeps
    /// this value.
    pub fn reads(&self) -> impl Iterator<Item = (EventIx, Json)> {
        let (plan, apps) = (self.reference.plan(), self.reference.apps());
        self.reference.log().iter().filter_map(move |entry| {
            let event = entry.event.filter(|event| plan.events[*event].is_oracle())?;
            let result = entry.outcome.clone().ok()?;
            (!entry.is_write(apps)).then_some((event, result))
        })
    }

    /// Judges the first `turns` turns of a log.
    ///
    /// They are matched together, because a later turn may show which of two equal calls in an
    /// earlier one was which. A failure is told of the first turn that has one.
    pub fn judge(&self, log: &Log, turns: usize, text_judge: &dyn TextJudge) -> Judgement {
        let judge = |turns| Attempt::new(self, log, turns).judge(text_judge);
        let whole = judge(turns);
        if whole.verdict != Verdict::Fail {
            return whole;
        }
        // An error counts too: it ends an episode, so what later turns lack is not the agent's doing.
        let first_failure = (1..turns).map(judge).find(|earlier| earlier.verdict >= Verdict::Fail);
        match first_failure {
            Some(earlier) => Judgement { results: whole.results, ..earlier },
            None => whole,
        }
    }
}
