//! OpenEnv's JSON-RPC, at `/mcp` and inside the WebSocket. It has MCP's method names, but sessions of
//! its own and no handshake.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::Object;

use crate::openenv::Environment;
use crate::openenv::session::Session;
use crate::openenv::slots::{Slot, Slots};
use crate::openenv::wire::{self, Action, Called, Code, Observation, Problem, Reset, Tool};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_SUCH_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const SERVER_ERROR: i32 = -32000;

struct Failure(i32, Problem);

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        match problem.code {
            Code::InvalidJson => Self(PARSE_ERROR, problem),
            Code::ValidationError | Code::SessionError => Self(INVALID_PARAMS, problem),
            _ => Self(SERVER_ERROR, problem),
        }
    }
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: Option<Object>,
}

/// A request that names its session.
pub async fn over_http(slots: &Slots, body: &[u8]) -> Value {
    let request = match wire::parse(body) {
        Ok(request) => request,
        Err(problem) => return response(&Value::Null, Err(problem.into())),
    };
    let named = || slots.find(request["params"]["session_id"].as_str());
    let result = async {
        match request["method"].as_str() {
            Some("openenv/session/create") => Ok(json!({ "session_id": slots.open()?.id })),
            Some("openenv/session/close") => {
                let id = &named()?.id;
                slots.close(id);
                Ok(json!({ "session_id": id, "closed": true }))
            }
            _ => use_tools(&request, named).await,
        }
    };
    response(&request, result.await)
}

pub async fn within(slot: &Arc<Slot>, request: Value) -> Value {
    response(&request, use_tools(&request, || Ok(slot.clone())).await)
}

async fn use_tools(
    request: &Value,
    slot: impl Fn() -> Result<Arc<Slot>, Problem>,
) -> Result<Value, Failure> {
    let action = match request["method"].as_str() {
        Some("tools/list") => Action::ListTools {},
        Some("tools/call") => {
            let Call { name, arguments } = wire::read(request["params"].clone())?;
            Action::CallTool { tool_name: name, arguments }
        }
        Some(_) => {
            let why = "no such method; for a standard MCP client, use `soundstage mcp`";
            return Err(Failure(NO_SUCH_METHOD, Problem::new(Code::UnknownType, why)));
        }
        None => return Err(Failure(INVALID_REQUEST, Problem::invalid("`method` is missing"))),
    };
    let observation =
        slot()?.with(|session, environment| step(session, environment, action)).await?;
    match observation.call {
        Some(Called { error: Some(error), .. }) => {
            Err(Problem::new(Code::ExecutionError, error.message).into())
        }
        Some(Called { result, .. }) => {
            let content = json!([{ "type": "text", "text": result.to_string() }]);
            Ok(json!({ "content": content, "data": result, "isError": false }))
        }
        None => {
            let listed = |Tool { name, description, input_schema }| json!({ "name": name, "description": description, "inputSchema": input_schema });
            Ok(
                json!({ "tools": observation.tools.into_iter().flatten().map(listed).collect::<Value>() }),
            )
        }
    }
}

/// These clients need not reset first, and are given a tool's result and nothing beside it.
fn step(
    session: &mut Session,
    environment: &Environment,
    action: Action,
) -> Result<Observation, Problem> {
    if !session.has_episode() {
        let opening = session.reset(environment, Reset::default())?;
        session.put_back(opening.observation.notifications);
    }
    let mut observation = session.step(environment, action)?.observation;
    session.put_back(std::mem::take(&mut observation.notifications));
    Ok(observation)
}

fn response(request: &Value, result: Result<Value, Failure>) -> Value {
    let (field, value) = match result {
        Ok(result) => ("result", result),
        Err(Failure(code, problem)) => {
            ("error", json!({ "code": code, "message": problem.message, "data": problem }))
        }
    };
    json!({ "jsonrpc": "2.0", "id": request["id"], field: value })
}
