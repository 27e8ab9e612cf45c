//! Has the model answer a question about the whole society, or carry out an instruction in it.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message, ToolSpec, ToolUse};
use soundstage_api::time;
use soundstage_api::wire::{AgentId, Caller, Object};
use soundstage_engine::Tool;

use crate::society::access::specs;
use crate::society::{Access, Society, SocietyIo, What};

const MAX_ROUNDS: usize = 20;
const PAGE: usize = 50;
const LIST: &str = "list_agents";
const ASK: &str = "ask_agents";

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Listing {
    agent_type: Option<String>,
    profile: Object,
    skip: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asking {
    agent_ids: Vec<AgentId>,
    message: String,
}

fn own_tools() -> [ToolSpec; 2] {
    let list = json!({"type": "object", "properties": {
        "agent_type": {"type": "string", "description": "Only agents of this type."},
        "profile": {"type": "object", "description": "Only agents whose profile has these values."},
        "skip": {"type": "integer", "description": "How many matches to leave out, for the next page."},
    }});
    let ask = json!({"type": "object", "required": ["agent_ids", "message"], "properties": {
        "agent_ids": {"type": "array", "items": {"type": "integer"}},
        "message": {"type": "string"},
    }});
    [
        ToolSpec::new(
            LIST,
            format!("Count agents, and list up to {PAGE} with their profiles."),
            list,
        ),
        ToolSpec::new(
            ASK,
            "Put a question or an instruction to some agents, and get each answer.",
            ask,
        ),
    ]
}

fn is_offered(tool: &Tool, access: Access) -> bool {
    let callers = [Caller::Agent, Caller::User, Caller::Env];
    access.admits(tool) && callers.into_iter().any(|caller| tool.is_for(caller))
}

impl Society {
    /// The model's answer. The inner error says why it gave none.
    pub fn coordinate(
        &mut self,
        request: &str,
        access: Access,
        io: &mut SocietyIo,
    ) -> Result<Result<String, String>> {
        let job = match access {
            Access::ReadOnly => "Answer the researcher's question from what the tools tell you.",
            Access::ReadWrite => {
                "Carry out the researcher's instruction, and say what you changed."
            }
        };
        let system = format!(
            "You look after a simulated society of {} agents. It has taken {} steps, and its time is \
             {}. {job} You are no agent yourself: to have one act, ask it.",
            self.agents.len(),
            self.steps,
            time::format(self.world.now())
        );
        let mut conversation = Conversation::new(system, [Message::User(request.into())]);
        conversation.tools = specs(self.world.apps(), |tool| is_offered(tool, access));
        conversation.tools.extend(own_tools());

        for _ in 0..MAX_ROUNDS {
            let model = io.model.as_mut().context("the coordinator needs a model")?;
            model.send(None, conversation.clone());
            let reply = model.receive()?;
            io.tell(self.event(None, What::Thought(reply.as_ref().map_err(String::as_str))));
            let reply = match reply {
                Ok(reply) if !reply.calls.is_empty() => reply,
                last => return Ok(last.map(|reply| reply.text)),
            };
            conversation.messages.push(Message::Assistant(reply.clone()));
            for call in reply.calls {
                let result = self.make(&call, access, io)?;
                conversation.messages.push(Message::ToolResult {
                    id: call.id,
                    is_error: result.is_err(),
                    text: result.map_or_else(|error| format!("{error:#}"), |json| json.to_string()),
                });
            }
        }
        Ok(Err(format!("the model was still calling tools after {MAX_ROUNDS} replies")))
    }

    /// The inner error is the model's mistake, or a refusal.
    fn make(
        &mut self,
        call: &ToolUse,
        access: Access,
        io: &mut SocietyIo,
    ) -> Result<Result<Value>> {
        let args = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        Ok(match call.name.as_str() {
            LIST => {
                serde_json::from_str(args).map(|listing| self.list(&listing)).map_err(Into::into)
            }
            ASK => match self.read_asking(args) {
                Ok(Asking { agent_ids, message }) => {
                    let answers = self.ask(&agent_ids, &message, access, io)?;
                    let answers = agent_ids.iter().zip(answers).map(|(id, answer)| match answer {
                        Ok(answer) => json!({"agent_id": id, "answer": answer}),
                        Err(error) => json!({"agent_id": id, "error": error}),
                    });
                    Ok(answers.collect())
                }
                Err(error) => Err(error),
            },
            name => match self.world.apps().offered(name, |tool| is_offered(tool, access)) {
                Ok(target) => (self.call(None, target, args, io)?)
                    .map(|result| result.value())
                    .map_err(|refusal| anyhow!(refusal)),
                Err(error) => Err(error),
            },
        })
    }

    fn read_asking(&self, args: &str) -> Result<Asking> {
        let mut asking: Asking = serde_json::from_str(args)?;
        asking.agent_ids.sort_unstable();
        asking.agent_ids.dedup();
        ensure!(!asking.agent_ids.is_empty(), "name at least one agent");
        asking.agent_ids.iter().try_for_each(|id| self.position(*id).map(drop))?;
        Ok(asking)
    }

    fn list(&self, Listing { agent_type, profile: wanted, skip }: &Listing) -> Value {
        let fits = |profile: &str| {
            let profile: Object = serde_json::from_str(profile).unwrap_or_default();
            wanted.iter().all(|(key, value)| profile.get(key) == Some(value))
        };
        let matches = || {
            (self.agents())
                .filter(|(_, kind, _)| agent_type.as_ref().is_none_or(|id| *id == kind.info.id))
                .filter(|(.., profile)| wanted.is_empty() || fits(profile.get()))
        };
        let page = matches().skip(*skip).take(PAGE).map(|(id, kind, profile)| {
            json!({"agent_id": id, "agent_type": kind.info.id, "profile": profile})
        });
        json!({"count": matches().count(), "agents": page.collect::<Vec<_>>()})
    }
}
