//! What clients send and get. The comments here are the descriptions in the schemas.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::model::Usage;
use soundstage_api::wire::{Notification, Object, Verdict};
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values};

/// Starts an episode. With neither `scenario` nor `task_index`, the seed chooses the scenario; with no
/// seed either, the scenarios take turns.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reset {
    /// The id of a scenario that this server has.
    #[serde(alias = "scenario_id")]
    pub scenario: Option<String>,
    /// A place in the split, from 0.
    #[serde(alias = "index")]
    pub task_index: Option<usize>,
    /// `all`, or a capability.
    pub split: Option<String>,
    /// The seed of all ids and chance in the world.
    pub seed: Option<u64>,
    /// The config of a pack's scenario.
    pub config: Option<Object>,
    /// Lowers the server's limit on steps.
    pub max_steps: Option<u64>,
    /// A label of your own for this episode.
    pub episode_id: Option<String>,
    /// Over HTTP, a session to use again. Without it, one is opened.
    pub session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    /// Calls a tool.
    CallTool { tool_name: String, arguments: Option<Object> },
    /// Speaks to the user, whose answer is among the notifications.
    Say { text: String },
    /// Lets time pass: this many seconds, or else until the next notification. If none can come, the
    /// episode ends.
    Wait { seconds: Option<f64> },
    /// Ends the episode, and has it judged.
    Finish {},
    /// Gives the tools again. It is no step, and takes no time.
    ListTools {},
}

impl Action {
    pub fn read(mut action: Value) -> Result<Self, Problem> {
        // OpenEnv's action classes all carry it.
        action.as_object_mut().map(|fields| fields.remove("metadata"));
        Self::deserialize(action).map_err(|error| {
            Problem::invalid(format!(
                r#"{error}; an action is such as {{"type": "call_tool", "tool_name": "App__tool", "arguments": {{}}}}"#
            ))
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Step {
    #[schemars(with = "Action")]
    pub action: Value,
    /// From the `metadata` of the reply to `/reset`.
    pub session_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SessionName {
    pub session_id: Option<String>,
}

/// Which tasks are meant.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tasks {
    /// `all`, or a capability.
    pub split: Option<String>,
    /// For `task`.
    pub index: usize,
    /// For `task_range`. As in a Python slice, a negative number counts from the end.
    pub start: Option<isize>,
    pub stop: Option<isize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    pub observation: Observation,
    /// At the end 1 for `pass`, 0 for `fail`, and null for `undecided` and `error`, which say nothing
    /// about the agent. Before the end 0, and null after a reset.
    pub reward: Option<f64>,
    pub done: bool,
    pub metadata: State,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Observation {
    /// The user's opening words; after a reset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// What the scenario has its agent follow, such as a policy; after a reset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// After a reset, and for `list_tools`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<Tool>>,
    #[serde(flatten)]
    pub call: Option<Called>,
    /// Unix seconds in the world.
    pub time: f64,
    /// Each has `time`, `kind` (`user`, `environment` or `timeout`), `app` and `text`.
    #[schemars(with = "Vec<Object>")]
    pub notifications: Vec<Notification>,
    /// The episode came to its own end.
    pub terminated: bool,
    /// A limit or an error cut it short.
    pub truncated: bool,
    /// At the end: `pass`, `fail`, `undecided` or `error`.
    #[schemars(with = "Option<String>")]
    pub verdict: Option<Verdict>,
    /// Why that is the verdict.
    pub reasons: Vec<String>,
    /// At the end: what the experts' model spent, what the judge model did, and the cost of both.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    pub tokens: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    pub judge_tokens: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// At the end: what the user's model spent, and its cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Object>")]
    pub user_tokens: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_cost: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

#[derive(Serialize, JsonSchema)]
pub struct Called {
    pub tool_name: String,
    pub result: Value,
    pub error: Option<ToolError>,
}

#[derive(Serialize, JsonSchema)]
pub struct ToolError {
    /// `tool_not_found`, `invalid_args` or `execution_error`.
    pub error_type: &'static str,
    pub message: String,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct State {
    pub session_id: Option<String>,
    pub episode_id: Option<String>,
    pub scenario: Option<String>,
    pub step_count: usize,
    pub done: bool,
    #[schemars(with = "Option<String>")]
    pub verdict: Option<Verdict>,
}

/// A request that was not carried out.
#[derive(Serialize, JsonSchema)]
pub struct Problem {
    pub message: String,
    pub code: Code,
    #[serde(flatten)]
    pub load: Option<Load>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidJson,
    UnknownType,
    ValidationError,
    ExecutionError,
    CapacityReached,
    SessionError,
}

#[derive(Serialize, JsonSchema)]
pub struct Load {
    pub active_sessions: usize,
    pub max_sessions: usize,
}

impl Problem {
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self { message: message.to_string(), code, load: None }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(Code::ValidationError, message)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = match self.code {
            Code::InvalidJson | Code::UnknownType => StatusCode::BAD_REQUEST,
            Code::ValidationError => StatusCode::UNPROCESSABLE_ENTITY,
            Code::ExecutionError => StatusCode::CONFLICT,
            Code::CapacityReached => StatusCode::SERVICE_UNAVAILABLE,
            Code::SessionError => StatusCode::NOT_FOUND,
        };
        let mut body = json!(self);
        // Where the guards, and OpenEnv's own server, put it.
        body["detail"] = self.message.into();
        (status, Json(body)).into_response()
    }
}

/// An empty body is null.
pub fn parse(bytes: &[u8]) -> Result<Value, Problem> {
    check_values(bytes, MAX_MESSAGE_VALUES)
        .map_err(|cause| Problem::invalid(format!("the message is refused: {cause}")))?;
    match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii() {
        [] => Ok(Value::Null),
        json => serde_json::from_slice(json)
            .map_err(|error| Problem::new(Code::InvalidJson, format!("this is not JSON: {error}"))),
    }
}

/// Null stands for an object with no fields.
pub fn read<T: DeserializeOwned>(value: Value) -> Result<T, Problem> {
    match value {
        Value::Null => T::deserialize(json!({})).map_err(Problem::invalid),
        Value::Object(_) => T::deserialize(value).map_err(Problem::invalid),
        _ => Err(Problem::invalid("expected a JSON object")),
    }
}
