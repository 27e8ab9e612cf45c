//! The course of a task: what the user, the world and the oracle do, and what is expected of the agent.

use std::ops::RangeInclusive;
use std::sync::Arc;

use soundstage_api::apps::{UserConversation, UserInterface};
use soundstage_api::prelude::*;
use soundstage_api::{Call, kind};

use crate::change::Change;
use crate::judge::Judge;
use crate::task::apps::system;
use crate::task::{Errand, Part};

/// A step's place in its script.
pub type StepIx = usize;

/// The user's first message, whose words are known last.
pub const OPENING: StepIx = 0;

/// So many seconds early or late is still on time.
const EARLY: f64 = 10.0;
const LATE: f64 = 60.0;

/// How long a contact waits for the agent's message, in ticks.
const TIMEOUT: u32 = 240;
const TICK: f64 = 15.0;

pub struct Script {
    steps: Vec<Step>,
    pub expected: Vec<Expected>,
    pub answer: Option<TypedAnswer>,
    /// Words, with one of which the agent must have told the user what is in the way.
    pub obstacle: &'static [&'static str],
    /// Those of branches that are not taken. Their absence would tell which is.
    spare_apps: Vec<String>,
    /// What the user tells only when asked, which makes the task a conversation.
    pub withheld: Option<String>,
}

struct Step {
    action: Action,
    after: Vec<StepIx>,
    delay: f64,
    /// The oracle runs errands first, where it has the choice.
    is_errand: bool,
}

enum Action {
    UserSays(String),
    OracleSays(String),
    Oracle(Call),
    World(Call),
    /// Comes true once the agent has made this change.
    Made(Change),
}

pub struct Expected {
    pub change: Change,
    pub timing: Timing,
}

/// A change must come after its anchor, and with a window so many seconds after.
#[derive(Clone)]
pub struct Timing {
    pub anchor: Anchor,
    pub window: Option<RangeInclusive<f64>>,
}

/// Each is counted from 0.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    UserMessage(usize),
    WorldEvent(usize),
    Expected(usize),
}

pub fn world_event_id(step: StepIx) -> String {
    format!("news#{step}")
}

impl Timing {
    pub const ANY: Self = Self::after(Anchor::UserMessage(0));

    pub const fn after(anchor: Anchor) -> Self {
        Self { anchor, window: None }
    }

    pub fn is_bound(&self) -> bool {
        self.anchor != Self::ANY.anchor || self.window.is_some()
    }

    pub fn at(anchor: Anchor, seconds: f64) -> Self {
        Self { anchor, window: Some(seconds - EARLY..=seconds + LATE) }
    }
}

impl Default for Script {
    fn default() -> Self {
        let mut script = Self {
            steps: Vec::new(),
            expected: Vec::new(),
            answer: None,
            obstacle: &[],
            spare_apps: Vec::new(),
            withheld: None,
        };
        script.add(Action::UserSays(String::new()), &[], 0.0);
        script
    }
}

impl Script {
    fn add(&mut self, action: Action, after: &[StepIx], delay: f64) -> StepIx {
        self.steps.push(Step { action, after: after.into(), delay, is_errand: false });
        self.steps.len() - 1
    }

    pub fn user_says(&mut self, text: String, after: StepIx) -> StepIx {
        self.add(Action::UserSays(text), &[after], 1.0)
    }

    pub fn oracle_says(&mut self, text: impl Into<String>, after: StepIx) -> StepIx {
        self.add(Action::OracleSays(text.into()), &[after], 1.0)
    }

    /// The oracle makes these calls, one after another.
    pub fn call(&mut self, calls: Vec<Call>, after: StepIx) -> StepIx {
        calls.into_iter().fold(after, |after, call| self.add(Action::Oracle(call), &[after], 0.0))
    }

    pub fn read(&mut self, call: impl ToolCall, after: &[StepIx]) -> StepIx {
        self.add(Action::Oracle(call.into_call().untyped()), after, 1.0)
    }

    /// The oracle makes these changes, and the agent must.
    pub fn change(&mut self, changes: Vec<Change>, after: StepIx, timing: Timing) -> StepIx {
        self.change_later(changes, after, 0.0, timing)
    }

    pub fn change_later(
        &mut self,
        changes: Vec<Change>,
        after: StepIx,
        delay: f64,
        timing: Timing,
    ) -> StepIx {
        let first = self.steps.len();
        let last = self.call(changes.iter().flat_map(Change::calls).collect(), after);
        self.steps[first].delay = delay;
        self.expected
            .extend(changes.into_iter().map(|change| Expected { change, timing: timing.clone() }));
        last
    }

    /// Its reads, then its changes.
    pub fn perform(&mut self, part: Part<Errand>, after: StepIx, timing: Timing) -> StepIx {
        let read = self.call(part.reads, after);
        self.change(part.what.changes, read, timing)
    }

