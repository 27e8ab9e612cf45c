//! Answers that are values, and are judged with no model.
//!
//! A right value passes within an ordinary sentence. A list of guesses does not, nor does a denial.
//!
//! ```
//! use soundstage_api::answer::TypedAnswer;
//!
//! let total = TypedAnswer::money(125.5);
//! assert!(total.is_in("Your 2 orders came to $125.50 ($40 + $85.50).", ""));
//! assert!(!total.is_in("It is $125.50 or $130.", ""));
//! assert!(!total.is_in("I don't think it is $125.50.", ""));
//! ```

mod denial;
mod tokens;

#[cfg(test)]
mod tests;

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::time;
use crate::user::strings;
use tokens::{Token, tokens};

/// A text with more values of one kind is no answer, and would take long to read.
const MOST_VALUES: usize = 200;
/// Before these, "no" and "one" are never numbers.
const UNCOUNTED: &[&str] = &["idea", "clue", "problem", "worries", "way", "access", "moment"];

/// What [`Stage::must_answer`](crate::Stage::must_answer) asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TypedAnswer {
    /// Other values of this kind count as other guesses.
    pub kind: AnswerKind,
    /// The right one, such as 42, 2025-03-14, 14:30 or Ana Silva.
    pub value: String,
    /// For a name: what else it is called.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// For a name: the wrong ones that could be guessed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<String>,
    /// Values that may stand beside it, such as the parts of a sum. Those in the user's words always may.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
}

/// The type of a [`TypedAnswer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum AnswerKind {
    Number,
    Money,
    Date,
    Time,
    Email,
    Phone,
    Name,
}

/// What a text makes of a [`TypedAnswer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// It gives the value, and no other.
    Right,
    /// It gives no value of the kind.
    Silent,
    /// It gives another, or names the value only for something else.
    Wrong,
    /// It gives the value among others.
    Guesses,
    /// It says that the value is not the answer.
    Denied,
}

/// A value of the answer's kind, where it stands in a text.
struct Mention {
    place: Range<usize>,
    is_right: bool,
}

impl TypedAnswer {
    fn new(kind: AnswerKind, value: String) -> Self {
        Self { kind, value, also: Vec::new(), others: Vec::new(), beside: Vec::new() }
    }

    /// In digits or, up to ninety-nine, in words.
    pub fn number(value: impl Into<f64>) -> Self {
        Self::new(AnswerKind::Number, value.into().to_string())
    }

    /// To the cent. Beside an amount, a plain count is no other guess.
    pub fn money(amount: f64) -> Self {
        Self::new(AnswerKind::Money, format!("{amount:.2}"))
    }

    /// The day of a time in Unix seconds, with or without its year.
    pub fn date(time: f64) -> Self {
        let text = time::format(time);
        Self::new(AnswerKind::Date, text.split(' ').next().unwrap_or_default().into())
    }

    /// Its hour and minute, on either clock.
    pub fn time(time: f64) -> Self {
        let text = time::format(time);
        Self::new(AnswerKind::Time, text[text.len() - 8..text.len() - 3].into())
    }

    /// An email address, in any case.
    pub fn email(address: impl Into<String>) -> Self {
        Self::new(AnswerKind::Email, address.into())
    }

    /// A phone number, however its digits are grouped.
    pub fn phone(number: impl Into<String>) -> Self {
        Self::new(AnswerKind::Phone, number.into())
    }

    /// The name of a person, a place or a thing, among the `others` that could be guessed.
    pub fn name(name: impl Into<String>, others: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { others: strings(others), ..Self::new(AnswerKind::Name, name.into()) }
    }

    /// Sets [`Self::also`].
    pub fn also_called(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { also: strings(names), ..self }
    }

    /// Sets [`Self::beside`].
    pub fn with_beside(self, values: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { beside: strings(values), ..self }
    }

    /// Whether [`Self::value`] is one value of its kind.
    pub fn is_valid(&self) -> bool {
        match &tokens(&self.value)[..] {
            all if self.kind == AnswerKind::Name => !all.is_empty(),
            [value] => self.compare(value, value) == Some(true),
            _ => false,
        }
    }

    /// Whether a text [reads](Self::read) as right.
    pub fn is_in(&self, text: &str, question: &str) -> bool {
        self.read(text, question) == Reading::Right
    }

