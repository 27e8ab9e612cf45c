//! Turns the names in a plan into positions, and notes each that names nothing.

use std::collections::HashMap;

use soundstage_api::suggest;
use soundstage_api::wire::{Action, CallSpec, Caller, EventSpec, PlanSpec, Polling, Role, When};
use soundstage_api::words::Words;

use super::{Call, Event, EventIx, Fault, Kind, Reference};
use crate::requests::{TIMES, check_length};
use crate::{AppTable, Json, Target};

/// Each fault may search every id for a suggestion, so a file that is all faults is cut short.
const MAX_FAULTS: usize = 20;

type Positions = HashMap<String, EventIx>;

pub(super) fn limit_faults(spec: &PlanSpec) -> Vec<Fault> {
    let mut faults = Vec::new();
    faults.extend(
        spec.duration.and_then(|d| check_length(d, "the duration").err()).map(|e| e.to_string()),
    );
    if !(spec.tick >= 0.001 && spec.tick.is_finite()) {
        faults.push(format!("a tick must last at least a millisecond, not {} seconds", spec.tick));
    }
    faults.into_iter().map(|message| Fault { event: None, message }).collect()
}

pub(super) fn talk_faults(spec: &PlanSpec, apps: &AppTable) -> Vec<Fault> {
    let mut faults = Vec::new();
    let roles = [
        (Caller::Agent, Role::EndsTurn, "ends_turn"),
        (Caller::User, Role::OpensTurn, "opens_turn"),
        (Caller::User, Role::EndsConversation, "ends_conversation"),
    ];
    for (caller, role, word) in roles.into_iter().filter(|_| spec.conversation.is_some()) {
        if apps.saying(caller, role, "").is_none() {
            faults.push(format!(
                "a conversation needs a tool that is marked `{word}` and takes text"
            ));
        }
    }
    let phrases = spec.sayings.iter().map(|saying| &saying.phrases);
    if phrases.clone().any(Vec::is_empty) || phrases.flatten().any(|it| Words::of(it).0.is_empty())
    {
        faults.push(
            "what must or must not be said needs phrases, each with a word or a number".into(),
        );
    }
    for answer in spec.answers.iter().filter(|answer| !answer.is_valid()) {
        faults.push(format!(
            "the answer {:?} is no single {}; write it as 42, 19.90, 2025-03-14, 14:30, \
             ana@example.org, 415-555-0142 or a name",
            answer.value,
            format!("{:?}", answer.kind).to_lowercase()
        ));
    }
    let mut owners = HashMap::new();
    for target in apps.targets().filter(|_| apps.has_bare_names) {
        let (tool, app) = (apps.tool(target), &apps.members[target.app].name);
        if let Some(other) = (!tool.is_internal()).then(|| owners.insert(&tool.name, app)).flatten()
        {
            faults.push(format!(
                "`{other}` and `{app}` both have `{}`, so names cannot be bare",
                tool.name
            ));
        }
    }
    faults.into_iter().take(MAX_FAULTS).map(|message| Fault { event: None, message }).collect()
}

pub(super) fn positions(specs: &[EventSpec], faults: &mut Vec<Fault>) -> Positions {
    let mut positions = HashMap::with_capacity(specs.len());
    for (at, EventSpec { id, .. }) in specs.iter().enumerate() {
        if positions.insert(id.clone(), at).is_some() && faults.len() < MAX_FAULTS {
            faults.push(Fault::at(id, "duplicate id; give each event its own"));
        }
    }
    positions
}

pub(super) fn events(
    specs: Vec<EventSpec>,
    plan: &PlanSpec,
    positions: &Positions,
    apps: &AppTable,
    faults: &mut Vec<Fault>,
) -> Vec<Event> {
    let mut events = Vec::with_capacity(specs.len());
    for spec in specs {
        let mut binder = Binder { plan, positions, apps, faults: Vec::new() };
        let event = binder.event(spec);
        faults.extend(binder.faults.iter().map(|fault| Fault::at(&event.id, fault)));
        events.push(event);
        if faults.len() >= MAX_FAULTS {
            break;
        }
    }
    events
}

struct Binder<'a> {
    plan: &'a PlanSpec,
    positions: &'a Positions,
    apps: &'a AppTable,
    faults: Vec<String>,
}

