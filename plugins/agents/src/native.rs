//! The provider's own tool calling.

use soundstage_api::model::{Conversation, Reply, ToolSpec, ToolUse};

use crate::protocol::{Protocol, Request, Step, parse_arguments};

pub struct Native;

impl Protocol for Native {
    fn open(guidance: String, tools: &[ToolSpec]) -> Conversation {
        let mut conversation = Conversation::new(guidance, []);
        conversation.tools = tools.iter().filter(|tool| !tool.is_implied).cloned().collect();
        conversation
    }

    fn read(reply: &mut Reply) -> Step {
        if reply.calls.is_empty() {
            Step::Answer(reply.text.clone())
        } else {
            Step::Calls(reply.calls.iter().map(request).collect())
        }
    }
}

fn request(call: &ToolUse) -> Request {
    Request {
        id: Some(call.id.clone()),
        tool: call.name.clone(),
        args: parse_arguments(&call.arguments),
    }
}