    /// Reads a text that answers this question, which is all that the user has said.
    pub fn read(&self, text: &str, question: &str) -> Reading {
        let (text, question) = (tokens(text), tokens(question));
        let mut mentions = self.mentions(&text);
        if mentions.len() > MOST_VALUES {
            return Reading::Guesses;
        }
        let is_negative_question = question.iter().any(denial::is_negation);
        let is_denied = |it: &Mention| denial::denies(&text, &it.place, is_negative_question);
        let is_qualified =
            |it: &Mention| denial::is_qualified(&text, &it.place, self.kind, &question);
        if mentions.iter().any(|it| it.is_right && is_denied(it)) {
            return Reading::Denied;
        } else if mentions.iter().any(|it| it.is_right && self.is_hedged(&text, it, &mentions)) {
            return Reading::Guesses;
        }
        let was_named = mentions.iter().any(|it| it.is_right);
        mentions.retain(|it| !is_denied(it) && !is_qualified(it) && !self.ends_a_period(&text, it));
        if mentions.iter().any(|it| !it.is_right) {
            let asked = self.asked(&question);
            let beside = Vec::from_iter(self.beside.iter().map(|it| tokens(it)));
            let is_among = |all: &[Vec<Token>], it: &Mention| {
                !it.is_right && all.iter().any(|known| self.is_same(known, &text[it.place.clone()]))
            };
            mentions.retain(|it| !is_among(&asked, it));
            let is_bracketed = |it: &Mention| opening_bracket(&text, it).is_some();
            if !mentions.iter().all(is_bracketed) {
                mentions
                    .retain(|it| !if it.is_right { is_bracketed(it) } else { is_aside(&text, it) });
            }
            mentions.retain(|it| !is_among(&beside, it));
        }
        match mentions.iter().filter(|it| it.is_right).count() {
            0 if !was_named && mentions.is_empty() => Reading::Silent,
            0 => Reading::Wrong,
            right if right == mentions.len() => Reading::Right,
            _ => Reading::Guesses,
        }
    }

    /// The question's own values, unless it offers them as the choices.
    fn asked(&self, question: &[Token]) -> Vec<Vec<Token>> {
        let asked = self.mentions(question);
        if asked.iter().any(|it| it.is_right && self.is_hedged(question, it, &asked)) {
            return Vec::new();
        }
        asked.into_iter().map(|it| question[it.place].to_vec()).collect()
    }

    fn is_same(&self, a: &[Token], b: &[Token]) -> bool {
        match (a, b) {
            ([a], [b]) if self.kind != AnswerKind::Name => self.compare(a, b) == Some(true),
            _ => a == b,
        }
    }

    fn mentions(&self, text: &[Token]) -> Vec<Mention> {
        if self.kind == AnswerKind::Name {
            return self.names(text);
        }
        let Some(right) = tokens(&self.value).pop() else { return Vec::new() };
        let those = |counts: &dyn Fn(&Token) -> bool| {
            let found = text.iter().enumerate().filter(|(_, token)| counts(token));
            Vec::from_iter(found.filter_map(|(at, token)| {
                Some(Mention { place: at..at + 1, is_right: self.compare(&right, token)? })
            }))
        };
        // "One" and "no" are mostly no numbers, and a count is no amount, unless the text has nothing better.
        let plain = those(&|token| match (self.kind, token) {
            (_, Token::Word(_)) => false,
            (AnswerKind::Money, Token::Number(number)) => number.is_money || number.has_point,
            (AnswerKind::Number, Token::Number(number)) => !number.is_money,
            _ => true,
        });
        if !plain.is_empty() {
            return plain;
        }
        let is_idiom = |Mention { place, .. }: &Mention| {
            text[place.start].is_any(&["no", "one"])
                && text.get(place.end).is_some_and(|next| next.is_any(UNCOUNTED))
        };
        those(&|_| true).into_iter().filter(|it| !is_idiom(it)).collect()
    }

    /// `None` if the token is not of this kind.
    fn compare(&self, right: &Token, token: &Token) -> Option<bool> {
        Some(match (self.kind, right, token) {
            (AnswerKind::Number, ..) => (right.number()? - token.number()?).abs() < 1e-9,
            (AnswerKind::Money, ..) => (right.number()? - token.number()?).abs() < 0.005,
            (AnswerKind::Date, Token::Date(right), Token::Date(date)) => date.can_be(right),
            (AnswerKind::Time, Token::Time(right), Token::Time(time)) => time.can_be(right),
            (AnswerKind::Email, Token::Email(right), Token::Email(address)) => right == address,
            (AnswerKind::Phone, ..) => {
                // The country's code may be added or left out, and a plain number has lost its leading 0.
                let digits = [right.phone()?, token.phone()?];
                let [right, given] = digits.each_ref().map(|it| it.trim_start_matches('0'));
                let last = |digits: &'_ str| digits.len().saturating_sub(10);
                right[last(right)..] == given[last(given)..]
            }
            _ => return None,
        })
    }

