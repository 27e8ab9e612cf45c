//! From a scenario and a log to a document.

use anyhow::Result;
use serde_json::value::RawValue;
use soundstage_api::wire::{Caller, Object, PlanSpec, Verdict, When};
use soundstage_engine::{AppTable, Entry, Json, Kind, Log, Target, World};
use soundstage_episode::Scenario;

use crate::are::argument::encode_all;
use crate::are::document::{Action, AppExtension, CallExtension, Completion, Definition, Metadata};
use crate::are::planned::{COMPARATORS, NOISE};
use crate::are::subset::visible_to_are;
use crate::are::{App, Document, Event, Extension, FORMAT, VERSION, python};

impl Document {
    /// The scenario as a file, and a warning for each part of it that ARE will not see.
    pub fn of(scenario: &Scenario) -> Result<(Self, Vec<String>)> {
        let (world, plan) = (scenario.world(), scenario.world().plan());
        if let Some(shared) = &scenario.shared {
            let mut document = Self::linked(scenario, "");
            let ours = document.soundstage.get_or_insert_default();
            (ours.world, ours.shared, ours.needs_pack) = (None, Some((shared.fetch)()?), true);
            return Ok((document, Vec::new()));
        }
        let visible = visible_to_are(plan);
        let mut ours = Extension {
            format: FORMAT,
            origin: scenario.origin.clone(),
            needs_pack: scenario.origin.is_some() && !world.is_plain_data(),
            ..Extension::default()
        };

        let mut apps = Vec::new();
        for (at, member) in world.apps().members.iter().enumerate() {
            let raw = |json: Json| RawValue::from_string(json.text().into());
            let (state, snapshot) = (world.saved_state(at)?, world.snapshot(at)?);
            // A file's app was loaded from a saved state, which therefore holds all of it.
            if snapshot != state && scenario.origin.is_some() {
                ours.snapshots.insert(member.name.clone(), raw(snapshot)?);
            }
            apps.push(App {
                name: member.name.clone(),
                class_name: Some(member.class.id().into()),
                app_state: Some(raw(state)?),
                soundstage: Some(AppExtension { pack: member.class.component.pack.clone() }),
            });
        }

        let shown = (0..visible.len()).filter(|at| visible[*at]);
        let events = shown.filter_map(|at| planned_event(world, at)).collect();
        let mut document = Self { apps, events, ..Self::bare(scenario) };

        let (whole, read_back) = (plan.to_spec(world.apps()), document.plan()?);
        let has_oracle = plan.events.iter().any(|event| event.is_oracle());
        let is_complete = whole == PlanSpec { judged_by_oracle: Some(has_oracle), ..read_back };
        ours.plan = (!is_complete).then_some(whole);
        document.soundstage = Some(ours);
        Ok((document, warnings(scenario, &visible)))
    }

    /// The scenario by the digest under which a run folder keeps it.
    pub fn linked(scenario: &Scenario, world: &str) -> Self {
        let origin = scenario.origin.clone().filter(|origin| origin.task.is_some());
        let ours =
            Extension { format: FORMAT, origin, world: Some(world.into()), ..Extension::default() };
        Self { soundstage: Some(ours), ..Self::bare(scenario) }
    }

    /// The world of all the tasks of a suite.
    pub fn of_shared(name: &str, shared: &Json) -> Self {
        let ours =
            Extension { format: FORMAT, shared: Some(shared.clone()), ..Extension::default() };
        let definition = Definition { scenario_id: name.into(), ..Definition::default() };
        Self { soundstage: Some(ours), ..Self::defined_as(definition) }
    }

    pub fn shared(&self) -> Option<Json> {
        self.soundstage.as_ref()?.shared.clone()
    }

    /// ARE knows only passed and not passed.
    pub fn set_verdict(&mut self, verdict: Verdict) {
        let decision = if verdict == Verdict::Pass { "Valid" } else { "Invalid" };
        self.metadata.annotation.insert("validation_decision".into(), decision.into());
    }

    fn bare(scenario: &Scenario) -> Self {
        let plan = scenario.world().plan();
        Self::defined_as(Definition {
            scenario_id: scenario.id.clone(),
            seed: Some(scenario.seed),
            duration: plan.duration,
            time_increment_in_seconds: Some(plan.tick.round().max(1.0)),
            start_time: Some(plan.start),
            tags: scenario.tags.clone(),
            hf_metadata: None,
        })
    }

    fn defined_as(definition: Definition) -> Self {
        Self {
            version: VERSION.into(),
            metadata: Metadata { definition, ..Metadata::default() },
            apps: Vec::new(),
            events: Vec::new(),
            completed_events: Vec::new(),
            world_logs: Vec::new(),
            context: None,
            augmentation: None,
            soundstage: None,
        }
    }
}

