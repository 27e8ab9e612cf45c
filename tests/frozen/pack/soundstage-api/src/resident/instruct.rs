//! Turns plain language into tool calls.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::Actor;
use crate::model::{Conversation, Message, ToolUse};

const MAX_ROUNDS: usize = 10;

const GUIDANCE: &str = "Carry out the instruction with the tools, which act in your name. \
    Then say in a sentence or two what happened.";

impl Actor {
    /// Has the model carry out an instruction such as "take a fair share" with the [tools](Self::tools),
    /// and returns its account of what happened.
    pub async fn instruct(&mut self, instruction: impl Into<String>) -> Result<String> {
        let system = format!("{}\n\n{GUIDANCE}", self.introduction());
        let mut conversation = Conversation::new(system, [Message::User(instruction.into())]);
        conversation.tools = self.tools().await?;
        for _ in 0..MAX_ROUNDS {
            let reply = self.think(&conversation).await?;
            if reply.calls.is_empty() {
                return Ok(reply.text);
            }
            conversation.messages.push(Message::Assistant(reply.clone()));
            for call in reply.calls {
                let result = self.make(&call).await;
                conversation.messages.push(Message::ToolResult {
                    id: call.id,
                    is_error: result.is_err(),
                    text: result.map_or_else(|error| format!("{error:#}"), |json| json.to_string()),
                });
            }
        }
        bail!("the model was still calling tools after {MAX_ROUNDS} replies")
    }

    async fn make(&mut self, ToolUse { name, arguments, .. }: &ToolUse) -> Result<Value> {
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let args =
            serde_json::from_str(arguments).context("the arguments must be a JSON object")?;
        self.call_by_name(name, args).await
    }
}
