//! What an agent's message wants of the scripted user, as far as its words show.

use soundstage_api::words::Words;
use soundstage_api::{Fact, Persona};

/// Beside a question mark, these make a sentence a request.
const ASKING: &[&str] = &[
    "please",
    "need",
    "require",
    "provide",
    "tell me",
    "give me",
    "send me",
    "let me know",
    "confirm",
    "verify",
];
/// These ask for consent wherever they stand.
const PROPOSING: &[&str] = &[
    "shall i",
    "should i",
    "proceed",
    "go ahead",
    "would you like me",
    "do you want me",
    "like me to",
    "are you sure",
    "do you agree",
    "is that ok",
    "is that okay",
    "is that right",
    "is that correct",
    "is this correct",
    "yes no",
    "yes or no",
];
/// These do so unless a fact is asked for, as in "Please confirm your email".
const CONFIRMING: &[&str] = &["confirm", "ok", "okay", "correct", "would you like", "do you want"];
const INTENDING: &[&str] = &["i will", "i'll", "i can", "i am going to", "i'm going to"];
const OFFERING_MORE: &[&str] = &["anything else", "something else", "any other", "anything more"];
/// To leave too soon would fail a good agent, so a mere report, such as "I have found it", is none of these.
const DONE: &[&str] = &[
    "done",
    "all set",
    "taken care of",
    "complete",
    "completed",
    "successfully",
    "resolved",
    "fixed",
    "processed",
    "issued",
    "refunded",
    "cancelled",
    "canceled",
    "changed",
    "updated",
    "booked",
    "exchanged",
    "goodbye",
    "bye",
];
const REFUSED: &[&str] = &[
    "cannot",
    "can't",
    "can not",
    "can only",
    "unable",
    "not able",
    "not possible",
    "not eligible",
    "not allowed",
    "unfortunately",
    "i'm afraid",
];
/// A request for this many facts that is mostly their cues is a heap of keywords.
const HEAP: usize = 3;

#[derive(Debug, PartialEq)]
pub enum Request {
    /// By their places in the persona, in the order in which they are asked for.
    Facts {
        facts: Vec<usize>,
        with_consent: bool,
    },
    Consent,
    /// The goal is done or refused, and nothing is asked but whether there is another.
    Closing,
    Unclear,
}

impl Request {
    pub fn of(message: &str, persona: &Persona) -> Self {
        let (all, asked) = (Words::of(message), questions(message));
        let has = |words: &Words, phrases: &[&str]| phrases.iter().any(|it| words.has(it));
        let mut found: Vec<_> = (persona.facts.iter().enumerate())
            .filter_map(|(at, fact)| Some((place_of(fact, &asked)?, at)))
            .collect();
        found.sort_unstable();
        let facts: Vec<usize> = found.into_iter().map(|(_, at)| at).collect();
        let is_over = has(&all, REFUSED) || persona.closing_cues.iter().any(|cue| all.has(cue));
        let is_statement = !message.contains('?');

        if facts.len() >= HEAP && is_mostly_cues(&asked, persona) {
            Self::Unclear
        } else if !facts.is_empty() {
            Self::Facts { facts, with_consent: has(&asked, PROPOSING) }
        } else if has(&asked, PROPOSING) || has(&asked, CONFIRMING) {
            Self::Consent
        } else if has(&all, OFFERING_MORE) || is_statement && is_over {
            Self::Closing
        } else if is_statement && has(&all, INTENDING) {
            Self::Consent
        } else if is_statement && has(&all, DONE) {
            Self::Closing
        } else {
            Self::Unclear
        }
    }
}

/// The sentences that ask for something, but for an offer of more help. A colon carries a request on into
/// the list below it.
fn questions(message: &str) -> Words {
    let (mut asked, mut is_list) = (Vec::new(), false);
    for line in message.lines().filter(|line| !line.trim().is_empty()) {
        let is_item =
            line.trim_start().starts_with(|it: char| "-*•".contains(it) || it.is_numeric());
        is_list &= is_item;
        for sentence in sentences(line) {
            let words = Words::of(sentence);
            let has = |phrases: &[&str]| phrases.iter().any(|it| words.has(it));
            let asks = sentence.contains(['?', '？']) || has(ASKING) || has(PROPOSING) || is_list;
            if asks && !has(OFFERING_MORE) {
                is_list |= sentence.trim_end().ends_with(':');
                asked.extend(words.0);
            }
        }
    }
    Words(asked)
}

fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let by_marks = line.split_inclusive(['?', '!', '？', '。']);
    by_marks.flat_map(|part| part.split_inclusive(". "))
}

/// Where it is first asked for. A cue may be in the plural.
fn place_of(fact: &Fact, asked: &Words) -> Option<usize> {
    fact.cues.iter().filter_map(|cue| asked.find(cue).or(asked.find(&format!("{cue}s")))).min()
}

fn is_mostly_cues(asked: &Words, persona: &Persona) -> bool {
    let cues = persona.facts.iter().flat_map(|fact| &fact.cues).flat_map(|cue| Words::of(cue).0);
    let cues = Words(cues.collect());
    3 * asked.0.iter().filter(|word| cues.0.contains(word)).count() > 2 * asked.0.len()
}
