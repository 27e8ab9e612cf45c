//! What the oracle's run demands of an agent.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde_json::Value;
use soundstage_api::AppClass;
use soundstage_api::interfaces::{User, UserProfile};
use soundstage_api::wire::{CallSpec, Caller, Compare, Timing, When};
use soundstage_engine::{AppTable, End, Entry, EventIx, Json, Kind, Reference, Target, World};

use crate::judge::compare::rule_for;
use crate::judge::show::call_text;

/// How many seconds before and after the oracle's time an agent is still on time.
const EARLY: f64 = 10.0;
const LATE: f64 = 25.0;
/// A delay up to this long only puts steps in order.
const MERE_ORDER: f64 = 1.0;

pub struct Rubric {
    pub(crate) reference: World,
    /// The oracle's writes, in the order in which it made them.
    pub(crate) steps: Vec<Step>,
    pub(crate) user: Option<User>,
    /// For each turn, the user's messages in it.
    pub(crate) tasks: Vec<String>,
}

pub(crate) struct Step {
    pub event: EventIx,
    pub turn: usize,
    pub time: f64,
    /// The tool that it is judged as.
    pub target: Target,
    pub args: Json,
    pub checks: Vec<Check>,
    /// The nearest writes and world events above it. An agent must make the step after them.
    pub parents: Vec<Source>,
    pub window: Option<Window>,
    /// World events that used its result, and so show which call was taken for it.
    pub used_by: Vec<(EventIx, Reference)>,
}

/// One argument of a step.
pub(crate) struct Check {
    pub name: String,
    pub rule: Compare,
    pub expected: Value,
    /// Where the value comes from instead, in the agent's own run.
    pub source: Option<(Source, Reference)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Step(usize),
    World(EventIx),
}

/// When a step must be made: so many seconds after the last of its anchors, or after the start.
pub(crate) struct Window {
    pub anchors: Vec<Source>,
    pub seconds: RangeInclusive<f64>,
}

/// The tool that a call is judged as.
pub(crate) fn judged_target(apps: &AppTable, target: Target) -> Target {
    let other = apps.tool(target).judged_as.as_ref();
    let tool = other.and_then(|other| apps.members[target.app].class.position(other));
    Target { tool: tool.unwrap_or(target.tool), ..target }
}

/// Why an oracle's run proves nothing: each event that failed in it, and each step that was cut off.
pub fn failed_events(reference: &World) -> Vec<String> {
    let (plan, apps) = (reference.plan(), reference.apps());
    if let Some(End::Broke(broke)) = reference.end() {
        return vec![broke.to_string()];
    }
    let failed = reference.log().iter().filter_map(|entry| {
        let (event, error) = (&plan.events[entry.event?], entry.outcome.as_ref().err()?);
        let matters = match event.is_oracle() {
            true => !plan.oracle_may_fail,
            false => plan.judged_by_oracle && event.precedes_reply(),
        };
        let call = || call_text(apps, entry.target, &entry.args);
        matters.then(|| {
            format!("event `{}` fails in the oracle's own run: {}: {error}", event.id, call())
        })
    });
    let is_binding = plan.judged_by_oracle || plan.judged_by_state;
    let cut_off = plan.order.iter().filter_map(|&at| {
        let event = &plan.events[at];
        let is_due = event.is_oracle() && !event.conditional && is_binding;
        let cause = is_due.then(|| reference.awaited_by(at))??;
        Some(format!("oracle step `{}` never runs: it waits for {cause}", event.id))
    });
    failed.chain(cut_off.take(1)).collect()
}

impl Rubric {
    /// `initial` is the world before play, and `reference` the same world after the oracle has played.
    pub fn new(initial: &World, reference: World) -> Self {
        let (plan, apps) = (reference.plan(), reference.apps());
        let entries: HashMap<EventIx, &Entry> =
            reference.log().iter().filter_map(|entry| Some((entry.event?, &**entry))).collect();

        let mut sources: HashMap<EventIx, Source> = HashMap::new();
        let mut steps = Vec::new();
        let mut tasks = vec![String::new(); plan.turns.len()];
        for entry in reference.log().iter().filter(|entry| entry.outcome.is_ok()) {
            let Some(at) = entry.event else { continue };
            let event = &plan.events[at];
            if !event.is_oracle() {
                sources.insert(at, Source::World(at));
            } else if let Some(step) = Step::new(&reference, at, entry, &sources) {
                sources.insert(at, Source::Step(steps.len()));
                steps.push(step);
            }
        }
        for task in plan.tasks() {
            tasks[task.turn] += &(task.words() + "\n");
        }

        let ancestry = Ancestry::of_all(&reference, &sources);
        let time_of = |source: &Source, steps: &[Step]| match *source {
            Source::Step(step) => steps[step].time,
            Source::World(event) => entries[&event].time,
        };
        for at in 0..steps.len() {
            let Ancestry { parents, through_a_test } = ancestry[steps[at].event].clone();
            let timed: Vec<_> =
                parents.iter().map(|parent| (*parent, time_of(parent, &steps))).collect();
            steps[at].window = Window::new(&reference, &steps[at], &timed, through_a_test);
            steps[at].parents = parents;
        }
        for (at, event) in plan.events.iter().enumerate().filter(|(_, event)| !event.is_oracle()) {
            for reference in event.call().into_iter().flat_map(|call| &call.references) {
                if let Some(Source::Step(step)) = sources.get(&reference.event) {
                    steps[*step].used_by.push((at, reference.clone()));
                }
            }
        }

        let profile = CallSpec {
            app: UserProfile::CLASS.into(),
            tool: "user_profile".into(),
            args: Default::default(),
        };
        let user = apps
            .position(&profile.app)
            .and_then(|_| serde_json::from_str(initial.ask(&profile).ok()?.text()).ok());
        Self { reference, steps, user, tasks }
    }

