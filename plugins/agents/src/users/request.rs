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
    "without",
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
    "reply yes",
];
/// These do so unless a fact is asked for, as in "Please confirm your email".
const CONFIRMING: &[&str] = &[
    "confirm",
    "ok",
    "okay",
    "correct",
    "would you like",
    "do you want",
    "may i",
    "can i",
    "sound good",
    "sounds good",
    "all right",
    "alright",
];
/// A question with one of these has no yes for an answer.
const OPEN: &[&str] = &["what", "which", "where", "when", "how", "who", "why"];
const INTENDING: &[&str] = &["i will", "i'll", "i can", "i am going to", "i'm going to", "let me"];
/// These only look so.
const NOT_INTENDING: &[&str] = &["i can only", "i can not", "i can confirm", "let me know"];
const OFFERING_MORE: &[&str] =
    &["anything else", "something else", "any other questions", "anything more"];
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
/// So many words may stand between those of a cue: `new address` is in "your new shipping address".
const GAP: usize = 2;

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
        let (all, has) = (Words::of(message), has_any);
        let is_over = has(&all, REFUSED)
            || has(&all, DONE)
            || persona.closing_cues.iter().any(|cue| all.has(cue));
        // A farewell is full of requests, such as "please check your email", that want no answer.
        let is_farewell = is_over && has(&all, OFFERING_MORE);
        let asked = questions(message, is_farewell);
        let mut found: Vec<_> = (persona.facts.iter().enumerate())
            .filter_map(|(at, fact)| Some((place_of(fact, &asked)?, at)))
            .collect();
        found.sort_unstable();
        let facts: Vec<usize> = found.into_iter().map(|(_, at)| at).collect();
        let is_statement = !message.contains('?');
        let is_intent = |sentence| {
            let words = Words::of(sentence);
            has(&words, INTENDING) && !has(&words, NOT_INTENDING)
        };

        if facts.len() >= HEAP && is_mostly_cues(&asked, persona) {
            Self::Unclear
        } else if !facts.is_empty() {
            Self::Facts { facts, with_consent: has(&asked, PROPOSING) }
        } else if has(&asked, PROPOSING) || has(&asked, CONFIRMING) && !has(&asked, OPEN) {
            Self::Consent
        } else if is_farewell {
            Self::Closing
        } else if (is_statement || has(&all, OFFERING_MORE)) && sentences(message).any(is_intent) {
            Self::Consent
        } else if has(&all, OFFERING_MORE) || is_statement && is_over {
            Self::Closing
        } else {
            Self::Unclear
        }
    }
}

fn has_any(words: &Words, phrases: &[&str]) -> bool {
    phrases.iter().any(|it| words.has(it))
}

/// The sentences that ask for something, up to any offer of more help. A colon carries a request on into
/// the list below it.
fn questions(message: &str, is_farewell: bool) -> Words {
    let (mut asked, mut is_list) = (Vec::new(), false);
    for line in message.lines().filter(|line| !line.trim().is_empty()) {
        let is_item =
            line.trim_start().starts_with(|it: char| "-*•".contains(it) || it.is_numeric());
        is_list &= is_item;
        for sentence in sentences(line) {
            let mut words = Words::of(sentence);
            let offer = OFFERING_MORE.iter().filter_map(|it| words.find(it)).min();
            words.0.truncate(offer.unwrap_or(usize::MAX));
            let is_request = has_any(&words, ASKING) && !is_farewell || has_any(&words, PROPOSING);
            let is_only_offer = offer.is_some() && !has_any(&words, &["or", "and"]);
            if (sentence.contains(['?', '？']) || is_request || is_list) && !is_only_offer {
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
    let is_at = |cue: &Words, start: usize| {
        let (mut rest, mut reach) = (asked.0[start..].iter(), 1);
        let is_it =
            |word: &str, wanted: &str| word == wanted || word.strip_suffix('s') == Some(wanted);
        cue.0.iter().all(|wanted| {
            rest.by_ref()
                .take(std::mem::replace(&mut reach, GAP + 1))
                .any(|word| is_it(word, wanted))
        })
    };
    let cues = fact.cues.iter().map(|cue| Words::of(cue)).filter(|cue| !cue.0.is_empty());
    cues.filter_map(|cue| (0..asked.0.len()).find(|start| is_at(&cue, *start))).min()
}

fn is_mostly_cues(asked: &Words, persona: &Persona) -> bool {
    let cues = persona.facts.iter().flat_map(|fact| &fact.cues).flat_map(|cue| Words::of(cue).0);
    let cues = Words(cues.collect());
    3 * asked.0.iter().filter(|word| cues.0.contains(word)).count() > 2 * asked.0.len()
}
