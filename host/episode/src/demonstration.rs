//! The calls of one run, as the moves of an agent that is under the rules of play.

use std::sync::Arc;

use anyhow::{Result, ensure};
use soundstage_api::model::{Conversation, Message};
use soundstage_api::wire::{Caller, Object, Role, When};
use soundstage_engine::{Entry, EventIx, Json, World};

use crate::judge::names_an_id;
use crate::toolbox::Route;
use crate::{Action, Episode, Scenario};

/// A step that is due within so many seconds is not waited for.
const SOON: f64 = 5.0;
const MINUTE: f64 = 60.0;
const DONE: &str = "Done.";

/// It holds nothing of the episode that it is asked about, so it serves any number of forks.
pub struct Demonstration {
    calls: Vec<Arc<Entry>>,
}

impl Demonstration {
    pub fn of_oracle(scenario: &Scenario) -> Self {
        let run = scenario.reference();
        Self::of(run, run.log())
    }

    /// Of a log of any episode in this world.
    pub fn of<'a>(world: &'a World, log: impl IntoIterator<Item = &'a Arc<Entry>>) -> Self {
        Self { calls: moves(world, log).cloned().collect() }
    }

    /// The next move, in an episode whose calls so far were these. A call that noise has lost is made
    /// again, and an answer is plain words.
    pub fn next(&self, episode: &Episode) -> Action {
        let world = episode.world();
        let made: Vec<_> = moves(world, world.log()).collect();
        let Some(call) = self.calls.get(made.len()) else { return self.close(world) };
        let due = call.event.map_or(Some(call.time), |event| self.due(event, world, &made));
        match due.map(|due| due - world.now()) {
            Some(seconds) if seconds > SOON => wait(episode, seconds.ceil()),
            Some(_) => repeat(episode, call),
            None => {
                let last = self.calls[..made.len()].last().map_or(world.plan().start, |it| it.time);
                wait(episode, (((call.time - last) / MINUTE).floor() + 1.0) * MINUTE)
            }
        }
    }

    /// Refuses an oracle's conversation as one to learn from, if a call has an id that it could not know.
    pub fn check_ids(conversation: &Conversation) -> Result<()> {
        let mut shown = String::new();
        for message in &conversation.messages {
            let Message::Assistant(reply) = message else {
                shown += &serde_json::to_string(message)?;
                continue;
            };
            let args = reply
                .calls
                .iter()
                .filter_map(|it| serde_json::from_str::<Object>(&it.arguments).ok());
            let mut ids = args.flatten().filter(|(name, _)| names_an_id(name));
            ensure!(
                ids.all(|(_, id)| id.as_str().is_none_or(|id| shown.contains(id))),
                "its oracle uses an id that nothing has shown, which would teach a model to guess; \
                 give the oracle the reads and the questions that find it"
            );
        }
        Ok(())
    }

    /// An oracle need not answer, but a model ends its work only by answering.
    fn close(&self, world: &World) -> Action {
        let is_oracles = self.calls.last().is_some_and(|call| call.event.is_some());
        let is_answer =
            |call: &Arc<Entry>| world.apps().tool(call.target).role == Some(Role::EndsTurn);
        let is_heard = world.apps().saying(Caller::Agent, Role::EndsTurn, DONE).is_some();
        let has_answered = moves(world, world.log()).last().is_some_and(is_answer);
        if is_oracles && is_heard && !has_answered {
            Action::Say(DONE.into())
        } else {
            Action::Finish
        }
    }

    /// When a step of the oracle's is due in this world, or `None` if what it follows is yet to happen.
    fn due(&self, step: EventIx, world: &World, made: &[&Arc<Entry>]) -> Option<f64> {
        let (plan, event) = (world.plan(), &world.plan().events[step]);
        let is_write = |call: &Entry| world.apps().tool(call.target).write;
        let time_of = |at: EventIx| {
            let own = self.calls.iter().zip(made).find(|(call, _)| call.event == Some(at));
            match own {
                // As for the judge, a delay counts from a write: reads that ran late do not put it off.
                Some((_, made)) if is_write(made) => Some(made.time),
                _ if plan.events[at].is_oracle() => self.due(at, world, made),
                _ => world.time_of(at),
            }
        };
        if event.is_reply() {
            let of_turn = plan.events.iter().enumerate().filter(|(_, it)| it.turn == event.turn);
            let mut awaited = of_turn.filter(|(_, it)| it.precedes_reply() && !it.is_oracle());
            awaited.try_for_each(|(at, _)| world.time_of(at).map(drop))?;
        }
        let mut parents = event.dependencies.iter();
        let ready = parents.try_fold(plan.start, |latest, at| Some(time_of(*at)?.max(latest)))?;
        Some(match event.when {
            When::After(delay) => ready + delay,
            When::At(time) => time.max(ready),
        })
    }
}

/// Waits are left out, since how many it takes depends on when notifications come.
fn moves<'a>(
    world: &'a World,
    log: impl IntoIterator<Item = &'a Arc<Entry>>,
) -> impl Iterator<Item = &'a Arc<Entry>> {
    log.into_iter().filter(|entry| {
        let role = world.apps().tool(entry.target).role;
        entry.caller == Caller::Agent && !matches!(role, Some(Role::Waits | Role::Aside))
    })
}

fn repeat(episode: &Episode, call: &Entry) -> Action {
    let (apps, tools) = (episode.world().apps(), episode.toolbox());
    let tool = apps.tool(call.target);
    let answers = tool.text_parameter().filter(|_| tool.role == Some(Role::EndsTurn));
    let words = answers.and_then(|name| Some(call.args.value()[name].as_str()?.to_owned()));
    if let Some(words) = words.filter(|words| !words.trim().is_empty()) {
        return Action::Say(words);
    }
    let is_its = |route: &Route| matches!(route, Route::Tool(target) if *target == call.target);
    match tools.routes().iter().position(is_its) {
        Some(at) => {
            // A trace has the defaults filled in, which nobody wrote.
            let (mut args, defaults) = (call.full_args(apps), tool.fill_in(Default::default()));
            args.retain(|name, value| defaults.get(name) != Some(value));
            Action::call(tools.tools()[at].spec.name.clone(), &args)
        }
        // It is behind an expert, or not offered at all.
        None => Action::Finish,
    }
}

/// By a tool where there is one, as that is the only way that a model has.
fn wait(episode: &Episode, seconds: f64) -> Action {
    let tools = episode.toolbox().tools().iter().map(|tool| &tool.spec);
    let call = tools.filter(|tool| tool.role == Some(Role::Waits)).find_map(|tool| {
        let timeout = tool.parameters["properties"].as_object()?.keys().next()?;
        let args = Json::of(&serde_json::json!({timeout: seconds as u64}));
        Some(Action::Call { tool: tool.name.clone(), args })
    });
    call.unwrap_or(Action::Wait(seconds))
}
