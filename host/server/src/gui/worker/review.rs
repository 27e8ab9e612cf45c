//! Shows a trace: its calls as they were recorded, and its worlds as a replay makes them.

use std::collections::{BTreeSet, HashMap};

use serde_json::value::RawValue;
use soundstage_api::wire::{Caller, Criterion, Notification, Verdict};
use soundstage_engine::{PlayedBy, World, WorldRules};
use soundstage_episode::{Outcome, Thinker, Thought, oracle_criterion};
use soundstage_scenarios::are::{App, Document};
use soundstage_scenarios::trace::{Replay, Trace};

use super::channel::ServerChannel;
use super::history::{History, LoggedCall};
use super::step::Step;
use super::{frames, thoughts};

const GUESSED: &str = "the trace does not say which of the agent's thoughts made which call, so each is \
                       shown before the call that it names";

/// What only ARE's traces have.
pub struct FromAre {
    world_logs: Vec<Box<RawValue>>,
    verdict: Option<Verdict>,
    /// ARE's benchmarks leave the world out, so their verdict can only be taken as it is.
    lacks_world: bool,
}

impl FromAre {
    /// With `fill_in`, a trace that lacks its world gets an empty app for each that it names.
    pub fn take(document: &mut Document, fill_in: bool) -> Self {
        let decision = document.metadata.annotation.get("validation_decision");
        let verdict = match decision.and_then(|decision| decision.as_str()) {
            _ if document.soundstage.as_ref().is_some_and(|ours| ours.run.is_some()) => None,
            Some("Valid") => Some(Verdict::Pass),
            Some("Invalid") => Some(Verdict::Fail),
            _ => None,
        };
        let world_logs = std::mem::take(&mut document.world_logs);
        if !fill_in || !document.apps.is_empty() || document.soundstage.is_some() {
            return Self { world_logs, verdict, lacks_world: false };
        }
        let events = document.events.iter().chain(&document.completed_events);
        let names: BTreeSet<_> =
            events.filter_map(|event| event.action.as_ref()?.app.clone()).collect();
        let app = |name| App { name, class_name: None, app_state: None, soundstage: None };
        document.apps = names.into_iter().map(app).collect();
        Self { world_logs, verdict, lacks_world: true }
    }
}

pub fn review(channel: &ServerChannel, trace: &Trace, from_are: FromAre) -> Outcome {
    let scenario = trace.scenario();
    let (replay, worlds) = ReplayedWorlds::of(trace);
    let mut thoughts = trace.thoughts().to_vec();
    let guessed = match trace.record() {
        Some((agent, ..)) if thoughts.iter().all(|thought| thought.by != Thinker::Agent) => {
            thoughts::of_messages(&agent.messages, trace.log(), &worlds.head)
        }
        _ => Vec::new(),
    };
    let is_guessed = !guessed.is_empty();
    thoughts.extend(guessed.into_iter().chain(thoughts::of_are(&from_are.world_logs, trace.log())));
    thoughts.sort_by_key(|thought| thought.after);
    worlds.show(&mut channel.history(), trace, &thoughts);
    let calls = Outcome::count_calls(scenario.world().apps(), trace.log());
    if from_are.lacks_world {
        let reason = match from_are.verdict {
            Some(Verdict::Pass) => "the file says that it is valid",
            Some(_) => "the file says that it is invalid, and not why",
            None => "the file has no verdict",
        };
        let criterion =
            Criterion::new("ARE", from_are.verdict.unwrap_or(Verdict::Undecided), reason);
        channel.history().has_world = false;
        let warnings = vec!["the file leaves its world out, so its apps start empty here, and it can be neither judged again nor branched from".into()];
        return Outcome {
            calls,
            warnings,
            ..Outcome::new(&scenario.id, scenario.seed, vec![criterion])
        };
    }

    channel.history().ares_verdict = from_are.verdict;
    let mut outcome = match trace.record() {
        Some((_, _, outcome)) => outcome.clone(),
        None if scenario.is_judged_by_oracle_alone() => {
            let criterion = oracle_criterion(scenario, trace.log(), &**channel.judge());
            Outcome { calls, ..Outcome::new(&scenario.id, scenario.seed, vec![criterion]) }
        }
        None => replay.outcome,
    };
    outcome.warnings.extend(trace.changed_packs());
    outcome.warnings.extend(is_guessed.then(|| GUESSED.into()));
    outcome.warnings.extend(
        replay.difference.map(|difference| {
            format!("the apps are shown from a replay that differs: {difference}")
        }),
    );
    outcome
}

