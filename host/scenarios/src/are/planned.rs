//! From a document to a scenario.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use soundstage_api::wire::{
    Action, AppSource, CallSpec, EventSpec, PackInfo, PlanSpec, Timing, When, group,
};
use soundstage_episode::{Build, Scenario, SharedData};
use soundstage_formats::digest;

use crate::are::argument::decode_all;
use crate::are::{Document, Event, printed};

/// ARE's duration for a file that gives none.
pub(crate) const DEFAULT_DURATION: f64 = 1000.0;
/// ARE adds this app to every scenario, so its files need not list it.
const IMPLIED_APP: &str = "SystemApp";
/// What the ids of ARE's noise events hold.
pub(crate) const NOISE: &str = "env_expansion";

pub(crate) const COMPARATORS: [(&str, Timing); 3] = [
    ("EQUAL", Timing::OnTime),
    ("LESS_THAN", Timing::NoLater),
    ("GREATER_THAN", Timing::NoEarlier),
];

impl Document {
    pub fn id(&self) -> &str {
        &self.metadata.definition.scenario_id
    }

    /// Of every app that its world may have.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.apps.iter().map(|app| app.class()).chain([IMPLIED_APP])
    }

    /// The user's first message, found without knowing any app.
    pub fn task(&self) -> Option<&str> {
        let first = self
            .events
            .iter()
            .filter(|event| event.event_type == "USER")
            .min_by_key(|e| e.dependencies.len())?;
        first.action.as_ref()?.args.iter().find_map(|argument| argument.value.as_str())
    }

    /// All that stands between this file and a world; nothing if it can be played here.
    pub fn lacks(&self, build: &Build) -> Vec<String> {
        if let Some(origin) = self
            .soundstage
            .as_ref()
            .filter(|ours| ours.needs_pack)
            .and_then(|ours| ours.origin.as_ref())
        {
            let (id, pack) = (self.id(), &origin.pack);
            let code = match &origin.task {
                Some(task) => build.catalog.component(group::SUITE, &task.suite),
                None => build.catalog.component(group::SCENARIO, id),
            };
            let is_there = code.is_ok_and(|found| found.pack.name == pack.name);
            let lack = format!(
                "scenario `{id}` has code in pack `{}` {}; install that pack",
                pack.name, pack.version
            );
            return (!is_there).then_some(lack).into_iter().collect();
        }
        let mut lacks = Vec::new();
        if self.apps.is_empty() {
            lacks.push(match &self.metadata.definition.hf_metadata {
                Some(source) => format!(
                    "the world is missing: `apps` is empty, and is to be copied from scenario `{}` of the data set {} ({})",
                    self.id(),
                    source.dataset,
                    source.split.as_deref().unwrap_or("no split given")
                ),
                None => "the world is missing: `apps` is empty".into(),
            });
        }
        lacks.extend(self.apps.iter().filter_map(|app| {
            let error = build.catalog.app_class(app.class()).err()?;
            Some(match app.soundstage.as_ref().map(|ours| &ours.pack) {
                Some(PackInfo { name, version }) => {
                    format!("app `{}` needs pack `{name}` {version}: {error:#}", app.name)
                }
                None => format!("app `{}`: {error:#}", app.name),
            })
        }));
        let coded = self.events.iter().filter(|event| event.is_code());
        lacks.extend(coded.map(|event| {
            format!(
                "event `{}` is a {} whose code is not in the file",
                event.event_id, event.event_type
            )
        }));
        lacks.extend(self.events.iter().filter_map(|event| self.unread_record(event, build)));
        lacks
    }

    /// Names a record that ARE has written as text which cannot be turned back into one.
    fn unread_record(&self, event: &Event, build: &Build) -> Option<String> {
        let action = event.action.as_ref()?;
        let (argument, class) = action.args.iter().find_map(|argument| {
            let class = argument.value_type.as_deref().filter(|name| {
                name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric)
            })?;
            let text = argument.value.as_str().filter(|text| text.contains(['\n', '(']))?;
            printed::parse(class, text).is_none().then_some((&argument.name, class))
        })?;
        let app = self.apps.iter().find(|app| Some(&app.name) == action.app.as_ref())?;
        let app = build.catalog.app_class(app.class()).ok()?;
        let tool = &app.tools[app.position(action.function.as_ref()?)?];
        (tool.parameters["properties"][argument]["type"] == "object").then(|| {
            format!(
                "event `{}` has its `{argument}` as a printed `{class}`, which cannot be read back; \
                 write its `value` as a JSON object",
                event.event_id
            )
        })
    }

    pub fn to_scenario(&self, build: &Build) -> Result<Scenario> {
        if let lacks @ [_, ..] = &self.lacks(build)[..] {
            bail!("{}", lacks.join("\n"));
        }
        let (definition, ours) = (&self.metadata.definition, self.soundstage.as_ref());
        let seed = build.seed.or(definition.seed).unwrap_or(0);
        let origin = ours.and_then(|ours| ours.origin.clone());
        if let Some(origin) = origin.as_ref().filter(|_| ours.is_some_and(|ours| ours.needs_pack)) {
            let build = Build { seed: Some(seed), ..build.clone() };
            let Some(task) = &origin.task else {
                let component = build.catalog.component(group::SCENARIO, self.id())?;
                return Scenario::from_pack(&component, &origin.config, &build);
            };
            let data = self.shared().context("`soundstage.shared` is missing")?;
            let shared = SharedData {
                digest: digest(data.text()),
                fetch: Arc::new(move || Ok(data.clone())),
            };
            let label = (self.id(), &definition.tags[..]);
            return Scenario::from_suite(label, task, shared, &origin.config, &build);
        }

        let mut setup = build.setup(self.id(), seed);
        setup.start_at(definition.start_time.unwrap_or(0.0))?;
        // Only a pack's scenario is written with snapshots, so only one is read with them.
        let snapshots = ours.filter(|_| origin.is_some()).map(|ours| &ours.snapshots);
        for app in &self.apps {
            let snapshot = snapshots.and_then(|all| all.get(&app.name)).map(|snapshot| &**snapshot);
            setup.add_app(
                &app.name,
                app.class(),
                &AppSource { state: app.app_state.as_deref(), snapshot },
            )?;
        }
        let is_listed =
            self.apps.iter().any(|app| app.class() == IMPLIED_APP || app.name == IMPLIED_APP);
        if origin.is_none() && !is_listed && build.catalog.app_class(IMPLIED_APP).is_ok() {
            setup.add_app(IMPLIED_APP, IMPLIED_APP, &AppSource::default())?;
        }
        if let Some(noise_seed) = build.noise {
            self.add_noise(&mut setup, noise_seed)?;
        }
        let world = setup.with_plan(self.plan()?)?;
        let mut scenario =
            Scenario::new(self.id().into(), definition.tags.clone(), seed, world, build)?;
        scenario.origin = origin;
        if build.noise.is_some() {
            scenario.renaming = self.tool_renaming()?;
        }
        Ok(scenario)
    }

    /// The events and limits, as the engine takes them.
    pub fn plan(&self) -> Result<PlanSpec> {
        if let Some(whole) = self.soundstage.as_ref().and_then(|ours| ours.plan.as_ref()) {
            return Ok(whole.clone());
        }
        let definition = &self.metadata.definition;
        let mut events = self.events.iter().map(Event::to_spec).collect::<Result<Vec<_>>>()?;
        self.restore_placeholders(&mut events);
        let mut ids: HashSet<String> = events.iter().map(|event| event.id.clone()).collect();
        let stand_ins =
            self.metadata.execution.iter().flat_map(|execution| &execution.placeholders);
        for stand_in in stand_ins.filter(|stand_in| ids.insert(stand_in.parent_event_id.clone())) {
            let name = &stand_in.parent_tool_name;
            let (app, tool) = name
                .split_once("__")
                .with_context(|| format!("`{name}` is not of the form App__tool"))?;
            let action = Action::StandIn {
                app: app.into(),
                tool: tool.into(),
                turn: stand_in.parent_turn_idx,
            };
            events.push(EventSpec {
                id: stand_in.parent_event_id.clone(),
                dependencies: Vec::new(),
                when: When::After(0.0),
                action,
            });
        }
        Ok(PlanSpec {
            duration: Some(definition.duration.unwrap_or(DEFAULT_DURATION)),
            tick: definition.time_increment_in_seconds.unwrap_or(1.0),
            events,
            ..PlanSpec::default()
        })
    }
}

