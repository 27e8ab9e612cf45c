//! The talk between the agent and the user, as the log holds it.

use serde_json::Value;
use soundstage_api::wire::{Caller, Line, Role};

use super::World;
use crate::{Entry, Json, Target};

impl World {
    /// All that was said, and the calls of those for whom `with_calls` is true.
    pub fn transcript(&self, with_calls: impl Fn(Caller) -> bool) -> Vec<Line> {
        let line = |entry: &Entry| {
            let tool = self.apps().tool(entry.target);
            let words = || {
                let mut args = entry.full_args(self.apps());
                let words = tool.text_parameter().and_then(|name| args.remove(name));
                words.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned()
            };
            Some(match tool.role.filter(|_| entry.outcome.is_ok()) {
                Some(Role::EndsTurn) => Line::Agent(words()),
                Some(Role::OpensTurn) => Line::User(words()),
                Some(Role::Aside) => Line::Aside(words()),
                Some(Role::EndsConversation) => Line::End(words()),
                _ if !with_calls(entry.caller) => return None,
                _ => Line::Call {
                    by: entry.caller,
                    tool: self.apps().full_name(entry.target),
                    args: serde_json::from_str(entry.args.text()).unwrap_or_default(),
                    result: entry.outcome.as_ref().map(as_text).map_err(String::clone),
                },
            })
        };
        let sides = self.log.iter().filter(|it| matches!(it.caller, Caller::Agent | Caller::User));
        sides.filter_map(|entry| line(entry)).collect()
    }

    /// Whether there is a user, and the last word is the agent's or the first is theirs.
    pub fn is_users_turn(&self) -> bool {
        let last_speaker = || {
            let spoken = self.log.iter().rev().filter(|entry| entry.outcome.is_ok());
            let mut roles = spoken.filter_map(|entry| self.apps().tool(entry.target).role);
            roles.find(|role| matches!(role, Role::EndsTurn | Role::OpensTurn))
        };
        self.plan().user().is_some()
            && !self.is_conversation_over
            && last_speaker().map_or(self.plan().tasks.is_empty(), |role| role == Role::EndsTurn)
    }

    /// As its user, unless it has none or is over.
    pub fn end_conversation(&mut self, last_words: &str) {
        if self.plan().user().is_some() && !self.is_conversation_over && !self.is_over() {
            let call = self.apps().saying(Caller::User, Role::EndsConversation, last_words);
            call.map(|(target, args)| self.perform(Caller::User, None, target, args));
        }
    }

    /// Whether one side of a conversation is trying a tool that it does not have.
    pub fn is_out_of_reach(&self, caller: Caller, target: Target) -> bool {
        self.plan().conversation.is_some()
            && matches!(caller, Caller::Agent | Caller::User)
            && !self.apps().tool(target).is_for(caller)
    }
}

fn as_text(result: &Json) -> String {
    serde_json::from_str(result.text()).unwrap_or_else(|_| result.text().into())
}
