//! A judge model's answer as a ruling.

use soundstage_episode::judge::{Answer, Ruling};

use crate::judge::marker::{self, Vote};

const LONGEST_GROUNDS: usize = 240;

/// The decision, with the grounds of a rejection.
pub fn ruling(answer: &Answer) -> Ruling {
    if answer.accepted {
        return Ruling::Accept;
    }
    let rejection = format!("the judge model `{}` rejected it", answer.model);
    let grounds = (answer.replies.iter())
        .filter(|reply| marker::vote(reply) == Some(Vote::Reject))
        .map(|reply| closing_words(&marker::reasoning(reply)))
        .find(|grounds| !grounds.is_empty());
    Ruling::Reject(match grounds {
        Some(grounds) => format!("{rejection}: {grounds}"),
        None => rejection,
    })
}

/// The end of a text, where its conclusion is, as one short line.
pub fn closing_words(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    // Asterisks alone are what is left of a marker in bold.
    let words: Vec<_> = words.filter(|word| !word.trim_matches('*').is_empty()).collect();
    let line = words.join(" ");
    match line.char_indices().rev().nth(LONGEST_GROUNDS) {
        Some((cut, _)) => {
            let end = &line[cut..];
            format!("…{}", end.split_once(' ').map_or(end, |(_, whole_words)| whole_words))
        }
        None => line,
    }
}
