//! Whether an English sentence denies a value that it names, or names it for something else.

use std::ops::Range;

use super::AnswerKind;
use super::tokens::Token;

const NEGATIONS: &[&str] = &["not", "no", "never", "neither", "nor", "unable", "nobody", "doubt"];
/// With "of" or "than" directly before a value, these deny it too.
const EXCLUSIONS: &[&str] = &["instead", "rather", "other"];
/// A negation of one of these reaches to the end of its clause: "I don't think it is 4".
const BELIEFS: &[&str] = &[
    "think", "believe", "sure", "say", "know", "tell", "true", "case", "certain", "confirm",
    "verify",
];
/// Any other reaches no further than one of these: "the one that you have not read is 4".
const BARRIERS: &[&str] = &[
    "is", "are", "was", "were", "and", "so", "because", "since", "after", "before", "until",
    "within", "beyond", "past", "only", "just", "over", "than",
];
const COPULAS: &[&str] = &["is", "are", "was", "were", "would", "can", "could", "be"];
const WRONG: &[&str] = &["wrong", "incorrect", "false"];
const RIGHT: &[&str] = &["it", "right", "correct", "the", "your", "true"];

const LONGEST_CLAUSE: usize = 40;

pub fn is_negation(token: &Token) -> bool {
    token.is_any(NEGATIONS)
}

/// Where the question is itself negative ("Who has not paid?"), so is a right answer, and only a negation
/// that touches the value denies it.
pub fn denies(text: &[Token], place: &Range<usize>, is_negative_question: bool) -> bool {
    let in_clause = |token: &&Token| !token.is_mark() && !token.is_any(&["but"]);
    let before =
        Vec::from_iter(text[..place.start].iter().rev().take(LONGEST_CLAUSE).take_while(in_clause));
    let after = Vec::from_iter(text[place.end..].iter().take_while(in_clause));
    is_denied_from_before(&before, is_negative_question)
        || is_denied_from_after(&after, is_negative_question)
}

/// `before` has the nearest word first.
fn is_denied_from_before(before: &[&Token], is_negative_question: bool) -> bool {
    let reaches = |distance: usize| {
        let between = &before[..distance];
        let has = |words| between.iter().any(|token| token.is_any(words));
        let is_near = between.iter().all(|it| it.is_any(&["be", "at", "on", "in", "the", "a"]));
        is_near
            || has(BELIEFS)
            || before[distance].is_any(&["doubt"])
            || !is_negative_question && !has(BARRIERS)
    };
    let is_excluded = match before {
        [last, ..] if last.is_any(&["except"]) => true,
        [last, word, ..] => last.is_any(&["of", "than"]) && word.is_any(EXCLUSIONS),
        _ => false,
    };
    is_excluded || (0..before.len()).any(|at| is_negation(before[at]) && reaches(at))
}

fn is_denied_from_after(after: &[&Token], is_negative_question: bool) -> bool {
    let copulas = after.iter().take_while(|token| token.is_any(COPULAS)).count();
    match &after[copulas..] {
        _ if copulas == 0 => false,
        [word, ..] if word.is_any(WRONG) => true,
        [not] => is_negation(not) && !is_negative_question,
        [not, word, ..] => is_negation(not) && (word.is_any(RIGHT) || word.is_any(&["be"])),
        [] => false,
    }
}

/// Shortly before a value, these make it another thing than the answer: what it once was, or a bound.
fn qualifiers(kind: AnswerKind) -> &'static [&'static str] {
    match kind {
        AnswerKind::Number | AnswerKind::Money => {
            &["more", "less", "fewer", "least", "most", "between", "excluding"]
        }
        AnswerKind::Date => &["after", "between", "sent", "dated", "issued", "received"],
        AnswerKind::Time => &["after", "before", "between", "until", "ends", "ending"],
        _ => &[],
    }
}

/// A word that the question has too qualifies nothing: "When was it sent?"
pub fn is_qualified(
    text: &[Token],
    place: &Range<usize>,
    kind: AnswerKind,
    question: &[Token],
) -> bool {
    let before = &text[place.start.saturating_sub(2)..place.start];
    let before = before.rsplit(Token::is_mark).next().unwrap_or_default();
    let qualifies = |word: &Token| {
        word.is_any(qualifiers(kind))
            || word.is_any(&["previously", "formerly", "versus", "vs", "compared"])
    };
    match (before, &text[..place.start]) {
        ([change, from], _) if from.is_any(&["from"]) => {
            change.is_any(&["changed", "up", "down", "moved"])
        }
        (_, [.., versus, Token::Stop]) => versus.is_any(&["vs"]),
        // "The most is 4" names no bound.
        ([_, copula], _) if copula.is_any(COPULAS) => false,
        _ => before.iter().any(|word| qualifies(word) && !question.contains(word)),
    }
}