/// What the replay of a trace went through.
struct ReplayedWorlds {
    /// The world after each of the replay's calls.
    worlds: Vec<World>,
    /// The place in the replay's log of each call that was made from outside, by its recorded place.
    places: HashMap<usize, usize>,
    news: Vec<Notification>,
    head: World,
}

impl ReplayedWorlds {
    fn of(trace: &Trace) -> (Replay, Self) {
        let head = trace.scenario().world().clone();
        let mut worlds =
            Self { worlds: Vec::new(), places: HashMap::new(), news: Vec::new(), head };
        let is_oracles =
            trace.log().iter().any(|entry| entry.caller == Caller::Agent && entry.event.is_some());
        worlds.follow(&worlds.head.begin(WorldRules {
            played_by: if is_oracles { PlayedBy::Oracle } else { PlayedBy::Agent },
            notifications: trace.settings().unwrap_or_default().notifications,
            stay_open: false,
        }));
        // The replay will tell of these again.
        worlds.news.clear();
        let (replay, end) = trace.watch(&mut |place, episode| {
            worlds.follow(episode.world());
            worlds.places.insert(place, episode.world().log().len());
        });
        worlds.follow(end.world());
        (replay, worlds)
    }

    fn follow(&mut self, world: &World) {
        self.worlds.extend(frames::between(&self.head, world));
        self.head = world.clone();
        self.news.extend(self.head.take_notifications());
    }

    fn show(self, history: &mut History, trace: &Trace, thoughts: &[Thought]) {
        let Self { worlds, places, news, head } = self;
        let events: HashMap<_, _> = (head.log().iter().enumerate())
            .filter_map(|(place, entry)| Some((entry.event?, place)))
            .collect();
        let causes = thoughts.iter().enumerate();
        let causes: HashMap<_, _> =
            causes.flat_map(|(at, it)| it.calls.iter().map(move |place| (*place, at))).collect();
        let (mut news, mut unlogged) = (news.into_iter().peekable(), unlogged(thoughts).peekable());
        let mut catch_up = |history: &mut History, place, time| {
            while let Some((_, began, what)) = unlogged.next_if(|(after, ..)| *after <= place) {
                while let Some(earlier) = news.next_if(|news| news.time <= began) {
                    history.tell(earlier, None);
                }
                match what {
                    Unlogged::Thought(thought) => history.add_thought(thought),
                    Unlogged::Refused(step) => history.add_aside(*step),
                }
            }
            while let Some(earlier) = news.next_if(|news| news.time < time) {
                history.tell(earlier, None);
            }
        };
        let mut calls = 0;
        for (place, entry) in trace.log().iter().enumerate() {
            catch_up(history, place, entry.time);
            // A call that an app scheduled is the replay's next, if the replay has it.
            let is_next = head.log().get(calls).is_some_and(|next| next.target == entry.target);
            let replayed = places.get(&place).or_else(|| events.get(&entry.event?)).copied();
            if let Some(at) = replayed.or(is_next.then_some(calls)) {
                calls = calls.max(at + 1).min(worlds.len());
            }
            let world = calls.checked_sub(1).map_or(trace.scenario().world(), |at| &worlds[at]);
            let (entry, cause) = (entry.clone(), causes.get(&place).copied());
            history.add_call(LoggedCall { entry, world: world.clone(), calls, cause });
        }
        catch_up(history, usize::MAX, f64::INFINITY);
        (history.head, history.log) = (head, trace.log().clone());
    }
}

enum Unlogged<'a> {
    Thought(&'a Thought),
    Refused(Box<Step>),
}

/// In order, each with the length of the log before it, and its time.
fn unlogged(thoughts: &[Thought]) -> impl Iterator<Item = (usize, f64, Unlogged<'_>)> {
    let mut all = Vec::new();
    for thought in thoughts {
        all.push((thought.after, thought.time, Unlogged::Thought(thought)));
        all.extend(thought.refused.iter().cloned().map(|it| {
            let step = Step::of_refused(it.time, Caller::Agent, &it.tool, it.args, it.error);
            (it.after, it.time, Unlogged::Refused(step.into()))
        }));
    }
    all.sort_by_key(|(after, ..)| *after);
    all.into_iter()
}