    /// The oracle's wait takes no time: the step that follows has the delay.
    pub fn wait(&mut self, seconds: f64, after: StepIx) -> StepIx {
        let wait = system().wait_for_notification().timeout(seconds as i64);
        self.call(vec![wait.into_call().untyped()], after)
    }

    pub fn happens(&mut self, call: impl ToolCall, after: StepIx, delay: f64) -> StepIx {
        self.add(Action::World(call.into_call().untyped()), &[after], delay)
    }

    /// For what happens only once the agent has made this change.
    pub fn once_made(&mut self, change: Change) -> StepIx {
        self.add(Action::Made(change), &[OPENING], 0.0)
    }

    /// Has the oracle run an errand before it first speaks.
    pub fn run_errand(&mut self, part: Part<Errand>) {
        let first = self.steps.len();
        let last = self.perform(part, OPENING, Timing::ANY);
        self.steps[first..].iter_mut().for_each(|step| step.is_errand = true);
        let reply = self.steps.iter_mut().find(|step| matches!(step.action, Action::OracleSays(_)));
        reply.into_iter().for_each(|reply| reply.after.push(last));
    }

    pub fn last(&self) -> StepIx {
        self.steps.len() - 1
    }

    pub fn count_calls(&self) -> usize {
        let is_oracles =
            |step: &&Step| matches!(step.action, Action::Oracle(_) | Action::OracleSays(_));
        self.steps.iter().filter(is_oracles).count()
    }

    pub fn may_need(&mut self, branches: [&Part<Errand>; 2]) {
        for Part { what, reads } in branches {
            let writes = Vec::from_iter(what.changes.iter().flat_map(Change::calls));
            self.spare_apps.extend(reads.iter().chain(&writes).map(|call| call.app().to_owned()));
        }
    }

    /// The app of each call that could be needed.
    pub fn apps(&self) -> impl Iterator<Item = &str> {
        let called = self.steps.iter().filter_map(|step| match &step.action {
            Action::Oracle(call) | Action::World(call) => Some(call.app()),
            _ => None,
        });
        called.chain(self.spare_apps.iter().map(String::as_str))
    }

    pub fn open_with(&mut self, text: String) {
        self.steps[OPENING].action = Action::UserSays(text);
    }

    /// All that the user says when the oracle plays.
    pub fn user_words(&self) -> String {
        let said = self.steps.iter().filter_map(|step| match &step.action {
            Action::UserSays(text) => Some(text.as_str()),
            _ => None,
        });
        Vec::from_iter(said).join("\n")
    }

    /// Takes the steps out of the script, and into the stage's plan.
    pub fn schedule(&mut self, stage: &mut Stage, judge: &Arc<Judge>) {
        stage.ticks_every(TICK);
        let is_conversation = self.withheld.is_some();
        let voice = if is_conversation { UserConversation::CLASS } else { UserInterface::CLASS };
        let say = |tool, text| Call::<Value>::new(voice, tool).arg("content", text);
        let ids =
            Vec::from_iter(self.steps.iter().enumerate().map(|(at, step)| match &step.action {
                _ if at == OPENING => "task".into(),
                Action::UserSays(_) => format!("message#{at}"),
                Action::OracleSays(_) => format!("answer#{at}"),
                Action::Oracle(call) => format!("{}#{at}", call.tool()),
                Action::World(_) => world_event_id(at),
                Action::Made(_) => format!("asked#{at}"),
            }));
        let mut steps = Vec::from_iter(std::mem::take(&mut self.steps).into_iter().enumerate());
        steps.sort_by_key(|(at, step)| (*at != OPENING, !step.is_errand));
        for (at, Step { action, after, delay, .. }) in steps {
            let after = Vec::from_iter(after.into_iter().map(|at| ids[at].as_str()));
            let placed = |call: Call| -> Event<kind::Call> {
                call.with_id(&ids[at]).depends_on(&after, delay)
            };
            match action {
                // In a conversation, a user answers the agent. Only the oracle needs their lines.
                Action::UserSays(text) if is_conversation && at != OPENING => {
                    stage.schedule(placed(say("send_message_to_agent", text)).oracle())
                }
                Action::UserSays(text) => {
                    stage.schedule(placed(say("send_message_to_agent", text)))
                }
                Action::OracleSays(text) => {
                    stage.schedule(placed(say("send_message_to_user", text)).oracle())
                }
                Action::Oracle(call) => stage.schedule(placed(call).oracle()),
                Action::World(call) => stage.schedule(placed(call)),
                Action::Made(change) => {
                    let judge = judge.clone();
                    let made =
                        Event::when(move |world| judge.has_seen(world, &change)).timeout(TIMEOUT);
                    stage.schedule(made.with_id(&ids[at]).depends_on(&after, delay))
                }
            };
        }
    }
}
