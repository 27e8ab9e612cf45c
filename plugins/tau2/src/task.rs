//! A task, as `tasks.json` holds it.

use soundstage_api::apps::null_as_default;
use soundstage_api::prelude::*;
use soundstage_api::suite::SuiteTask;
use soundstage_api::wire::Object;

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub id: String,
    pub user_scenario: UserScenario,
    pub ticket: Option<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub initial_state: InitialState,
    #[serde(default, deserialize_with = "null_as_default")]
    pub evaluation_criteria: Criteria,
}

#[derive(Serialize, Deserialize)]
pub struct UserScenario {
    persona: Option<String>,
    instructions: Instructions,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a text, or `domain`, `reason_for_call` and `task_instructions`")]
enum Instructions {
    Text(String),
    Parts {
        domain: String,
        reason_for_call: String,
        known_info: Option<String>,
        unknown_info: Option<String>,
        task_instructions: String,
    },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InitialState {
    #[serde(deserialize_with = "null_as_default")]
    pub initialization_actions: Vec<Function>,
    pub initialization_data: Option<Value>,
    #[serde(deserialize_with = "null_as_default")]
    pub message_history: Vec<Value>,
}

/// A step of the set-up, or an assertion.
#[derive(Serialize, Deserialize)]
pub struct Function {
    pub env_type: Side,
    pub func_name: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub arguments: Object,
    pub assert_value: Option<bool>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    Assistant,
    User,
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Criteria {
    pub actions: Option<Vec<Action>>,
    pub env_assertions: Option<Vec<Function>>,
    #[serde(deserialize_with = "null_as_default")]
    pub communicate_info: Vec<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub nl_assertions: Vec<String>,
    pub reward_basis: Vec<Part>,
}

impl Default for Criteria {
    fn default() -> Self {
        let (actions, env_assertions, communicate_info, nl_assertions) = Default::default();
        let reward_basis = vec![Part::Db, Part::Communicate];
        Self { actions, env_assertions, communicate_info, nl_assertions, reward_basis }
    }
}

/// A factor of the reward.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Part {
    Db,
    Communicate,
    EnvAssertion,
    Action,
    NlAssertion,
}

/// A reference call.
#[derive(Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub arguments: Object,
    #[serde(default)]
    pub requestor: Side,
    pub compare_args: Option<Vec<String>>,
}

impl Task {
    pub fn listed(self, domain: &str) -> SuiteTask<Self> {
        let (Instructions::Text(reason) | Instructions::Parts { reason_for_call: reason, .. }) =
            &self.user_scenario.instructions;
        let summary = Vec::from_iter(reason.split_whitespace()).join(" ");
        SuiteTask { tags: vec![domain.into()], ..SuiteTask::new(self.id.clone(), summary, self) }
    }
}

impl UserScenario {
    /// For the user's model.
    pub fn text(&self) -> String {
        let parts = match &self.instructions {
            Instructions::Text(text) => vec![("Instructions", Some(text))],
            Instructions::Parts {
                domain,
                reason_for_call,
                known_info,
                unknown_info,
                task_instructions,
            } => vec![
                ("Domain", Some(domain)),
                ("Reason for call", Some(reason_for_call)),
                ("Known info", known_info.as_ref()),
                ("Unknown info", unknown_info.as_ref()),
                ("Task instructions", Some(task_instructions)),
            ],
        };
        let parts = [("Persona", self.persona.as_ref())].into_iter().chain(parts);
        let parts = parts.filter_map(|(title, text)| Some(format!("{title}:\n{}", text?.trim())));
        Vec::from_iter(parts).join("\n\n")
    }
}