/// ARE numbers the polls of a condition in its id, and a dependency may name any of them.
fn without_poll_number(id: &str) -> String {
    let numbered = id.rsplit_once("-CHECK_").filter(|(_, number)| number.parse::<u64>().is_ok());
    numbered.map_or(id, |(id, _)| id).to_owned()
}

impl Event {
    /// For ARE's gate between turns, how many replies it waits for.
    fn gate(&self) -> Option<u32> {
        let function = self.action.as_ref()?.function.as_ref()?;
        function.strip_prefix("wrapped_condition__turn_idx_")?.split('_').next()?.parse().ok()
    }

    fn is_code(&self) -> bool {
        self.event_type == "VALIDATION" || self.event_type == "CONDITION" && self.gate().is_none()
    }

    pub fn call(&self) -> Result<CallSpec> {
        let action = self.action.as_ref().context("it has no `action`")?;
        Ok(CallSpec {
            app: action.app.clone().context("its action names no `app`")?,
            tool: action.function.clone().context("its action names no `function`")?,
            args: decode_all(&action.args)?,
        })
    }

    /// An event that is code becomes a condition without its test, which is enough to show it.
    pub fn to_spec(&self) -> Result<EventSpec> {
        let action = || {
            Ok(match self.event_type.as_str() {
                "AGENT" => {
                    let named = |(word, _): &&(&str, Timing)| {
                        Some(*word) == self.event_time_comparator.as_deref()
                    };
                    Action::Oracle {
                        call: self.call()?,
                        timing: COMPARATORS.iter().find(named).map(|(_, timing)| *timing),
                    }
                }
                "USER" | "ENV" => {
                    Action::World { call: self.call()?, background: self.event_id.contains(NOISE) }
                }
                "CONDITION" | "VALIDATION" => {
                    self.gate().map_or(Action::Condition(Default::default()), Action::Replies)
                }
                "STOP" => Action::Stop,
                other => bail!("its event_type is {other:?}; expected AGENT, USER, ENV or STOP"),
            })
        };
        Ok(EventSpec {
            id: without_poll_number(&self.event_id),
            dependencies: self.dependencies.iter().map(|id| without_poll_number(id)).collect(),
            when: match (self.event_relative_time, self.event_time) {
                (None, Some(time)) => When::At(time),
                (delay, _) => When::After(delay.unwrap_or(0.0)),
            },
            action: action().with_context(|| format!("event `{}`", self.event_id))?,
        })
    }
}
