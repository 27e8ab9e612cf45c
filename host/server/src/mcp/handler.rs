//! The episode in MCP's terms.

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use soundstage_api::wire::Verdict;
use soundstage_episode::OfferedTool;
use soundstage_worker::RemoteEpisode;
use tokio::sync::Mutex;

use crate::mcp::pictures;
use crate::mcp::session::{FINISH, GET_TASK, OnVerdict, Session, WAIT, offered_name};

const ASSISTANT: &str =
    "You are the assistant of a user in a simulated world, and these tools are that user's apps.";
const INSTRUCTED: &str =
    "You work in a simulated world, by the instructions that come with your task.";
const INSTRUCTIONS: &str = "\
Begin with `get_task`. Every result has the world's time and any new notifications, further messages from the user \
among them. The clock moves only when you call a tool. The user sees only what you send with a tool. \
Stop when a result has `done: true`. If a user answers you, go on until they leave; otherwise, with nothing left \
to do, call `finish`.";

/// Clones serve the same episode.
#[derive(Clone)]
pub struct Server {
    session: Arc<Mutex<Session>>,
    tools: Arc<[Tool]>,
    role: &'static str,
}

impl Server {
    pub fn new(remote: RemoteEpisode, on_verdict: OnVerdict) -> Self {
        let (offered, own) = remote.offer().map(|offer| (offer.tools, offer.instructions)).unzip();
        let offered = offered.into_iter().flatten().map(|OfferedTool { spec, read_only }| {
            // Words change no app, but they do move a conversation on.
            let read_only = read_only && !spec.is_implied;
            tool(offered_name(spec.name), spec.description, spec.parameters, read_only)
        });
        let role = if own.flatten().is_some() { INSTRUCTED } else { ASSISTANT };
        let tools = own_tools().into_iter().chain(offered).collect();
        Self { session: Arc::new(Session::new(remote, on_verdict).into()), tools, role }
    }

    /// Once serving has stopped: finishes an episode that was begun, and gives its verdict. An `Err`
    /// means that it could not be saved.
    pub fn conclude(&self) -> Result<Option<Verdict>> {
        self.session.blocking_lock().leave()
    }
}

fn tool(name: String, description: String, schema: Value, read_only: bool) -> Tool {
    let schema = serde_json::from_value::<rmcp::model::JsonObject>(schema).unwrap_or_default();
    let hints = ToolAnnotations::new().read_only(read_only).open_world(false);
    Tool::new(name, description, schema).with_annotations(hints)
}

fn own_tools() -> [Tool; 3] {
    let seconds = json!({ "type": "number", "minimum": 0, "description": "How long to wait." });
    [
        (GET_TASK, "Call this first. It gives all that the user has asked for so far.", json!({})),
        (
            WAIT,
            "Let time pass in the world, which takes no real time. Without `seconds`, wait for the next \
             notification or message from the user; if none can come, that ends the episode.",
            json!({ "seconds": seconds }),
        ),
        (FINISH, "End the episode for good, and have it judged.", json!({})),
    ]
    .map(|(name, description, properties)| {
        let schema = json!({ "type": "object", "properties": properties });
        tool(name.into(), description.into(), schema, name == GET_TASK)
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("soundstage", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!("{} {INSTRUCTIONS}", self.role))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.to_vec()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // The lock is fair, so calls that are sent together are made in order.
        let mut session = self.session.clone().lock_owned().await;
        let call = move || session.call(&request.name, request.arguments.unwrap_or_default());
        let mut told = (tokio::task::spawn_blocking(call).await)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        let mut content = Vec::new();
        pictures::take(&mut told, &mut content);
        content.insert(0, ContentBlock::text(told.to_string()));
        let mut result = match told.get("error") {
            Some(_) => CallToolResult::error(content),
            None => CallToolResult::success(content),
        };
        result.structured_content = Some(told);
        Ok(result.into())
    }
}