fn warnings(scenario: &Scenario, visible: &[bool]) -> Vec<String> {
    const MAX_NAMED: usize = 8;
    let plan = scenario.world().plan();
    let mut warnings = Vec::new();
    // ARE lacks the app of a conversation, so such a trace is not meant for it.
    if plan.conversation.is_some() {
        return warnings;
    }
    if let Some(origin) = scenario.origin.as_ref().filter(|_| !scenario.world().is_plain_data()) {
        warnings.push(format!(
            "ARE will not see this scenario's conditions, validators, validation or timers: they are code, \
             and the trace needs pack `{}` to be judged or replayed",
            origin.pack.name
        ));
    }
    if plan.judged_by_state || plan.judges_words() {
        warnings.push(
            "ARE judges by the oracle's calls alone, not by the final state or what is said".into(),
        );
    }
    let evaluators = plan.evaluators.iter().chain(&scenario.added_evaluators);
    warnings.extend(evaluators.map(|its| format!("ARE will not see the evaluator `{}`", its.id)));
    let hidden: Vec<_> =
        plan.events.iter().zip(visible).filter(|(_, visible)| !**visible).collect();
    if !hidden.is_empty() {
        let ids: Vec<_> =
            hidden.iter().take(MAX_NAMED).map(|(event, _)| format!("`{}`", event.id)).collect();
        let more = if hidden.len() > MAX_NAMED {
            format!(" and {} more", hidden.len() - MAX_NAMED)
        } else {
            String::new()
        };
        warnings.push(format!(
            "ARE will not see the events {}{more}, which its format cannot hold",
            ids.join(", ")
        ));
    }
    warnings
}

fn event_type(caller: Caller) -> &'static str {
    match caller {
        Caller::Agent => "AGENT",
        Caller::User => "USER",
        _ => "ENV",
    }
}

fn action(apps: &AppTable, target: Target, args: &Object) -> Action {
    let tool = apps.tool(target);
    let writes = tool.writes(&tool.with_defaults(args.clone()));
    Action {
        action_id: String::new(),
        app: Some(apps.members[target.app].name.clone()),
        function: Some(tool.name.clone()),
        operation_type: Some(if writes { "WRITE" } else { "READ" }.into()),
        args: encode_all(args),
    }
}

fn planned_event(world: &World, at: usize) -> Option<Event> {
    let (plan, event) = (world.plan(), &world.plan().events[at]);
    let call = event.call()?;
    let (event_relative_time, event_time) = match event.when {
        When::After(delay) => (Some(delay), None),
        When::At(time) => (None, Some(time)),
    };
    let timing = if let Kind::Oracle { timing, .. } = event.kind { timing } else { None };
    Some(Event {
        class_name: Some(if event.is_oracle() { "OracleEvent" } else { "Event" }.into()),
        event_type: event_type(call.caller).into(),
        event_time,
        event_id: event.id.clone(),
        dependencies: event
            .dependencies
            .iter()
            .map(|parent| plan.events[*parent].id.clone())
            .collect(),
        event_relative_time,
        action: Some(action(world.apps(), call.target, &call.written_args())),
        event_time_comparator: COMPARATORS
            .iter()
            .find(|(_, its)| Some(*its) == timing)
            .map(|(word, _)| (*word).into()),
        ..Event::default()
    })
}

/// A log as `completed_events`. `world` is any state of the world that the log is of.
pub fn completed_events(world: &World, log: &Log) -> Vec<Event> {
    log.iter().enumerate().map(|(place, entry)| completed_event(world, place, entry)).collect()
}

fn completed_event(world: &World, place: usize, entry: &Entry) -> Event {
    let (apps, event_type) = (world.apps(), event_type(entry.caller));
    let action_id = format!(
        "{}.{}-{}",
        apps.members[entry.target.app].name,
        apps.tool(entry.target).name,
        place + 1
    );
    let event_id = match entry.event {
        Some(at) => world.plan().events[at].id.clone(),
        // ARE's judge passes over an unplanned event only if it is named as noise.
        None if event_type == "ENV" => format!("{NOISE}_{action_id}"),
        None => format!("{event_type}-{action_id}"),
    };
    let result = entry.outcome.as_ref().map(Json::value).unwrap_or_default();
    let (printed, return_value_type) = python::print(&result).unzip();
    let sent = serde_json::from_str(entry.args.text()).unwrap_or_default();
    let args = apps.tool(entry.target).fill_in(sent);
    Event {
        class_name: Some("CompletedEvent".into()),
        event_type: event_type.into(),
        event_time: Some(entry.time),
        event_id,
        action: Some(Action { action_id, ..action(apps, entry.target, &args) }),
        metadata: Some(Completion {
            return_value: printed.into(),
            return_value_type: return_value_type.map(String::from),
            exception: entry.outcome.clone().err(),
            exception_stack_trace: None,
        }),
        soundstage: Some(CallExtension {
            caller: entry.caller,
            planned: entry.event.is_some(),
            result,
        }),
        ..Event::default()
    }
}
