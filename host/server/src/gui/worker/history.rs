//! Every step so far, each with its world. Forks share what they have not changed, so this is small.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::value::{RawValue, to_raw_value};
use soundstage_api::wire::{Notification, NotificationKind, Role, Verdict};
use soundstage_engine::{Entry, Log, World};
use soundstage_episode::{Episode, OfferedTool, Route, Scenario, Thought, Toolbox};
use soundstage_worker::{Played, TraceForm};

use super::frames;
use super::step::{Step, What};

pub struct History {
    pub scenario: Arc<Scenario>,
    /// What a person in the agent's part may call.
    pub offered: Vec<(OfferedTool, Route)>,
    pub frames: Vec<Frame>,
    /// The world as it stands.
    pub head: World,
    /// The calls that are shown and judged: those of `head`, or those that a trace has recorded.
    pub log: Log,
    /// For each of them, its step.
    pub step_of_call: Vec<usize>,
    /// All that the agent has been told.
    pub news: Vec<Notification>,
    pub commands: usize,
    /// How many commands it took to end, before any for its judge.
    pub ended_after: Option<usize>,
    pub is_over: bool,
    /// False for a trace that leaves its world out. The oracle cannot play without one.
    pub has_world: bool,
    /// Of an episode that was played here, once it is over.
    pub record: Option<Box<dyn Fn(TraceForm) -> Result<Played> + Send>>,
    /// Of a trace that ARE wrote, the verdict that it gave.
    pub ares_verdict: Option<Verdict>,
    step_of_thought: Vec<usize>,
    heard: HashSet<(u64, String, String)>,
    unsent: Vec<Step>,
}

pub struct Frame {
    pub time: f64,
    pub world: World,
    pub entry: Option<Arc<Entry>>,
    /// How many of the calls in the head's log lead here, and how many commands.
    pub calls: usize,
    pub commands: usize,
    /// See [`Step::is_idle`].
    pub is_idle: bool,
}

/// A logged call, with the world after it and the length of the head's log by then.
pub struct LoggedCall {
    pub entry: Arc<Entry>,
    pub world: World,
    pub calls: usize,
    /// Which of the thoughts made it.
    pub cause: Option<usize>,
}

impl History {
    pub fn new(scenario: Arc<Scenario>) -> Self {
        let world = scenario.world().clone();
        let time = world.now();
        Self {
            offered: offered(scenario.toolbox()),
            frames: vec![Frame {
                time,
                world: world.clone(),
                entry: None,
                calls: 0,
                commands: 0,
                is_idle: false,
            }],
            scenario,
            head: world,
            log: Log::new(),
            step_of_call: Vec::new(),
            news: Vec::new(),
            commands: 0,
            ended_after: None,
            is_over: false,
            has_world: true,
            record: None,
            ares_verdict: None,
            step_of_thought: Vec::new(),
            heard: HashSet::new(),
            unsent: vec![Step::new(time, What::Start)],
        }
    }

    pub fn offer(&mut self, toolbox: &Toolbox) {
        self.offered = offered(toolbox);
    }

    pub fn frame(&self, step: usize) -> Result<&Frame> {
        self.frames.get(step).with_context(|| format!("there is no step {step}"))
    }

    pub fn has_new_steps(&self) -> bool {
        !self.unsent.is_empty()
    }

    pub fn take_new_steps(&mut self) -> Vec<Box<RawValue>> {
        self.unsent.drain(..).filter_map(|step| to_raw_value(&step).ok()).collect()
    }

    /// Adds all that has happened since the head. `news` is what has been taken from the episode meanwhile.
    pub fn follow(&mut self, episode: &Episode, news: &[Notification]) {
        let (world, thoughts, known) = (episode.world(), episode.thoughts(), self.head.log().len());
        let mut pending =
            [news, &episode.clone().take_notifications()].concat().into_iter().peekable();
        let think = |history: &mut Self, place| {
            while let Some(thought) = thoughts.get(history.step_of_thought.len())
                && thought.after <= place
            {
                history.add_thought(thought);
            }
        };
        for (place, frame) in (known..).zip(frames::between(&self.head, world)) {
            let entry = world.log()[place].clone();
            think(self, place);
            while let Some(earlier) = pending.next_if(|news| news.time < entry.time) {
                self.tell(earlier, None);
            }
            let cause = thoughts.iter().rposition(|thought| thought.calls.contains(&place));
            self.add_call(LoggedCall { entry, world: frame, calls: place + 1, cause });
        }
        think(self, usize::MAX);
        pending.for_each(|news| self.tell(news, Some(world)));
        (self.head, self.log) = (world.clone(), world.log().clone());
        // Else every fork would carry all that nobody has read.
        self.head.take_notifications();
    }

    /// They are added in their order.
    pub fn add_thought(&mut self, thought: &Thought) {
        self.step_of_thought.push(self.frames.len());
        self.add_aside(Step::of_thought(thought));
    }

    pub fn add_call(&mut self, LoggedCall { entry, world, calls, cause }: LoggedCall) {
        let cause = cause.and_then(|at| self.step_of_thought.get(at).copied());
        // What a model wrote beside its calls has its row already.
        if let (Some(step), Some(Role::Aside)) = (cause, world.apps().tool(entry.target).role) {
            return self.step_of_call.push(step);
        }
        self.step_of_call.push(self.frames.len());
        self.add(Step::of_entry(&world, &entry, cause), Some((world, calls)), Some(entry));
    }

    /// Adds a step that changes nothing.
    pub fn add_aside(&mut self, step: Step) {
        self.add(step, None, None);
    }

    /// An alarm changes its app with no call, so it comes with its world where that is known.
    pub fn tell(&mut self, news: Notification, world: Option<&World>) {
        if !self.heard.insert((news.time.to_bits(), news.app.clone(), news.text.clone())) {
            return;
        }
        let mut same_instant =
            self.unsent.iter_mut().rev().take_while(|step| step.time >= news.time);
        // The user's own words have a row already.
        if news.kind != NotificationKind::User && !same_instant.any(|step| step.absorb(&news)) {
            let what = What::Notice { app: news.app.clone(), text: news.text.clone() };
            let world = world.map(|world| (world.clone(), world.log().len()));
            self.add(Step::new(news.time, what), world, None);
        }
        self.news.push(news);
    }

    fn add(&mut self, mut step: Step, after: Option<(World, usize)>, entry: Option<Arc<Entry>>) {
        let before = &self.frames[self.frames.len() - 1];
        let (mut world, calls) = after.unwrap_or_else(|| (before.world.clone(), before.calls));
        world.take_notifications();
        let apps = 0..world.apps().members.len();
        let written =
            entry.as_ref().map(|entry| entry.target).filter(|it| !world.apps().tool(*it).read_only);
        // Frames come from several forks, in which equal states are not shared.
        let differs = |app| {
            written.is_some_and(|it| it.app == app)
                || world.snapshot(app).ok() != before.world.snapshot(app).ok()
        };
        step.changed =
            apps.filter(|app| !world.shares_state(&before.world, *app) && differs(*app)).collect();
        let (time, commands, is_idle) = (step.time, self.commands, step.is_idle());
        self.frames.push(Frame { time, world, entry, calls, commands, is_idle });
        self.unsent.push(step);
    }
}

fn offered(toolbox: &Toolbox) -> Vec<(OfferedTool, Route)> {
    toolbox.tools().iter().cloned().zip(toolbox.routes().iter().copied()).collect()
}
