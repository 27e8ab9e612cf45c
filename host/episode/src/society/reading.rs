//! The choice or the number in an agent's words.
//!
//! No list of negations holds every language's. So it is the other way round: beside the choice or the
//! number, an answer may have only words that are known to change nothing.

use serde_json::{Number, Value};
use soundstage_formats::text::{Numeral, normal};

const IDLE_WORDS: &str = "i i'd i'll i'm i've am have would will do say choose pick select rate give go with \
    think guess my the it it's that is answer choice option rating score final about around roughly \
    approximately exactly taken spent so far now currently \
    ich sage wähle meine antwort ist je suis dis choisis ma réponse est mi respuesta es elijo estoy \
    minha resposta é я мой ответ выбираю";
/// Of scripts that put no space between words.
const IDLE_PARTS: [&str; 22] = [
    "答案是",
    "回答是",
    "选择是",
    "答案",
    "回答",
    "选择",
    "選擇",
    "我",
    "的",
    "选",
    "選",
    "给",
    "私の",
    "私は",
    "答えは",
    "です",
    "します",
    "저는",
    "제",
    "답은",
    "입니다",
    "합니다",
];
const IDLE_MARKS: &str = ".,:!\"'`*()[]«»¡。、「」।";
/// What a number may be counted in without changing it.
const IDLE_UNITS: [&str; 11] =
    ["years old", "points", "stars", "岁", "歲", "歳", "分", "点", "$", "€", "£"];

pub fn choice<'a>(words: &str, choices: &'a [String]) -> Result<&'a String, String> {
    let plain = |text: &str| lowered(text).split_whitespace().collect::<Vec<_>>().join(" ");
    let (said, value) =
        (plain(words), words.trim().parse::<Number>().ok().and_then(|it| it.as_f64()));
    let is_named = |choice: &str| {
        let choice = plain(choice);
        let choice = choice.trim_end_matches(['.', '。']);
        let mut places = said.match_indices(choice).filter(|_| !choice.is_empty());
        places.any(|(at, _)| stands_alone(&said[..at], choice, &said[at + choice.len()..]))
    };
    let tests: [&dyn Fn(&str) -> bool; 4] = [
        &|choice| choice.trim() == words.trim(),
        &|choice| plain(choice) == said,
        &|choice| value.is_some() && choice.trim().parse().ok() == value,
        &is_named,
    ];
    for fits in tests {
        match choices.iter().filter(|choice| fits(choice)).collect::<Vec<_>>()[..] {
            [] => {}
            [only] => return Ok(only),
            _ => return Err("it may mean more than one choice".into()),
        }
    }
    Err("it is not one of the choices alone, and its other words may change the meaning".into())
}

/// `prompt` may name the unit.
pub fn number(words: &str, prompt: &str, is_whole: bool) -> Result<Value, String> {
    let (said, prompt) = (lowered(words), lowered(prompt));
    let digits =
        said.find(|c: char| c.is_ascii_digit()).zip(said.rfind(|c: char| c.is_ascii_digit()));
    let (first, last) = digits.ok_or("it holds no number")?;
    let (before, after) = (said[..first].trim_end_matches(['-', '+', '.']), &said[last + 1..]);
    let written = &said[before.len()..=last];
    let numeral = Numeral::of(written).ok_or("it holds more than one number")?;
    let before = before.trim_end_matches(['$', '€', '£']);
    if !stands_alone(before, written, without_unit(after, &prompt)) {
        return Err("it is not a number alone, and its other words may change the meaning".into());
    }
    // `1,250` is a whole number only as 1250, and `1.250` is a fraction only as 1.25.
    let is_plain = numeral.rivals().is_none() || is_whole == written.contains(',');
    let number = numeral.with_point.filter(|_| is_plain).and_then(|number| number.as_f64());
    typed(number.ok_or("its point or comma may mean two things")?, is_whole)
}

pub fn typed(number: f64, is_whole: bool) -> Result<Value, String> {
    match is_whole {
        false => Ok(number.into()),
        true if number.fract() == 0.0 && number.abs() < 9e15 => Ok((number as i64).into()),
        true => Err("it is not a whole number".into()),
    }
}

fn lowered(text: &str) -> String {
    normal(text).to_lowercase()
}

/// "2 hours" answers "How many hours?", but not "How many minutes?".
fn without_unit<'a>(after: &'a str, prompt: &str) -> &'a str {
    let rest = after.trim_start();
    let unit = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let asked: Vec<_> = prompt.split(|c: char| !c.is_alphabetic()).collect();
    let is_asked = asked.windows(2).any(|pair| matches!(pair[0], "many" | "in") && pair[1] == unit);
    let asks_percent = prompt.contains('%') || prompt.contains("percent");
    let units =
        IDLE_UNITS.into_iter().chain(is_asked.then_some(unit)).chain(asks_percent.then_some("%"));
    units.filter(|unit| !unit.is_empty()).find_map(|unit| rest.strip_prefix(unit)).unwrap_or(after)
}

fn stands_alone(before: &str, middle: &str, after: &str) -> bool {
    let is_in_word = |c: char| c.is_alphanumeric() && c < '\u{2e80}';
    let is_joined =
        |left: &str, right: &str| left.ends_with(is_in_word) && right.starts_with(is_in_word);
    let is_fraction =
        before.ends_with(['.', ',']) && middle.starts_with(|c: char| c.is_ascii_digit());
    let is_apart = !is_joined(before, middle) && !is_joined(middle, after) && !is_fraction;
    is_apart && is_idle(before) && is_idle(after)
}

fn is_idle(text: &str) -> bool {
    let words = text.split(|c: char| c.is_whitespace() || c != '\'' && IDLE_MARKS.contains(c));
    words.map(|word| word.trim_matches('\'')).all(|mut word| {
        while let Some(rest) = IDLE_PARTS.iter().find_map(|part| word.strip_prefix(part)) {
            word = rest;
        }
        word.is_empty() || IDLE_WORDS.split(' ').any(|idle| idle == word)
    })
}
