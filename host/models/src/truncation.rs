//! Finds a server that drops part of a prompt and answers all the same, as Ollama does.
//!
//! A low count of input tokens is only a suspicion, since some servers leave cached tokens out. The proof
//! is a longer prompt that no cache has seen, and that is not counted as longer.

use std::hash::{BuildHasher, RandomState};

use soundstage_api::model::{Conversation, Message};

/// No server is run with a smaller context, and half of one is left after a cut.
const LEAST_CUT: u64 = 1000;
/// Prose and JSON come to three or four.
const MOST_BYTES_A_TOKEN: usize = 5;
const PADDING_WORDS: u64 = 400;

/// How many tokens the prompt seems to have, if the server has `counted` suspiciously few.
/// Where a server is `known_to_cut`, the count need not look like the size of a context.
pub fn suspect(conversation: &Conversation, counted: u64, known_to_cut: bool) -> Option<u64> {
    // A cut leaves a few tokens more or less than a context, or than half of one.
    let is_at_a_limit = counted.saturating_add(8) % 1024 <= 16 || counted % 100 == 99;
    let estimate = || (text_bytes(conversation) / MOST_BYTES_A_TOKEN) as u64;
    let before = conversation.messages.iter().rev().find_map(|message| match message {
        Message::Assistant(reply) => Some(reply.usage?.input_tokens),
        _ => None,
    });
    // Whole messages were dropped, if a conversation has grown and its count has not.
    let shrunk = before.filter(|before| counted < *before && counted >= before / 4);
    let short =
        (known_to_cut || is_at_a_limit).then(estimate).filter(|estimate| counted < *estimate);
    shrunk.max(short).filter(|_| counted >= LEAST_CUT)
}

/// The same conversation with a new first word, and more words in its oldest message.
pub fn padded(conversation: &Conversation) -> Conversation {
    let mut padded = conversation.clone();
    padded.system.insert_str(0, &format!("{}\n", RandomState::new().hash_one(()) % 1_000_000));
    let words = (0..PADDING_WORDS).map(|number| format!("{number} "));
    padded.messages.insert(0, Message::User(words.collect()));
    padded
}

/// From the counts of a conversation and of its [`padded`] form.
pub fn is_cut(counted: u64, with_padding: u64) -> bool {
    with_padding < counted.saturating_add(PADDING_WORDS / 4)
}

fn text_bytes(Conversation { system, messages, tools, .. }: &Conversation) -> usize {
    let tools = tools
        .iter()
        .map(|it| it.name.len() + it.description.len() + it.parameters.to_string().len());
    let messages = messages.iter().map(|message| match message {
        Message::User(text) | Message::ToolResult { text, .. } => text.len(),
        Message::Assistant(reply) => {
            reply.text.len() + reply.calls.iter().map(|call| call.arguments.len()).sum::<usize>()
        }
        _ => 0,
    });
    system.len() + tools.chain(messages).sum::<usize>()
}
