//! What there is to know of a scenario. As JSON, it is what `show --json` prints.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use soundstage_api::wire::{Caller, EventSpec, ToolInfo};
use soundstage_engine::{AppClass, Catalog, Json};
use soundstage_episode::Scenario;
use soundstage_scenarios::are::Document;

/// A scenario, or as much of one as a file that cannot be played here holds.
#[derive(Default, Serialize)]
pub struct Sheet {
    pub id: String,
    pub summary: Option<String>,
    pub tags: Vec<String>,
    pub pack: Option<String>,
    pub task: Option<String>,
    pub start_time: f64,
    pub duration: Option<f64>,
    pub seed: u64,
    pub judges: Vec<String>,
    /// The schema of `--config`.
    pub config: Value,
    pub apps: Vec<AppSheet>,
    pub events: Vec<EventSpec>,
    /// For a trace, how many events it records.
    pub completed_events: usize,
    pub lacks: Vec<String>,
}

#[derive(Serialize)]
pub struct AppSheet {
    pub name: String,
    pub class: String,
    pub tools: Vec<ToolInfo>,
    pub state: Option<Json>,
}

fn agent_tools(class: &AppClass) -> Vec<ToolInfo> {
    class
        .tools
        .iter()
        .filter(|tool| tool.is_for(Caller::Agent))
        .map(|tool| tool.as_declared())
        .collect()
}

impl Sheet {
    pub fn of_scenario(scenario: &Scenario) -> Result<Self> {
        let (world, plan) = (scenario.world(), scenario.world().plan());
        let apps = world.cast().members.iter().enumerate().map(|(at, app)| {
            let (name, class, tools) =
                (app.name.clone(), app.class.id().into(), agent_tools(&app.class));
            Ok(AppSheet { name, class, tools, state: Some(world.saved_state(at)?) })
        });
        let has_validators = plan.events.iter().any(|event| event.watch().is_some());
        let judges = [
            (plan.judged_by_oracle, "oracle"),
            (plan.validates, "validation"),
            (has_validators, "validators"),
        ];
        let judges = judges.into_iter().filter(|(has, _)| *has).map(|(_, judge)| judge.into());
        let events = plan.to_spec(world.cast()).events;
        Ok(Self {
            id: scenario.id.clone(),
            tags: scenario.tags.clone(),
            pack: scenario
                .origin
                .as_ref()
                .map(|origin| format!("{} {}", origin.pack.name, origin.pack.version)),
            task: plan.tasks().next().map(|task| task.words()),
            start_time: plan.start,
            duration: plan.duration,
            seed: scenario.seed,
            judges: judges
                .chain(plan.evaluators.iter().map(|evaluator| evaluator.id.clone()))
                .collect(),
            apps: apps.collect::<Result<_>>()?,
            events: plan.order.iter().map(|at| events[*at].clone()).collect(),
            ..Self::default()
        })
    }

    pub fn of_document(document: &Document, catalog: &dyn Catalog) -> Result<Self> {
        let (definition, plan) = (&document.metadata.definition, document.plan()?);
        let apps = document.apps.iter().map(|app| AppSheet {
            name: app.name.clone(),
            class: app.class().into(),
            tools: catalog
                .app_class(app.class())
                .map(|class| agent_tools(&class))
                .unwrap_or_default(),
            state: app.app_state.as_ref().map(|state| Json::from_text(state.get())),
        });
        Ok(Self {
            id: document.id().into(),
            tags: definition.tags.clone(),
            task: document.task().map(String::from),
            start_time: definition.start_time.unwrap_or(0.0),
            duration: plan.duration,
            seed: definition.seed.unwrap_or(0),
            apps: apps.collect(),
            events: plan.events,
            ..Self::default()
        })
    }
}
