//! The tools as one agent sees them, and where each leads.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::model::ToolSpec;
use soundstage_api::suggest;
use soundstage_api::wire::{Caller, Role};
use soundstage_engine::{AppIx, Target};

use crate::{Fault, Refusal, Scenario};

/// What an agent is shown in place of the true names and descriptions, by true `App__tool`. Two tools
/// may be given the same name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolRenaming {
    pub names: BTreeMap<String, String>,
    pub descriptions: BTreeMap<String, String>,
}

pub struct Toolbox {
    tools: Vec<OfferedTool>,
    routes: Vec<Route>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OfferedTool {
    pub spec: ToolSpec,
    /// It cannot change the world.
    pub read_only: bool,
}

#[derive(Clone, Copy)]
pub enum Route {
    Tool(Target),
    /// To the agent that stands in front of this app.
    Expert(AppIx),
    /// From that agent, back to the one that asked.
    FinalAnswer,
}

/// The one argument of an expert's tool, and that of its way back.
pub const TASK: &str = "task";
pub const ANSWER: &str = "answer";

/// A number in `0..1` that depends on these and nothing else.
pub fn chance(seed: u64, scenario: &str, what: &str) -> f64 {
    let hash = blake3::hash(json!([seed, scenario, what]).to_string().as_bytes());
    let [a, b, c, d, ..] = *hash.as_bytes();
    f64::from(u32::from_le_bytes([a, b, c, d])) / (f64::from(u32::MAX) + 1.0)
}

fn one_text(name: &str, description: &str) -> serde_json::Value {
    json!({"type": "object", "properties": {name: {"type": "string", "description": description}}, "required": [name]})
}

fn describe(scenario: &Scenario, target: Target) -> ToolSpec {
    let (apps, plan) = (scenario.world().apps(), scenario.world().plan());
    let tool = apps.tool(target);
    let mut spec =
        ToolSpec::new(apps.full_name(target), &tool.description, tool.parameters.clone());
    spec.role = tool.role;
    spec.is_implied = tool.role == Some(Role::EndsTurn) && plan.conversation.is_some();
    spec
}

impl Toolbox {
    /// An app through which the agent answers or waits is never renamed, nor put behind an expert.
    /// With `every_tool`, those of the user and the environment are offered too.
    pub(crate) fn of_agent(scenario: &Scenario, expert_share: f64, every_tool: bool) -> Self {
        let (members, renaming) = (&scenario.world().apps().members, &scenario.renaming);
        let tools = Self::offered(scenario, every_tool);
        let is_plain = |app: AppIx| members[app].class.tools.iter().all(|tool| tool.role.is_none());

        let mut hidden: Vec<AppIx> =
            tools.iter().map(|(target, _)| target.app).filter(|app| is_plain(*app)).collect();
        hidden.dedup();
        let lot = |app: &AppIx| chance(scenario.seed, &scenario.id, &members[*app].name);
        hidden.sort_by(|a, b| lot(a).total_cmp(&lot(b)));
        hidden.truncate((expert_share * hidden.len() as f64) as usize);
        hidden.sort_unstable();

        let mut taken: Vec<String> = tools.iter().map(|(_, spec)| spec.name.clone()).collect();
        let direct = tools.into_iter().filter(|(target, _)| !hidden.contains(&target.app)).map(
            |(target, mut spec)| {
                if is_plain(target.app) {
                    if let Some(description) = renaming.descriptions.get(&spec.name) {
                        spec.description.clone_from(description);
                    }
                    // Files give two tools one name at times. The second keeps its own, to stay within reach.
                    if let Some(name) =
                        renaming.names.get(&spec.name).filter(|name| !taken.contains(name))
                    {
                        taken.push(name.clone());
                        spec.name.clone_from(name);
                    }
                }
                (spec, Route::Tool(target))
            },
        );
        let experts = hidden.iter().map(|&app| {
            let (name, summary) = (&members[app].name, &members[app].class.component.info.summary);
            let description = format!(
                "Have an assistant do something in the {name} app, or find something out there. {summary} \
                 It remembers nothing and sees only what you write, so give every detail that it needs."
            );
            let parameters = one_text(TASK, "What to do, and what to report back.");
            (ToolSpec::new(format!("{name}__expert_agent"), description, parameters), Route::Expert(app))
        });
        Self::of(scenario, direct.chain(experts))
    }

    pub(crate) fn of_expert(scenario: &Scenario, app: AppIx) -> Self {
        let own =
            Self::offered(scenario, false).into_iter().filter(|(target, _)| target.app == app);
        let parameters =
            one_text(ANSWER, "What you did or found, with every id and value that may be needed.");
        let mut way_back =
            ToolSpec::new("final_answer", "Report back, which ends your work.", parameters);
        way_back.role = Some(Role::EndsTurn);
        let own = own.map(|(target, spec)| (spec, Route::Tool(target)));
        Self::of(scenario, own.chain([(way_back, Route::FinalAnswer)]))
    }

    /// The user speaks by its replies, and so has no tool for that.
    pub(crate) fn of_user(scenario: &Scenario) -> Self {
        let apps = scenario.world().apps();
        let own = apps.targets().filter(|target| {
            apps.tool(*target).is_for(Caller::User) && apps.tool(*target).role.is_none()
        });
        Self::of(scenario, own.map(|target| (describe(scenario, target), Route::Tool(target))))
    }

    fn of(scenario: &Scenario, tools: impl Iterator<Item = (ToolSpec, Route)>) -> Self {
        let apps = scenario.world().apps();
        let offer = |(spec, route)| {
            let read_only = matches!(route, Route::Tool(target) if apps.tool(target).read_only);
            (OfferedTool { spec, read_only }, route)
        };
        let (tools, routes) = tools.map(offer).unzip();
        Self { tools, routes }
    }

    fn offered(scenario: &Scenario, every_tool: bool) -> Vec<(Target, ToolSpec)> {
        let apps = scenario.world().apps();
        let answering =
            apps.saying(Caller::Agent, Role::EndsTurn, "").map(|(target, _)| target.app);
        let inbox = answering.filter(|_| scenario.world().plan().instructions.is_some());
        let is_offered = |target: &Target| match apps.tool(*target) {
            tool if tool.role == Some(Role::Aside) => false,
            tool if every_tool => !tool.is_internal(),
            tool => {
                let reads_inbox = Some(target.app) == inbox && tool.role.is_none() && !tool.write;
                tool.is_for(Caller::Agent) && !reads_inbox
            }
        };
        apps.targets()
            .filter(is_offered)
            .map(|target| (target, describe(scenario, target)))
            .collect()
    }

    pub fn tools(&self) -> &[OfferedTool] {
        &self.tools
    }

    /// One for each of [`Self::tools`].
    pub fn routes(&self) -> &[Route] {
        &self.routes
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        self.tools.iter().map(|tool| tool.spec.clone()).collect()
    }

    pub(crate) fn route(&self, name: &str) -> Result<Route, Refusal> {
        let names = self.tools.iter().map(|tool| tool.spec.name.as_str());
        let found = names.clone().position(|its| its == name);
        found.map(|at| self.routes[at]).ok_or_else(|| {
            Fault::NoSuchTool
                .because(format!("there is no tool `{name}`{}", suggest::hint(name, names)))
        })
    }
}
