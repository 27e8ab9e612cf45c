//! All that a model is shown of an episode. The agents here and the Python package both write it with
//! this, so that a model is trained on what it is later scored on.

use soundstage_api::model::{Conversation, Message, Reply, ToolSpec};
use soundstage_api::prelude::*;
use soundstage_api::wire::Notification;

use crate::native::Native;
use crate::protocol::{Protocol, response};
use crate::{Config, prompt, results};

/// What a call gets that follows an answer in the same reply.
pub const NOT_RUN: &str = "this call was not run, because your answer to the user ended the turn";

/// What an episode begins with.
pub struct Opening<'a> {
    /// Unix seconds in the world.
    pub time: f64,
    pub tools: &'a [ToolSpec],
    /// The user's own, in place of our guidance.
    pub system_prompt: Option<&'a str>,
    /// The scenario's.
    pub instructions: Option<&'a str>,
}

pub struct Dialogue {
    pub conversation: Conversation,
    config: Config,
    has_instructions: bool,
}

impl Dialogue {
    /// That of the agent `default`, unconfigured.
    pub fn new(opening: &Opening) -> Self {
        Self::open::<Native>(opening, Config::default())
    }

    pub(crate) fn open<P: Protocol>(opening: &Opening, config: Config) -> Self {
        let conversation = P::open(prompt::guidance(opening), opening.tools);
        Self { conversation, config, has_instructions: opening.instructions.is_some() }
    }

    pub fn add_notifications(&mut self, news: &[Notification]) {
        let texts = news.iter().map(|news| prompt::notification(news, self.has_instructions));
        self.conversation.messages.extend(texts.map(Message::User));
    }

    /// Leaves out an empty one, which providers would refuse.
    pub fn add_reply(&mut self, reply: Reply) {
        if !is_empty(&reply) {
            self.conversation.messages.push(Message::Assistant(reply));
        }
    }

    /// What came of each call of the last reply, by its id if it has one.
    pub fn add_results(&mut self, all: impl IntoIterator<Item = (Option<String>, Result<Value>)>) {
        // Pictures wait, as no other message may come between the results of one step.
        let (messages, mut images) = (&mut self.conversation.messages, Vec::new());
        for (id, outcome) in all {
            let limit = self.config.max_result_chars;
            let shown = outcome.map(|result| results::render(result, limit, &mut images));
            messages.push(response(id, shown));
        }
        messages.extend(images.into_iter().map(Message::Image));
        results::forget_old_images(messages, self.config.max_images);
    }

    pub fn add_undelivered(&mut self, why: &str) {
        self.add_complaint(&format!("your answer did not reach the user: {why}"));
    }

    pub(crate) fn add_complaint(&mut self, fault: &str) {
        self.conversation.messages.push(Message::User(format!("Error: {fault}")));
    }
}

pub(crate) fn is_empty(reply: &Reply) -> bool {
    reply.calls.is_empty() && reply.text.trim().is_empty()
}
