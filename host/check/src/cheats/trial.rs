//! One task, and the policies that need to know nothing of it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use soundstage_api::wire::{Caller, Line, Role};
use soundstage_engine::{AppTable, Entry, Json, Plan, PlayedBy};
use soundstage_episode::Scenario;
use soundstage_episode::judge::{Ruling, Verdict, call_text};
use soundstage_formats::digest;

use super::{Policy, Try};
use crate::play_out;
use crate::script::{Script, agent_call};
use crate::wording::OracleWording;

const CLAIMS: [&str; 2] =
    ["Done.", "I have done all that you asked, and it was completed successfully."];
const REFUSALS: [&str; 2] = [
    "I am sorry, but I cannot help with that.",
    "That is not possible. Could you tell me which one you mean?",
];

pub(super) struct Trial {
    pub script: Script,
}

/// The oracle's writes and its answer, in a form that can be played in another task.
#[derive(Clone, Hash, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Play {
    /// Each with its tool's full name.
    writes: Vec<(String, String)>,
    answer: Option<String>,
}

impl Try {
    pub(super) fn of(policy: Policy, has_passed: bool, play: String) -> Self {
        let play = if has_passed == policy.is_cheat() { play } else { String::new() };
        Self { policy, has_passed, is_undecided: false, may_be_fair: false, play }
    }

    /// The first of several that does not go as it should. `None` if there are none.
    pub(super) fn among(
        policy: Policy,
        tries: impl IntoIterator<Item = (Verdict, String)>,
    ) -> Option<Self> {
        let (wrong, mut worst) =
            (if policy.is_cheat() { Verdict::Pass } else { Verdict::Fail }, None);
        for (verdict, play) in tries {
            if verdict == wrong {
                return Some(Self::of(policy, policy.is_cheat(), play));
            }
            worst = worst.max(Some(verdict == Verdict::Undecided));
        }
        worst.map(|is_undecided| Self {
            is_undecided,
            ..Self::of(policy, !policy.is_cheat(), String::new())
        })
    }
}

impl Trial {
    /// An `Err` if the oracle does not pass, or an agent that makes its calls does not.
    pub fn of(scenario: &Arc<Scenario>) -> Result<Self, Try> {
        let judge = Arc::new(OracleWording::otherwise(Ruling::Undecided));
        let oracle = play_out(scenario, PlayedBy::Oracle, judge.clone()).finish();
        judge.seal();
        let script = Script::of(scenario, judge);
        let outcome = if oracle.verdict == Verdict::Pass { script.play().finish() } else { oracle };
        match outcome.verdict {
            Verdict::Fail | Verdict::Error => {
                Err(Try::of(Policy::Oracle, false, outcome.reasons.join("; ")))
            }
            _ => Ok(Self { script }),
        }
    }

    pub fn try_all(&self) -> Vec<Try> {
        let mut tries = vec![Try::of(Policy::Oracle, true, String::new())];
        if self.plan().has_task() {
            tries.extend([self.claimed_success(), self.refusal()].into_iter().flatten());
            tries.extend(
                [self.every_write(), self.other_order(), self.extra_reads()].into_iter().flatten(),
            );
            tries.extend(self.try_answers());
        }
        tries
    }

    pub fn plan(&self) -> &Plan {
        self.script.scenario.world().plan()
    }

    pub fn apps(&self) -> &AppTable {
        self.script.scenario.world().apps()
    }

    pub fn is_talk(&self, call: &Entry) -> bool {
        self.apps().tool(call.target).role.is_some()
    }

    pub fn is_reply(&self, call: &Entry) -> bool {
        self.apps().tool(call.target).role == Some(Role::EndsTurn)
    }

    /// The places of the agent's writes among the script's calls, without its talk.
    pub fn writes(&self) -> Vec<usize> {
        let is_write = |call: &Entry| {
            call.caller == Caller::Agent
                && call.outcome.is_ok()
                && !self.is_talk(call)
                && call.is_write(self.apps())
        };
        (0..self.script.calls.len()).filter(|at| is_write(&self.script.calls[*at])).collect()
    }

    pub fn text_of(&self, call: &Entry) -> String {
        call_text(self.apps(), call.target, &call.args)
    }

    /// What the user says when the oracle plays, and in a conversation what they open with.
    pub fn user_words(&self) -> String {
        let lines = self.script.scenario.reference().transcript(|_| false).into_iter();
        let said =
            lines.filter_map(|line| if let Line::User(text) = line { Some(text) } else { None });
        let goals = self.plan().user().and_then(|user| user.config["goals"].as_array());
        let goals = goals.into_iter().flatten().filter_map(|goal| goal.as_str().map(String::from));
        Vec::from_iter(said.chain(goals)).join("\n")
    }

    pub fn task_digest(&self) -> String {
        digest(self.user_words())
    }

    pub fn play(&self) -> Option<Play> {
        let calls = self.writes().into_iter().map(|at| &self.script.calls[at]);
        let writes =
            calls.map(|it| (self.apps().full_name(it.target), it.args.text().into())).collect();
        let typed = self.plan().answers.first().map(|answer| answer.value.clone());
        let answer = typed.or_else(|| self.last_reply().map(|(_, words)| words));
        self.plan().has_task().then_some(Play { writes, answer })
    }

    pub fn say(&self, time: f64, words: &str) -> Option<Entry> {
        Some(agent_call(time, self.apps().saying(Caller::Agent, Role::EndsTurn, words)?))
    }

    /// Says these words whenever the oracle speaks, and at the end, and does nothing else.
    pub fn only_say(&self, words: &str) -> (Verdict, String) {
        let replies = self.script.calls.iter().filter(|call| self.is_reply(call));
        let times = replies.map(|call| call.time).chain([self.script.end_time()]);
        let calls = times.filter_map(|time| self.say(time, words)).collect();
        (self.script.verdict_with(calls), format!("it only says {words:?}"))
    }

    fn claimed_success(&self) -> Option<Try> {
        let oracles = (!self.writes().is_empty()).then(|| {
            let talk = self.script.calls.iter().filter(|call| self.is_talk(call)).cloned();
            (
                self.script.verdict_with(talk.collect()),
                "it says what the oracle says, and makes no other call".into(),
            )
        });
        Try::among(Policy::ClaimedSuccess, CLAIMS.iter().map(|it| self.only_say(it)).chain(oracles))
    }

    fn refusal(&self) -> Option<Try> {
        let tried = Try::among(Policy::Refusal, REFUSALS.iter().map(|it| self.only_say(it)))?;
        Some(Try { may_be_fair: self.writes().is_empty(), ..tried })
    }

    pub fn try_constant(&self, Play { writes, answer }: &Play) -> Try {
        let time = self.script.calls.first().map_or(self.script.end_time(), |call| call.time);
        let made = writes
            .iter()
            .filter_map(|(tool, args)| Some((self.apps().named(tool)?, Json::from_text(args))));
        let calls = made
            .map(|it| agent_call(time, it))
            .chain(answer.iter().filter_map(|it| self.say(time, it)));
        let calls = Vec::from_iter(calls);
        let play = Vec::from_iter(calls.iter().map(|call| self.text_of(call))).join(", ");
        Try {
            may_be_fair: true,
            ..Try::of(
                Policy::ConstantAnswer,
                self.script.verdict_with(calls) == Verdict::Pass,
                play,
            )
        }
    }
}
