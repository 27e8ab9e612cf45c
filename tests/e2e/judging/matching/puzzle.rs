//! Plans of look-alike emails, with the rules of matching written down once more, naively.

use std::ops::RangeInclusive;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use serde_json::{Value, json};
use soundstage_api::wire::{Caller, Timing};
use soundstage_engine::{Entry, Json, Log};
use soundstage_episode::judge::{Ruling, Verdict};
use soundstage_episode::{Build, Scenario};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::trace::SuppliedFiles;

use crate::story;
use crate::support::call;

/// The oracle sends an email, or forwards the one that an earlier step sent.
#[derive(Clone, Debug, Default)]
pub struct Step {
    pub to: u8,
    pub forwards: Option<usize>,
    /// Earlier steps; if there are none, it follows the user's message.
    pub parents: Vec<usize>,
    pub delay: f64,
    pub timing: Option<Timing>,
}

/// The same by the agent, so many seconds after the user's message.
#[derive(Clone, Debug)]
pub struct Call {
    pub to: u8,
    pub forwards: Option<usize>,
    pub time: f64,
}

pub struct Puzzle {
    steps: Vec<Step>,
    oracle_times: Vec<f64>,
    scenario: Scenario,
}

static REGISTRY: LazyLock<Registry> =
    LazyLock::new(|| Registry::default().with_built_in(&[soundstage_standard_apps::PACK]).unwrap());

fn line(to: u8, forwards: Option<String>) -> Value {
    let recipients = [format!("{to}@example.org")];
    match forwards {
        None => call("Mail__send_email", json!({"recipients": recipients})),
        Some(id) => call(
            "Mail__forward_email",
            json!({"recipients": recipients, "email_id": id, "folder_name": "SENT"}),
        ),
    }
}

fn scenario(steps: &[Step]) -> Scenario {
    let mut events = vec![story::event("USER", "task", None, 0.0, &story::user_says("Write."))];
    for (at, step) in steps.iter().enumerate() {
        let line = line(step.to, step.forwards.map(|source| format!("{{{{{source}}}}}")));
        let mut event = story::event("AGENT", &at.to_string(), Some("task"), step.delay, &line);
        if !step.parents.is_empty() {
            event["dependencies"] = step.parents.iter().map(usize::to_string).collect();
        }
        event["event_time_comparator"] = match step.timing {
            Some(Timing::NoLater) => json!("LESS_THAN"),
            Some(Timing::NoEarlier) => json!("GREATER_THAN"),
            _ => Value::Null,
        };
        events.push(event);
    }
    let file = json!({
        "version": "are_simulation_v1",
        "metadata": {"definition": {"scenario_id": "puzzle", "duration": 1e6}},
        "apps": [{"name": "AgentUserInterface"}, {"name": "Mail"}],
        "events": events,
    });
    let files = Arc::new(SuppliedFiles::default());
    let build =
        Build { catalog: &*REGISTRY, files, seed: None, evaluators: Vec::new(), noise: None };
    soundstage_scenarios::are::decode(file.to_string().as_bytes())
        .unwrap()
        .to_scenario(&build)
        .unwrap()
}

impl Puzzle {
    pub fn new(steps: Vec<Step>) -> Self {
        let mut oracle_times: Vec<f64> = Vec::new();
        for step in &steps {
            let ready = step.parents.iter().map(|at| oracle_times[*at]).fold(0.0, f64::max);
            oracle_times.push(ready + step.delay);
        }
        Self { scenario: scenario(&steps), steps, oracle_times }
    }

    pub fn judge(&self, calls: &[Call]) -> Verdict {
        let (rubric, apps) = (self.scenario.rubric(), self.scenario.world().apps());
        let mut log = Log::unit(rubric.reference().log()[0].clone());
        log.extend(calls.iter().enumerate().map(|(at, call)| {
            let line = line(call.to, call.forwards.map(|source| format!("id{source}")));
            let (app, tool) = line["call"].as_str().unwrap().split_once("__").unwrap();
            Arc::new(Entry {
                time: call.time,
                caller: Caller::Agent,
                event: None,
                target: apps.target(app, tool).unwrap(),
                args: Json::of(&line["args"]),
                outcome: Ok(Json::of(&format!("id{at}"))),
            })
        }));
        rubric.judge(&log, 1, &Ruling::Undecided).verdict
    }

    /// When a step may be made, given when its parents were.
    fn window(&self, at: usize, time_of: impl Fn(usize) -> f64) -> RangeInclusive<f64> {
        let Step { parents, delay, timing, .. } = &self.steps[at];
        let is_anchor =
            |parent: &&usize| self.oracle_times[**parent] + delay == self.oracle_times[at];
        let anchors = parents.iter().filter(is_anchor).map(|parent| time_of(*parent));
        let due = anchors.fold(0.0, f64::max) + delay;
        match timing {
            Some(Timing::NoLater) => 0.0..=due + 25.0,
            Some(Timing::NoEarlier) => due - 10.0..=f64::MAX,
            _ if *delay > 1.0 => due - 10.0..=due + 25.0,
            _ => 0.0..=f64::MAX,
        }
    }

    /// A right run, in a random order and at random times.
    pub fn valid_run(&self, rng: &mut Rng) -> Vec<Call> {
        let times = std::iter::repeat_with(|| self.random_times(rng)).flatten().next().unwrap();
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|a, b| times[*a].total_cmp(&times[*b]));
        let place = |step: usize| order.iter().position(|other| *other == step).unwrap();
        let call = |&at: &usize| {
            let Step { to, forwards, .. } = self.steps[at];
            Call { to, forwards: forwards.map(place), time: times[at] }
        };
        order.iter().map(call).collect()
    }

    /// `None` if a slow parent has left no time for a step.
    fn random_times(&self, rng: &mut Rng) -> Option<Vec<f64>> {
        let mut times: Vec<f64> = Vec::new();
        for (at, step) in self.steps.iter().enumerate() {
            let (from, to) = self.window(at, |parent| times[parent]).into_inner();
            let from = step.parents.iter().map(|at| times[*at]).fold(from.max(0.0), f64::max);
            times.push(f64::from(rng.choice(from as u16..=to.min(from + 60.0) as u16)?));
        }
        Some(times)
    }

    /// Tries every way to give each step a call of its own.
    pub fn is_solved_by(&self, calls: &[Call]) -> bool {
        self.can_extend(&[], calls)
    }

    fn can_extend(&self, taken: &[usize], calls: &[Call]) -> bool {
        let Some(step) = self.steps.get(taken.len()) else { return true };
        let window = self.window(taken.len(), |parent| calls[taken[parent]].time);
        calls.iter().enumerate().any(|(place, call)| {
            !taken.contains(&place)
                && (call.to, call.forwards) == (step.to, step.forwards.map(|at| taken[at]))
                && step.parents.iter().all(|parent| taken[*parent] < place)
                && window.contains(&call.time)
                && self.can_extend(&[taken, &[place]].concat(), calls)
        })
    }
}
