//! Finds a server that drops part of a prompt and answers all the same, as Ollama does.
//!
//! A low count of input tokens is only a suspicion, since some servers leave cached tokens out. The proof
//! is a longer prompt that no cache has seen, and that is not counted as longer.

use std::hash::{BuildHasher, RandomState};

use soundstage_api::model::{Conversation, Message, Reply};

/// No server is run with a smaller context, and half of one is left after a cut.
const LEAST_CUT: u64 = 1000;
/// A context from this size on is as long as we advise, so filling it is the agent's doing.
pub const AMPLE_CONTEXT: u64 = 60_000;
/// So many more bytes in a conversation must show in its count.
const CLEAR_GROWTH: u64 = 2000;
const PADDING_WORDS: u64 = 400;

pub struct SuspectedCut {
    /// How many tokens the prompt seems to have.
    pub seeming: u64,
    pub sign: Sign,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The count is a few tokens from a usual context's size, or from half of it.
    UsualSize,
    /// It is a round number, which may as well be made up.
    RoundSize,
    /// It is too low for the conversation, or for how that has grown.
    Low,
}

/// Where a server is `known_to_cut`, a low count need not look like the size of a context.
pub fn suspect(
    conversation: &Conversation,
    counted: u64,
    known_to_cut: bool,
) -> Option<SuspectedCut> {
    if counted < LEAST_CUT || counts_otherwise(conversation, counted) {
        return None;
    }
    let is_near = |step: u64| counted.saturating_add(8) % step <= 16;
    // Prose and JSON come to three or four bytes a token.
    let short_of = |bytes_in_two_tokens: u64, sign| {
        let seeming = 2 * text_bytes(conversation) / bytes_in_two_tokens;
        (counted < seeming).then_some(SuspectedCut { seeming, sign })
    };
    let by_size = match () {
        () if is_near(1024) => short_of(7, Sign::UsualSize),
        () if is_near(1000) && counted > 3500 => short_of(7, Sign::RoundSize),
        () if known_to_cut => short_of(10, Sign::Low),
        () => None,
    };
    by_size.or_else(|| {
        Some(SuspectedCut { seeming: stalled(conversation, counted)?, sign: Sign::Low })
    })
}

/// Whether its first count was already far too low, and yet was not its ceiling. Then it counts
/// something else than the whole prompt.
fn counts_otherwise(conversation: &Conversation, counted: u64) -> bool {
    let mut messages = conversation.messages.iter().enumerate();
    let first = messages.find_map(|(at, message)| match message {
        Message::Assistant(reply) => Some((at, reply.usage?.input_tokens)),
        _ => None,
    });
    first.is_some_and(|(at, first)| {
        let later: u64 = conversation.messages[at..].iter().map(message_bytes).sum();
        first < (text_bytes(conversation) - later) / 6 && first.abs_diff(counted) > 8
    })
}

/// What the count should be, if it has not followed the conversation: whole messages are being dropped.
fn stalled(conversation: &Conversation, counted: u64) -> Option<u64> {
    let (mut grown, mut seeming, mut has_varied) = (0, None, false);
    for message in conversation.messages.iter().rev() {
        grown += message_bytes(message);
        let Message::Assistant(Reply { usage: Some(usage), .. }) = message else { continue };
        let before = usage.input_tokens;
        has_varied |= before != counted;
        let has_fallen = counted < before && counted >= before / 4;
        let is_level = grown >= CLEAR_GROWTH && counted.abs_diff(before) < grown / 20;
        if seeming.is_none() && (has_fallen || is_level) {
            seeming = Some(before.saturating_add(grown / 4));
        }
    }
    seeming.filter(|_| has_varied)
}

/// A prompt that any server which counts at all counts as short.
pub fn tiny() -> Conversation {
    Conversation::new("", [Message::User("Say OK.".into())])
}

pub fn is_tiny(counted: u64) -> bool {
    counted < LEAST_CUT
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

fn text_bytes(Conversation { system, messages, tools, .. }: &Conversation) -> u64 {
    let tools = tools
        .iter()
        .map(|it| it.name.len() + it.description.len() + it.parameters.to_string().len());
    (system.len() + tools.sum::<usize>()) as u64 + messages.iter().map(message_bytes).sum::<u64>()
}

fn message_bytes(message: &Message) -> u64 {
    let bytes = match message {
        Message::User(text) | Message::ToolResult { text, .. } => text.len(),
        Message::Assistant(reply) => {
            let calls = reply.calls.iter().map(|call| call.name.len() + call.arguments.len());
            reply.text.len() + calls.sum::<usize>()
        }
        _ => 0,
    };
    bytes as u64
}
