//! What a trace keeps of a judge model's work.

use serde::{Deserialize, Serialize};
use soundstage_episode::judge::{Question, Ruling};

use crate::judge::marker::{self, Vote};

const LONGEST_GROUNDS: usize = 240;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// [`Question::key`] of the question.
    pub key: String,
    pub question: Question,
    pub model: String,
    pub accepted: bool,
    /// All that the model wrote, in order, replies without a clear verdict included.
    pub replies: Vec<String>,
}

impl Answer {
    /// The decision, with the grounds of a rejection.
    pub fn ruling(&self) -> Ruling {
        if self.accepted {
            return Ruling::Accept;
        }
        let rejection = format!("the judge model `{}` rejected it", self.model);
        let grounds = (self.replies.iter())
            .filter(|reply| marker::vote(reply) == Some(Vote::Reject))
            .map(|reply| closing_words(&marker::reasoning(reply)))
            .find(|grounds| !grounds.is_empty());
        Ruling::Reject(match grounds {
            Some(grounds) => format!("{rejection}: {grounds}"),
            None => rejection,
        })
    }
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