    pub fn user(&self) -> Option<&User> {
        self.user.as_ref()
    }

    /// Whether a right answer in other words would take a judge model to accept.
    pub fn has_free_text(&self) -> bool {
        let mut checks = self.steps.iter().flat_map(|step| &step.checks);
        checks.any(|check| {
            check.rule.is_free_text() && check.source.is_none() && !check.expected.is_null()
        })
    }

    /// The oracle's run.
    pub fn reference(&self) -> &World {
        &self.reference
    }
}

impl Step {
    /// `None` for a read, which is free, and for a call of the user's.
    fn new(
        world: &World,
        at: EventIx,
        entry: &Entry,
        sources: &HashMap<EventIx, Source>,
    ) -> Option<Self> {
        let (event, apps) = (&world.plan().events[at], world.apps());
        let (tool, args) = (apps.tool(entry.target), entry.full_args(apps));
        if !tool.writes(&args) || entry.caller != Caller::Agent {
            return None;
        }
        // A typed answer judges the last words, so no model need compare them with the oracle's.
        let plan = world.plan();
        let is_typed =
            !plan.answers.is_empty() && event.is_reply() && event.turn + 1 == plan.turns.len();
        let references = &event.call()?.references;
        let checks = tool.parameters().filter_map(|(name, _)| {
            let expected = args.get(name)?.clone();
            let rule = rule_for(tool, name, &expected);
            // A placeholder for a read keeps the value that it had in the oracle's run.
            let reference = references.iter().find(|reference| reference.argument == name);
            let source = reference
                .and_then(|reference| Some((*sources.get(&reference.event)?, reference.clone())));
            (rule != Compare::Ignore && !is_typed).then(|| Check {
                name: name.into(),
                rule,
                expected,
                source,
            })
        });
        Some(Self {
            event: at,
            turn: event.turn,
            time: entry.time,
            target: judged_target(apps, entry.target),
            args: entry.args.clone(),
            checks: checks.collect(),
            parents: Vec::new(),
            window: None,
            used_by: Vec::new(),
        })
    }
}

/// The judged events nearest above an event, looking through reads and conditions.
#[derive(Clone, Default)]
struct Ancestry {
    parents: Vec<Source>,
    through_a_test: bool,
}

impl Ancestry {
    fn of_all(world: &World, sources: &HashMap<EventIx, Source>) -> Vec<Self> {
        let plan = world.plan();
        let mut all = vec![Self::default(); plan.events.len()];
        for &at in &plan.order {
            let mut own = Self::default();
            for dependency in &plan.events[at].dependencies {
                if let Some(source) = sources.get(dependency) {
                    own.parents.push(*source);
                } else {
                    own.parents.extend(&all[*dependency].parents);
                    own.through_a_test |= all[*dependency].through_a_test
                        || plan.events[*dependency].call().is_none();
                }
            }
            own.parents.sort_unstable();
            own.parents.dedup();
            all[at] = own;
        }
        all
    }
}

impl Window {
    fn new(
        world: &World,
        step: &Step,
        parents: &[(Source, f64)],
        through_a_test: bool,
    ) -> Option<Self> {
        let (plan, event) = (world.plan(), &world.plan().events[step.event]);
        let Kind::Oracle { timing, .. } = event.kind else { return None };
        let parents = match event.when {
            When::At(_) => &[],
            // When a condition comes true is up to the agent, so the oracle's time says nothing.
            When::After(_) if through_a_test => return None,
            When::After(delay) if delay > MERE_ORDER || timing.is_some() => parents,
            When::After(_) => return None,
        };
        let latest = parents.iter().map(|(_, time)| *time).fold(plan.start, f64::max);
        let anchors =
            parents.iter().filter(|(_, time)| *time == latest).map(|(source, _)| *source).collect();
        let delay = step.time - latest;
        let seconds = match timing {
            None | Some(Timing::OnTime) => delay - EARLY..=delay + LATE,
            Some(Timing::NoLater) => f64::NEG_INFINITY..=delay + LATE,
            Some(Timing::NoEarlier) => delay - EARLY..=f64::INFINITY,
        };
        Some(Self { anchors, seconds })
    }
}
