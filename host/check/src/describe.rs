//! What there is to know of a scenario or a component, once its code has run.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::{Caller, ComponentSpec, ENVIRONMENT, EventSpec, Role, ToolInfo, group};
use soundstage_engine::{AppClass, Catalog, Json};
use soundstage_episode::Scenario;
use soundstage_scenarios::are::Document;
use soundstage_scenarios::{BuildOptions, ScenarioSource};
use soundstage_worker::{Context, Job, Places};

use crate::module::default_state;

/// A scenario, or as much of one as a file that cannot be played here holds. As JSON, it is what
/// `show --json` prints.
#[derive(Default, Serialize, Deserialize)]
pub struct Description {
    pub id: String,
    pub summary: Option<String>,
    pub tags: Vec<String>,
    pub pack: Option<String>,
    pub task: Option<String>,
    pub start_time: f64,
    pub duration: Option<f64>,
    pub seed: u64,
    pub judges: Vec<String>,
    /// Who answers the agent, in a conversation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<ComponentSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// The schema of `--config`.
    pub config: Value,
    pub apps: Vec<AppDescription>,
    pub events: Vec<EventSpec>,
    /// For a trace, how many events it records.
    pub completed_events: usize,
    pub lacks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct AppDescription {
    pub name: String,
    pub class: String,
    pub tools: Vec<ToolInfo>,
    /// In a conversation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub user_tools: Vec<ToolInfo>,
    pub state: Option<Json>,
}

fn tools_for(caller: Caller, class: &AppClass) -> Vec<ToolInfo> {
    let tools =
        class.tools.iter().filter(|tool| tool.is_for(caller) && tool.role != Some(Role::Aside));
    tools.map(|tool| tool.as_declared()).collect()
}

impl Description {
    fn of_scenario(scenario: &Scenario) -> Result<Self> {
        let (world, plan) = (scenario.world(), scenario.world().plan());
        let apps = world.apps().members.iter().enumerate().map(|(at, app)| {
            let (name, class, tools) =
                (app.name.clone(), app.class.id().into(), tools_for(Caller::Agent, &app.class));
            let user_tools =
                plan.user().map(|_| tools_for(Caller::User, &app.class)).unwrap_or_default();
            Ok(AppDescription {
                name,
                class,
                tools,
                user_tools,
                state: Some(world.saved_state(at)?),
            })
        });
        let has_validators = plan.events.iter().any(|event| event.watch().is_some());
        let judges = [
            (plan.judged_by_oracle, "oracle"),
            (plan.judged_by_state, "final state"),
            (plan.judges_words(), "things said"),
            (plan.validates, "validation"),
            (has_validators, "validators"),
        ];
        let judges = judges.into_iter().filter(|(has, _)| *has).map(|(_, judge)| judge.into());
        let events = plan.to_spec(world.apps()).events;
        Ok(Self {
            id: scenario.id.clone(),
            tags: scenario.tags.clone(),
            pack: scenario
                .origin
                .as_ref()
                .map(|origin| format!("{} {}", origin.pack.name, origin.pack.version)),
            task: plan.tasks().next().map(|task| task.words()),
            user: plan.user().cloned(),
            instructions: plan.instructions.clone(),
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

    fn of_document(document: &Document, catalog: &dyn Catalog) -> Result<Self> {
        let (definition, plan) = (&document.metadata.definition, document.plan()?);
        let apps = document.apps.iter().map(|app| AppDescription {
            name: app.name.clone(),
            class: app.class().into(),
            tools: catalog
                .app_class(app.class())
                .map(|class| tools_for(Caller::Agent, &class))
                .unwrap_or_default(),
            user_tools: Vec::new(),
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

#[derive(Serialize, Deserialize)]
pub struct DescribeScenario {
    pub name: String,
    pub source: ScenarioSource,
    pub build: BuildOptions,
}

impl Job for DescribeScenario {
    const NAME: &str = "describe-scenario";
    type Output = Description;

    fn places(&self) -> Places {
        Places::of_source(&self.source)
    }

    fn run(self, context: &Context) -> Result<Description> {
        let catalog = &*context.registry;
        let built = || {
            Description::of_scenario(
                &self.source.build(&self.name, &self.build, catalog, context.files())?.scenario,
            )
        };
        Ok(match &self.source {
            ScenarioSource::Pack(id) => {
                let info = &catalog.find(group::SCENARIO, id)?.info;
                Description {
                    summary: Some(info.summary.clone()),
                    config: info.config.clone(),
                    ..built()?
                }
            }
            ScenarioSource::Suite(scenario) => Description {
                summary: Some(scenario.task.summary.clone()),
                config: catalog
                    .find(group::SUITE, &scenario.task.origin.suite)?
                    .info
                    .config
                    .clone(),
                ..built()?
            },
            ScenarioSource::File(file) => {
                let document = file.document()?;
                let lacks = document.lacks(&self.build.with(catalog, context.files().into()));
                let description = if lacks.is_empty() {
                    built()?
                } else {
                    Description::of_document(&document, catalog)?
                };
                Description {
                    lacks,
                    completed_events: document.completed_events.len(),
                    ..description
                }
            }
        })
    }
}

/// By its id. Gives its tools, and its first state if it is a society's environment.
#[derive(Serialize, Deserialize)]
pub struct DescribeApp(pub String);

impl Job for DescribeApp {
    const NAME: &str = "describe-app";
    type Output = (Vec<ToolInfo>, Option<Json>);

    fn run(self, context: &Context) -> Result<Self::Output> {
        let class = context.registry.app_class(&self.0)?;
        let is_environment = class.component.info.interfaces.iter().any(|its| its == ENVIRONMENT);
        // One that needs `kwargs` is still worth showing; `check` says why it does not start.
        let state = is_environment.then(|| default_state(&*context.registry, &self.0).ok());
        Ok((class.tools.iter().map(|tool| tool.as_declared()).collect(), state.flatten()))
    }
}
