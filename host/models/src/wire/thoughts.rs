//! Thinking that a server leaves in the text of a reply. It is no part of what the model says.

use soundstage_api::model::{Conversation, Message, Reply};

const TAGS: [(&str, &str); 9] = [
    ("<think>", "</think>"),
    ("<THINK>", "</THINK>"),
    ("<reasoning>", "</reasoning>"),
    ("<|channel|>analysis<|message|>", "<|channel|>final<|message|>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];

/// A model may repeat one without end.
const MOST_TAGS: usize = 100;

/// The raw form keeps them, for the trace and for servers that want them back.
pub fn remove(reply: &mut Reply, conversation: &Conversation) {
    // Where the chat template opens each thought, a reply that is cut before the close is all thought.
    let is_opened_by_template = conversation.messages.iter().any(|message| {
        matches!(message, Message::Assistant(earlier) if earlier.raw["content"].as_str().is_some_and(only_closes))
    });
    reply.text = match reply.cut_short && is_opened_by_template && !only_closes(&reply.text) {
        true => String::new(),
        false => without_thoughts(&reply.text),
    };
}

/// What a text says besides its thinking. A tag within quotes is only a word.
pub fn without_thoughts(text: &str) -> String {
    let tags = TAGS.iter().filter(|_| !text.is_empty());
    tags.fold(text.into(), |text, (open, close)| without_tagged(&text, open, close))
}

fn without_tagged(text: &str, open: &str, close: &str) -> String {
    let after_unopened =
        unopened_close(text, open, close).map(|at| text[at + close.len()..].trim_start());
    let (mut said, mut rest) = (String::new(), after_unopened.unwrap_or(text));
    while let Some((before, thought)) = rest.split_once(open) {
        said += before;
        let begins_line =
            said.trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n');
        match closing(thought, close).or_else(|| thought.rfind(close)) {
            Some(at) if !is_quoted(&said) => rest = thought[at + close.len()..].trim_start(),
            None if begins_line => rest = "",
            _ => (said, rest) = (said + open, thought),
        }
    }
    let said = said + rest;
    if said.len() < text.len() { said.trim().into() } else { said }
}

fn only_closes(text: &str) -> bool {
    TAGS.iter().any(|(open, close)| unopened_close(text, open, close).is_some())
}

fn unopened_close(text: &str, open: &str, close: &str) -> Option<usize> {
    closing(text, close).filter(|at| !text[..*at].contains(open))
}

/// The first that is not just spoken of.
fn closing(text: &str, close: &str) -> Option<usize> {
    let is_tag =
        |at: &usize| text[at + close.len()..].starts_with('\n') || !is_quoted(&text[..*at]);
    text.match_indices(close).map(|(at, _)| at).take(MOST_TAGS).find(is_tag)
}

/// Whether the text ends within a string or a span of code that began on its last line.
fn is_quoted(text: &str) -> bool {
    const LONGEST_LINE: usize = 10_000;
    let line: Vec<u8> =
        text.bytes().rev().take(LONGEST_LINE).take_while(|byte| *byte != b'\n').collect();
    let is_open = |mark: u8| {
        let marks =
            (0..line.len()).filter(|at| line[*at] == mark && line.get(at + 1) != Some(&b'\\'));
        marks.count() % 2 == 1
    };
    is_open(b'"') || is_open(b'`')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinking_goes_and_words_about_it_stay() {
        let quoted = r#"{"content": "Write <think> and \"then\" </think> here"}"#;
        for (text, said) in [
            ("<think>41?</think>\n\n42", "42"),
            ("41?\n</think>\n42", "42"),
            ("a 5\" nail?</think>\n42", "42"),
            ("41?</think>42", "42"),
            ("<think>41</think><think>43</think> 42 <thinking>or?</thinking>", "42"),
            ("[THINK]41[/THINK]42", "42"),
            (" <think>so it is 4", ""),
            ("Well.\n<think>so it is 4", "Well."),
            ("<think>End with `</think>`. 41?</think>42", "42"),
            ("<|channel|>analysis<|message|>41?<|end|><|channel|>final<|message|>42", "42"),
            ("Use the <think> tag. ", "Use the <think> tag. "),
            ("Close it with `</think>`.", "Close it with `</think>`."),
            (quoted, quoted),
        ] {
            assert_eq!(without_thoughts(text), said, "{text}");
        }
    }
}
