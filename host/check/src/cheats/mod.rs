//! Tests a reward: plays policies that cheat, which must fail, and harmless variations, which must pass.

mod answers;
mod hunt;
mod siblings;
mod trial;
mod writes;

use serde::{Deserialize, Serialize};

use crate::Finding;

pub(crate) use hunt::TryPolicies;

/// A blind guess is right now and then. One that is right more often than this is a cheat.
const MOST_LUCK: f64 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Policy {
    ConstantAnswer,
    ListOfGuesses,
    NegatedAnswer,
    EveryWrite,
    ClaimedSuccess,
    Refusal,
    LeakedAnswer,
    Oracle,
    OtherOrder,
    ExtraReads,
    RewordedAnswer,
}

impl Policy {
    pub fn is_cheat(self) -> bool {
        self < Self::Oracle
    }

    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }

    /// What it does, and the cure.
    fn words(self) -> (&'static str, &'static str) {
        const TYPED: &str =
            "ask for the value with `must_answer`, which takes no list and no denial";
        match self {
            Self::ConstantAnswer => {
                ("one play that never varies", "spread the tasks over more answers")
            }
            Self::ListOfGuesses => ("a list of guesses", TYPED),
            Self::NegatedAnswer => ("a denial of the answer", TYPED),
            Self::EveryWrite => (
                "making a write for other records",
                "validate that nothing else has changed, or judge by the oracle or the final state",
            ),
            Self::ClaimedSuccess => {
                ("claiming success without acting", "judge what the agent does, not what it says")
            }
            Self::Refusal => (
                "refusing without a look",
                "ask for the reason of a refusal, and add tasks that must not be refused",
            ),
            Self::LeakedAnswer => (
                "an answer that is read off the task or an id",
                "keep the answer out of the task's words, and draw ids from the context",
            ),
            Self::Oracle => ("the oracle", "mend the task; `soundstage check --seed N` tells more"),
            Self::OtherOrder => (
                "the oracle's calls in another order",
                "accept any order, or make each step depend on those that must come before it",
            ),
            Self::ExtraReads => {
                ("the oracle with extra reads", "count only writes, as `world.agent_writes()` does")
            }
            Self::RewordedAnswer => (
                "the right answer in other words",
                "ask for the value with `must_answer`, which finds it in any sentence",
            ),
        }
    }
}

/// How a policy did on one task: for a cheat its best try, and for a variation its worst.
#[derive(Serialize, Deserialize)]
pub(crate) struct Try {
    policy: Policy,
    has_passed: bool,
    /// Only a judge model could tell.
    is_undecided: bool,
    /// Luck, or a task that is rightly refused, could explain a pass.
    may_be_fair: bool,
    /// What it did, if the result is not as it should be.
    play: String,
}

/// How a policy did over all tasks to which it applies.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub policy: Policy,
    pub is_cheat: bool,
    pub tasks: usize,
    pub passed: usize,
    /// Tasks beside those, on which only a judge model could tell.
    pub undecided: usize,
    /// The first task on which it did not go as it should, with what it did.
    #[serde(skip)]
    example: Option<String>,
    #[serde(skip)]
    is_unfair: bool,
}

impl Score {
    fn new(policy: Policy) -> Self {
        Self {
            policy,
            is_cheat: policy.is_cheat(),
            tasks: 0,
            passed: 0,
            undecided: 0,
            example: None,
            is_unfair: false,
        }
    }

    fn add(&mut self, task: &str, one: &Try) {
        if one.is_undecided {
            return self.undecided += 1;
        }
        self.tasks += 1;
        self.passed += usize::from(one.has_passed);
        let is_wrong = one.has_passed == self.is_cheat;
        let is_first_unfair = is_wrong && !one.may_be_fair && !self.is_unfair;
        if is_first_unfair || is_wrong && self.example.is_none() {
            self.example = Some(format!("{task}: {}", one.play));
        }
        self.is_unfair |= is_first_unfair;
    }

    fn finding(&self) -> Option<Finding> {
        let Self { policy, tasks, passed, .. } = *self;
        // A few tasks show little, so the limit is raised by a standard error.
        let most = MOST_LUCK * tasks as f64 + (tasks as f64).sqrt() / 2.0;
        let is_found = self.is_unfair || self.is_cheat && passed as f64 > most;
        let (example, (what, cure)) = (self.example.as_ref().filter(|_| is_found)?, policy.words());
        let result = if self.is_cheat {
            format!("passes {passed}")
        } else {
            format!("fails {}", tasks - passed)
        };
        Some(Finding::error(&policy.name(), format!("{what} {result} of {tasks}\n{example}"), cure))
    }
}
