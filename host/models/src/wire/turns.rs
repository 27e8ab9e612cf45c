//! A conversation as the turns that servers expect: no empty ones, and results before all else.

use serde_json::Value;
use soundstage_api::model::{Image, Message, Reply};

pub enum Turn<'a> {
    Assistant(&'a Reply),
    User(UserTurn<'a>),
}

/// All that comes between two replies.
#[derive(Default)]
pub struct UserTurn<'a> {
    pub results: Vec<ToolResult<'a>>,
    pub parts: Vec<Part<'a>>,
}

pub struct ToolResult<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub is_error: bool,
}

pub enum Part<'a> {
    Text(&'a str),
    Image(&'a Image),
}

pub fn turns(messages: &[Message]) -> Vec<Turn<'_>> {
    let (mut turns, mut user) = (Vec::new(), UserTurn::default());
    for message in messages {
        match message {
            Message::User(text) if !is_blank(text) => user.parts.push(Part::Text(text)),
            Message::Image(image) => user.parts.push(Part::Image(image)),
            Message::ToolResult { id, text, is_error } => {
                user.results.push(ToolResult { id, text, is_error: *is_error });
            }
            Message::Assistant(reply) if !is_blank(&reply.text) || !reply.calls.is_empty() => {
                turns.extend(std::mem::take(&mut user).unless_empty());
                turns.push(Turn::Assistant(reply));
            }
            _ => {}
        }
    }
    turns.extend(user.unless_empty());
    turns
}

pub fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

impl<'a> UserTurn<'a> {
    fn unless_empty(self) -> Option<Turn<'a>> {
        (!self.results.is_empty() || !self.parts.is_empty()).then_some(Turn::User(self))
    }

    /// The parts as one string, which every chat template takes, or with an image as a list of blocks.
    pub fn content(&self, block: impl Fn(&Part) -> Value) -> Option<Value> {
        let texts = self.parts.iter().map(|part| match part {
            Part::Text(text) => Some(*text),
            Part::Image(_) => None,
        });
        (!self.parts.is_empty()).then(|| match texts.collect::<Option<Vec<_>>>() {
            Some(texts) => texts.join("\n\n").into(),
            None => self.parts.iter().map(block).collect(),
        })
    }
}