impl Binder<'_> {
    fn event(&mut self, spec: EventSpec) -> Event {
        let mut dependencies: Vec<_> =
            spec.dependencies.iter().filter_map(|id| self.dependency(id)).collect();
        dependencies.sort_unstable();
        dependencies.dedup();
        match spec.when {
            When::After(delay) => {
                self.faults.extend(check_length(delay, "its delay").err().map(|e| e.to_string()))
            }
            When::At(time) if time >= 0.0 && TIMES.contains(&time) => {}
            When::At(time) => self.faults.push(format!("its time {time} is not in Unix seconds")),
        }
        // An event that cannot be bound has left a fault, so the stand-in is never played.
        let kind = self.kind(spec.action).unwrap_or(Kind::Stop);
        let (id, when) = (spec.id, spec.when);
        Event { id, dependencies, successors: Vec::new(), when, kind, turn: 0, conditional: false }
    }

    fn dependency(&mut self, id: &str) -> Option<EventIx> {
        let found = self.positions.get(id).copied();
        if found.is_none() && self.faults.len() < MAX_FAULTS {
            self.faults.push(format!("unknown dependency `{id}`{}", self.nearest_id(id)));
        }
        found
    }

    fn nearest_id(&self, id: &str) -> String {
        let mut ids: Vec<&str> = self.positions.keys().map(String::as_str).collect();
        ids.sort_unstable();
        suggest::hint(id, ids)
    }

    fn kind(&mut self, action: Action) -> Option<Kind> {
        Some(match action {
            Action::World { call, background } => {
                Kind::World { call: self.call(call, false)?, background }
            }
            Action::Oracle { call, timing } => {
                Kind::Oracle { call: self.call(call, true)?, timing }
            }
            Action::Condition(polling) => Kind::Condition(self.polling(polling)),
            Action::Validator(watch) => {
                self.polling(watch.polling);
                Kind::Validator(watch)
            }
            Action::AgentValidator(watch) => Kind::AgentValidator(watch),
            Action::Replies(count) => Kind::Replies(count),
            Action::StandIn { app, tool, turn } => {
                Kind::StandIn { target: self.target(&app, &tool)?, turn }
            }
            Action::Stop => Kind::Stop,
        })
    }

    fn polling(&mut self, polling: Polling) -> Polling {
        if polling.every_ticks == 0 {
            self.faults.push("`every_ticks` must be at least 1".into());
        }
        polling
    }

    fn target(&mut self, app: &str, tool: &str) -> Option<Target> {
        self.apps.target(app, tool).map_err(|error| self.faults.push(error.to_string())).ok()
    }

    fn call(&mut self, spec: CallSpec, oracle: bool) -> Option<Call> {
        let target = self.target(&spec.app, &spec.tool)?;
        let tool = self.apps.tool(target);
        let is_conversation = self.plan.conversation.is_some();
        let caller = match oracle {
            true if is_conversation && !tool.is_for(Caller::Agent) => Caller::User,
            true => Caller::Agent,
            false if tool.is_for(Caller::User) => Caller::User,
            false => Caller::Env,
        };
        if oracle && !tool.is_for(caller) {
            let name = self.apps.full_name(target);
            self.faults.push(format!("it is an oracle step, but agents cannot call `{name}`"));
        }

        let mut references = Vec::new();
        for (name, value) in &spec.args {
            let Some(text) = Reference::inside_braces(value) else { continue };
            match Reference::parse(name, text, |id| self.positions.get(id).copied()) {
                Some(reference) => references.push(reference),
                None => self.faults.push(format!(
                    "the placeholder {value} in argument `{name}` names no event{}",
                    self.nearest_id(text)
                )),
            }
        }
        let is_open = |name: &str| Reference::inside_braces(&spec.args[name]).is_some();
        let name = || self.apps.full_name(target);
        let faults = tool
            .faults(&spec.args, is_open)
            .into_iter()
            .map(|fault| format!("`{}`: {fault}", name()));
        let is_unchecked = oracle && self.plan.oracle_may_fail;
        self.faults.extend(faults.filter(|_| !is_unchecked).collect::<Vec<_>>());
        // A conversation is one turn, whatever the oracle has either side say.
        let role = tool.role.filter(|_| !(oracle && is_conversation));
        Some(Call { target, caller, role, args: Json::of(&spec.args), references })
    }
}
