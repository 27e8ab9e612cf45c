//! Tool calling in plain text: a thought and one action a step.

mod parse;

use soundstage_api::model::{Conversation, Reply, ToolSpec};

use crate::protocol::{Protocol, Request, Step};

const FORMAT: &str = r#"Write every reply in this form, with exactly one action:

Thought: what you know so far, and what to do next
Action:
{"action": "the tool's name", "action_input": {"parameter": "value"}}<end_action>

The action is strict JSON. For a tool with no parameters, "action_input" is {}. Stop after the action: its result comes back to you as "Observation:", which you never write yourself. Nobody reads your thoughts, so even an answer to the user takes an action."#;

pub struct React;

impl Protocol for React {
    fn open(guidance: String, tools: &[ToolSpec]) -> Conversation {
        let tools = tools.iter().map(describe).collect::<Vec<_>>().join("\n\n");
        Conversation::new(format!("{guidance}\n\n# Format\n\n{FORMAT}\n\n# Tools\n\n{tools}"), [])
    }

    fn read(reply: &mut Reply) -> Step {
        let (said, action) = parse::first_action(&reply.text);
        // Left in, an invented result would pass for a real one in later steps. A native call would
        // need an answer, which this protocol does not give.
        if said.len() < reply.text.trim_end().len() || !reply.calls.is_empty() {
            *reply = Reply::of_text(said);
        }
        match action {
            Ok(parse::Action { tool, args }) => {
                Step::Calls(vec![Request { id: None, tool, args: Ok(args) }])
            }
            Err(fault) => Step::Malformed(format!("{fault:#}. Nothing was done.\n\n{FORMAT}")),
        }
    }

    /// A model may write a whole action, and then run on until it is cut.
    fn read_cut(reply: &mut Reply) -> Step {
        match Self::read(reply) {
            calls @ Step::Calls(_) => calls,
            _ => Step::Cut,
        }
    }
}

fn describe(tool: &ToolSpec) -> String {
    format!("## {}\n{}\nParameters: {}", tool.name, tool.description, tool.parameters)
}
