//! Shows a trace: its calls as they were recorded, and its worlds as a replay makes them.

use std::collections::{BTreeSet, HashMap};

use soundstage_api::wire::{Caller, Criterion, Notification, Verdict};
use soundstage_engine::{PlayedBy, World, WorldRules};
use soundstage_episode::{Outcome, oracle_criterion};
use soundstage_scenarios::are::{App, Document};
use soundstage_scenarios::trace::{Replay, Trace};

use super::channel::ServerChannel;
use super::history::{History, LoggedCall};
use super::step::Step;
use super::{frames, thoughts};

/// What only ARE's traces have.
pub struct FromAre {
    thoughts: Vec<Step>,
    /// ARE's benchmarks leave the world out, so their verdict can only be taken as it is.
    without_world: Option<Criterion>,
}

impl FromAre {
    /// With `fill_in`, a trace that lacks its world gets an empty app for each that it names.
    pub fn take(document: &mut Document, fill_in: bool) -> Self {
        let thoughts = thoughts::of_are(&document.world_logs);
        if !fill_in || !document.apps.is_empty() || document.soundstage.is_some() {
            return Self { thoughts, without_world: None };
        }
        let events = document.events.iter().chain(&document.completed_events);
        let names: BTreeSet<_> =
            events.filter_map(|event| event.action.as_ref()?.app.clone()).collect();
        let app = |name| App { name, class_name: None, app_state: None, soundstage: None };
        document.apps = names.into_iter().map(app).collect();
        let decision = document.metadata.annotation.get("validation_decision");
        let (verdict, reason) = match decision.and_then(|decision| decision.as_str()) {
            Some("Valid") => (Verdict::Pass, "the file says that it is valid"),
            Some("Invalid") => (Verdict::Fail, "the file says that it is invalid, and not why"),
            _ => (Verdict::Undecided, "the file has no verdict"),
        };
        Self { thoughts, without_world: Some(Criterion::new("ARE", verdict, reason)) }
    }
}

pub fn review(channel: &ServerChannel, trace: &Trace, from_are: FromAre) -> Outcome {
    let scenario = trace.scenario();
    let (replay, worlds) = ReplayedWorlds::of(trace);
    worlds.show(&mut channel.history(), trace, from_are.thoughts);
    let calls = trace.log().iter().filter(|entry| entry.caller == Caller::Agent).count();
    if let Some(criterion) = from_are.without_world {
        channel.history().has_world = false;
        let warnings = vec!["the file leaves its world out, so its apps start empty here, and it can be neither judged again nor branched from".into()];
        return Outcome {
            calls,
            warnings,
            ..Outcome::new(&scenario.id, scenario.seed, vec![criterion])
        };
    }

    let mut outcome = match trace.record() {
        Some((_, _, outcome)) => outcome.clone(),
        None if scenario.is_judged_by_oracle_alone() => {
            let criterion = oracle_criterion(scenario, trace.log(), &**channel.judge());
            Outcome { calls, ..Outcome::new(&scenario.id, scenario.seed, vec![criterion]) }
        }
        None => replay.outcome,
    };
    outcome.warnings.extend(trace.changed_packs());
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
            driver: if is_oracles { PlayedBy::Oracle } else { PlayedBy::Agent },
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

    fn show(self, history: &mut History, trace: &Trace, ares_thoughts: Vec<Step>) {
        let Self { worlds, places, news, head } = self;
        let events: HashMap<_, _> = (head.log().iter().enumerate())
            .filter_map(|(place, entry)| Some((entry.event?, place)))
            .collect();
        let messages = trace.record().map_or(&[][..], |(agent, ..)| &agent.messages);
        let mut replies = thoughts::of_messages(messages, trace.log(), head.apps());
        let mut think = |history: &mut History, place, time| {
            for reply in replies.remove(&place).unwrap_or_default() {
                history.add_aside(thoughts::of_reply(time, &reply, None, false));
            }
        };
        let (mut news, mut timed) =
            (news.into_iter().peekable(), ares_thoughts.into_iter().peekable());
        let mut calls = 0;
        for (place, entry) in trace.log().iter().enumerate() {
            while let Some(earlier) = news.next_if(|news| news.time < entry.time) {
                history.tell(earlier, None);
            }
            while let Some(thought) = timed.next_if(|thought| thought.time <= entry.time) {
                history.add_aside(thought);
            }
            think(history, place, entry.time);
            // A call that an app scheduled is the replay's next, if the replay has it.
            let is_next = head.log().get(calls).is_some_and(|next| next.target == entry.target);
            let replayed = places.get(&place).or_else(|| events.get(&entry.event?)).copied();
            if let Some(at) = replayed.or(is_next.then_some(calls)) {
                calls = calls.max(at + 1).min(worlds.len());
            }
            let world = calls.checked_sub(1).map_or(trace.scenario().world(), |at| &worlds[at]);
            history.add_call(LoggedCall { entry: entry.clone(), world: world.clone(), calls });
        }
        news.for_each(|news| history.tell(news, None));
        timed.for_each(|thought| history.add_aside(thought));
        think(history, trace.log().len(), head.now());
        (history.head, history.log) = (head, trace.log().clone());
    }
}