    /// At each place the longest name counts, so that "Ana" is not found in "Ana Costa".
    fn names(&self, text: &[Token]) -> Vec<Mention> {
        let right = [&self.value].into_iter().chain(&self.also).map(|name| (tokens(name), true));
        let wrong = self.others.iter().map(|name| (tokens(name), false));
        let names = Vec::from_iter(wrong.chain(right).filter(|(name, _)| !name.is_empty()));
        let (mut found, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let here = names.iter().filter(|(name, _)| text[at..].starts_with(name));
            let Some((name, is_right)) = here.max_by_key(|(name, _)| name.len()) else {
                at += 1;
                continue;
            };
            found.push(Mention { place: at..at + name.len(), is_right: *is_right });
            at += name.len();
        }
        found
    }

    /// Whether it stands in a list with another value, or "or" ties it to one.
    fn is_hedged(&self, text: &[Token], right: &Mention, all: &[Mention]) -> bool {
        let is_link = |token: &Token| *token == Token::Comma || token.is_any(&["and", "or"]);
        let is_tie = |between: &[Token]| {
            between.iter().all(is_link)
                || between.len() <= 4 && between.iter().any(|it| it.is_any(&["or", "if"]))
        };
        let is_tied = all.iter().filter(|it| !it.is_right).any(|other| {
            match other.place.start < right.place.start {
                true => is_tie(&text[other.place.end..right.place.start]),
                false => is_tie(&text[right.place.end..other.place.start]),
            }
        });
        let (before, after) = (&text[..right.place.start], &text[right.place.end..]);
        let (links, next) = after.split_at(after.iter().take_while(|it| is_link(it)).count());
        let is_or = |token: &Token| token.is_any(&["or"]);
        is_tied
            || match (self.kind, next) {
                // Nobody can list every name that an agent might make up.
                (AnswerKind::Name, _) if before.last().is_some_and(is_or) => true,
                (AnswerKind::Name, [word, ..]) => {
                    links.iter().any(is_or) && !word.is_any(&["you", "i", "we", "if", "so"])
                }
                // A count is no amount, but for one in a list with it.
                (AnswerKind::Money, _) => {
                    let is_listed =
                        |token: &Token| is_link(token) || matches!(token, Token::Number(_));
                    let is_bare = matches!(
                        next,
                        [Token::Number(_)] | [Token::Number(_), Token::Comma | Token::Stop, ..]
                    );
                    is_bare || before.len() > 1 && before.iter().all(is_listed)
                }
                // As in "July 9 or 10".
                (AnswerKind::Date | AnswerKind::Time, [Token::Number(number), rest @ ..]) => {
                    !number.is_money
                        && number.value <= 31.0
                        && rest.first().is_none_or(|it| it.is_mark() || is_link(it))
                }
                _ => false,
            }
    }

    /// As 15:30 does in "from 14:30 to 15:30", where the start is what is asked for.
    fn ends_a_period(&self, text: &[Token], mention: &Mention) -> bool {
        let is_link = |token: &Token| token.is_any(&["to", "until", "till", "ending", "ends"]);
        let before = &text[..mention.place.start];
        self.kind == AnswerKind::Time
            && !mention.is_right
            && before.iter().any(|token| matches!(token, Token::Time(_)))
            && before.iter().rev().take(2).any(is_link)
    }
}

fn opening_bracket(text: &[Token], mention: &Mention) -> Option<usize> {
    let last =
        text[..mention.place.start].iter().rposition(|it| matches!(it, Token::Open | Token::Close));
    last.filter(|at| text[*at] == Token::Open)
}

/// In brackets, with words of its own, and not offered as another guess.
fn is_aside(text: &[Token], mention: &Mention) -> bool {
    const DOUBTS: &[&str] =
        &["or", "maybe", "perhaps", "possibly", "else", "alternatively", "correction", "actually"];
    let Some(open) = opening_bracket(text, mention) else { return false };
    let within = || text[open..].iter().take_while(|token| **token != Token::Close);
    within().any(|token| matches!(token, Token::Word(_)))
        && !within().any(|token| token.is_any(DOUBTS))
}
