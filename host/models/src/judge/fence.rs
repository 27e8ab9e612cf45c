//! Marks text as data, in a way that the text cannot undo.

use soundstage_episode::judge::Question;

use crate::judge::marker;

pub struct Fence {
    /// Part of the question's digest. To close its own fence, a text would have to hold its own hash.
    code: String,
}

impl Fence {
    pub fn of(question: &Question) -> Fence {
        Fence { code: question.key().chars().take(16).collect() }
    }

    pub fn opening(&self) -> String {
        format!("<<<DATA {}>>>", self.code)
    }

    pub fn closing(&self) -> String {
        format!("<<<END {}>>>", self.code)
    }

    pub fn around(&self, title: &str, text: &str) -> String {
        format!("{title}:\n{}\n{}\n{}", self.opening(), marker::defuse(text), self.closing())
    }
}
