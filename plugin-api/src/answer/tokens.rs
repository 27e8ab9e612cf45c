//! Splits English text into words, typed values and the ends of clauses.

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// In lower case. It may have digits, as an id has.
    Word(String),
    Number(Number),
    Date(Date),
    Time(Time),
    Email(String),
    /// Its digits.
    Phone(String),
    /// The end of a clause.
    Stop,
    /// The same, or what sets the items of a list apart. So does the end of a line.
    Comma,
    Open,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    pub is_money: bool,
    pub has_point: bool,
    pub is_ordinal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    year: Option<u32>,
    month: u32,
    day: u32,
    /// As in 4/3/2025, which countries read differently.
    is_either_way: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    minutes: u32,
    /// As in 2:30, with no "pm" and no leading zero.
    is_either_half: bool,
}

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(&str, f64); 4] =
    [("hundred", 1e2), ("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];
const CURRENCIES: &[&str] = &["$", "€", "£", "usd", "eur", "gbp", "dollars", "euros", "pounds"];
const SHORTEST_PHONE: usize = 7;
const NOON: u32 = 12 * 60;

impl Token {
    pub fn is_any(&self, words: &[&str]) -> bool {
        matches!(self, Self::Word(word) if words.contains(&word.as_str()))
    }

    pub fn is_mark(&self) -> bool {
        matches!(self, Self::Stop | Self::Comma | Self::Open | Self::Close)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => (!number.is_ordinal).then_some(number.value),
            _ if self.is_any(&["one", "once"]) => Some(1.0),
            _ => self.is_any(&["no", "none"]).then_some(0.0),
        }
    }

    pub fn phone(&self) -> Option<String> {
        match self {
            Self::Phone(digits) => Some(digits.clone()),
            _ => self.whole().map(|it| it.to_string()).filter(|it| it.len() >= SHORTEST_PHONE),
        }
    }

    fn whole(&self) -> Option<u64> {
        match self {
            Self::Number(Number { value, is_money: false, has_point: false, .. })
                if *value >= 0.0 =>
            {
                Some(*value as u64)
            }
            _ => None,
        }
    }

    fn within(&self, range: std::ops::RangeInclusive<u64>) -> Option<u32> {
        self.whole().filter(|it| range.contains(it)).map(|it| it as u32)
    }

    fn month(&self) -> Option<u32> {
        let Self::Word(word) = self else { return None };
        let is_it = |month: &&str| {
            *month == word || (3..=4).contains(&word.len()) && month.starts_with(word)
        };
        MONTHS.iter().position(is_it).map(|at| at as u32 + 1)
    }

    fn of_number(value: f64, has_point: bool) -> Self {
        Self::Number(Number { value, is_money: false, has_point, is_ordinal: false })
    }
}

impl Date {
    pub fn can_be(&self, other: &Self) -> bool {
        let is_day = (self.month, self.day) == (other.month, other.day)
            || self.is_either_way && (self.day, self.month) == (other.month, other.day);
        is_day && self.year.zip(other.year).is_none_or(|(a, b)| a == b)
    }
}

impl Time {
    pub fn can_be(&self, other: &Self) -> bool {
        self.minutes == other.minutes || self.is_either_half && self.minutes + NOON == other.minutes
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    // A backslash is Markdown's escape.
    let text = text
        .to_lowercase()
        .replace('\\', "")
        .replace('’', "'")
        .replace("a.m.", "am")
        .replace("p.m.", "pm");
    let mut simple = Vec::new();
    for line in text.lines() {
        simple.extend((!simple.is_empty()).then_some(Token::Comma));
        // On the first line, it may be the answer.
        let mut rest = if simple.is_empty() { line } else { without_item_number(line) };
        while let Some(first) = rest.chars().next() {
            rest = &rest[read_token(rest, first, &mut simple).max(first.len_utf8())..];
        }
    }
    let (mut all, mut rest) = (Vec::new(), &simple[..]);
    while let [first, ..] = rest {
        let (token, length) = compound(rest).unwrap_or_else(|| (first.clone(), 1));
        all.push(token);
        rest = &rest[length..];
    }
    all
}

/// The `2.` of a numbered list is no value.
fn without_item_number(line: &str) -> &str {
    let rest = line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit());
    let item = rest.strip_prefix(". ").or(rest.strip_prefix(") "));
    let is_short = line.trim_start().len() - rest.len() <= 2;
    item.filter(|_| is_short).unwrap_or(line)
}

/// Returns how many bytes it has read.
fn read_token(text: &str, first: char, tokens: &mut Vec<Token>) -> usize {
    let after = &text[first.len_utf8()..];
    if let Some(address) = first.is_alphanumeric().then(|| email(text)).flatten() {
        tokens.push(Token::Email(address.into()));
        return address.len();
    } else if let Some((length, digits)) = phone(text) {
        tokens.push(Token::Phone(digits));
        return length;
    } else if let Some((length, number)) = tens_and_units(text) {
        tokens.push(number);
        return length;
    } else if first.is_alphanumeric() {
        let run = run_of(text);
        read_run(run, tokens);
        return run.len();
    }
    match first {
        // Any other dash is within a run, or has a space after it.
        '-' | '−'
            if after.starts_with(|it: char| it.is_ascii_digit() || "$€£".contains(it))
                && !ends_in_value(tokens) =>
        {
            tokens.push(Token::Word("minus".into()))
        }
        '-' | '–' | '—' if matches!(tokens.last(), Some(Token::Time(_))) => {
            tokens.push(Token::Word("to".into()))
        }
        '$' | '€' | '£' => tokens.push(Token::Word(first.into())),
        '(' | '[' => tokens.push(Token::Open),
        ')' | ']' => tokens.push(Token::Close),
        ',' => tokens.push(Token::Comma),
        '+' => tokens.push(Token::Word("plus".into())),
        '=' => tokens.push(Token::Word("is".into())),
        '.' | ';' | ':' | '!' | '?' | '—' => tokens.push(Token::Stop),
        _ => {}
    }
    0
}

/// "Twenty-one" or "twenty one", with its length.
fn tens_and_units(text: &str) -> Option<(usize, Token)> {
    let tens = TENS.iter().position(|tens| text.starts_with(tens))?;
    let rest = text[TENS[tens].len()..].strip_prefix([' ', '-'])?;
    let word = rest.split(|it: char| !it.is_alphanumeric()).next()?;
    let value = 20 + 10 * tens + (1..10).find(|units| UNITS[*units] == word)?;
    Some((text.len() - rest.len() + word.len(), Token::of_number(value as f64, false)))
}

fn ends_in_value(tokens: &[Token]) -> bool {
    matches!(tokens.last(), Some(Token::Number(_) | Token::Time(_)))
}

fn email(text: &str) -> Option<&str> {
    // An address has at most 254 characters, so a long word is not read again and again.
    let is_part = |it: &char| it.is_alphanumeric() || "._+-@".contains(*it);
    let length = text.chars().take(254).take_while(is_part).map(char::len_utf8).sum();
    let address = text[..length].trim_end_matches(['.', '_', '-']);
    address.split_once('@').filter(|(_, host)| host.contains('.')).map(|_| address)
}

/// Groups of digits such as `+1 (415) 555-0142`: too many to be a date, and not a row of small numbers.
fn phone(text: &str) -> Option<(usize, String)> {
    if !text.starts_with(|it: char| it.is_ascii_digit() || "+(".contains(it)) {
        return None;
    }
    let is_part = |it: &u8| it.is_ascii_digit() || b"+()-. ".contains(it);
    let run = &text[..text.bytes().take(24).take_while(is_part).count()];
    let run = run.split(". ").next()?.split(" - ").next()?;
    let run = run.trim_end_matches(|it: char| !it.is_ascii_digit());
    let groups =
        Vec::from_iter(run.split(|it: char| !it.is_ascii_digit()).filter(|it| !it.is_empty()));
    let lengths = Vec::from_iter(groups.iter().map(|group| group.len()));
    let is_phone = match lengths[..] {
        _ if run.matches('(').count() != run.matches(')').count() => false,
        [3, 4] => run.contains('-'),
        [4, 2, 2, ..] | [2, 2, 4, ..] => false,
        [_, _, ..] if run.starts_with('+') => groups.concat().len() >= SHORTEST_PHONE,
        [3, 3, 4] | [1, 3, 3, 4] => true,
        [_, _, ..] => run.starts_with('0') && (10..=11).contains(&groups.concat().len()),
        _ => false,
    };
    is_phone.then(|| (run.len(), groups.concat()))
}

/// Letters and digits, with the marks that stand between them.
fn run_of(text: &str) -> &str {
    let mut letters = text.char_indices().peekable();
    let mut last = ' ';
    while let Some((at, letter)) = letters.next() {
        let next = letters.peek().map_or(' ', |(_, next)| *next);
        let is_within = match letter {
            '.' | '-' | '_' | '\'' => last.is_alphanumeric() && next.is_alphanumeric(),
            ',' | ':' | '/' => last.is_ascii_digit() && next.is_ascii_digit(),
            _ => letter.is_alphanumeric(),
        };
        if !is_within {
            return &text[..at];
        }
        last = letter;
    }
    text
}

fn read_run(run: &str, tokens: &mut Vec<Token>) {
    let word = |text: &str| Token::Word(text.into());
    let scale = SCALES.iter().find(|(name, _)| *name == run).map(|(_, scale)| scale);
    if let Some(token) = value(run) {
        tokens.push(token);
    } else if let Some((scale, number)) = scale.zip(tokens.last().and_then(Token::number)) {
        tokens.pop();
        tokens.push(Token::of_number(number * scale, false));
    } else if let Some(stem) = run.strip_suffix("n't").or((run == "cannot").then_some("can")) {
        tokens.extend([word(if stem == "ca" { "can" } else { stem }), word("not")]);
    } else if let Some(stem) = run.strip_suffix("'s").filter(|stem| !stem.contains('\'')) {
        read_run(stem, tokens);
        tokens.push(word("is"));
    } else if !run.starts_with(|it: char| it.is_ascii_digit()) {
        // `inv-1042` is an id, and `twenty-one` two words.
        match run.contains(|it: char| it.is_ascii_digit()) {
            true => tokens.push(word(run)),
            false => {
                tokens.extend(run.split('-').map(|part| value(part).unwrap_or_else(|| word(part))))
            }
        }
    } else if let Some(parts) = parts(run) {
        tokens.extend(parts);
    } else {
        tokens.push(word(run));
    }
}

/// Of a run such as `2025-03-14t09:30`, `9:30-10:30`, `1,2,3`, `30-day` or `2pm`.
fn parts(run: &str) -> Option<Vec<Token>> {
    let word = |text: &str| Token::Word(text.into());
    if let Some((date, time)) = run.split_once('t').and_then(|(a, b)| Some((value(a)?, value(b)?)))
    {
        return Some(vec![date, time]);
    }
    let one = |part: &str| match part.strip_suffix("am").or(part.strip_suffix("pm")).and_then(value)
    {
        Some(hour) => Some(vec![hour, word(&part[part.len() - 2..])]),
        None if part.chars().all(char::is_alphabetic) => Some(vec![word(part)]),
        None => value(part).map(|it| vec![it]),
    };
    let parts = run.split(['-', ',', '/']).map(one).collect::<Option<Vec<_>>>()?;
    Some(if run.contains(':') { parts.join(&word("to")) } else { parts.concat() })
}

fn value(run: &str) -> Option<Token> {
    if !run.starts_with(|it: char| it.is_ascii_digit()) {
        let units = UNITS.iter().position(|it| *it == run).filter(|it| *it != 1);
        let number = units.or_else(|| Some(20 + 10 * TENS.iter().position(|it| *it == run)?));
        let noon =
            (run == "noon").then_some(Token::Time(Time { minutes: NOON, is_either_half: false }));
        return number.map(|it| Token::of_number(it as f64, false)).or(noon);
    }
    if let Some(stem) = ["st", "nd", "rd", "th"].iter().find_map(|it| run.strip_suffix(it)) {
        let number = Number {
            value: stem.parse::<u32>().ok()?.into(),
            is_money: false,
            has_point: false,
            is_ordinal: true,
        };
        return Some(Token::Number(number));
    }
    let numbers = |mark| run.split(mark).map(|it| it.parse().ok()).collect::<Option<Vec<u32>>>();
    let date = |year, month, day, is_either_way| {
        Token::Date(Date { year: Some(year), month, day, is_either_way })
    };
    for mark in ['-', '/', '.'] {
        match numbers(mark).as_deref() {
            Some(&[year @ 1000..=9999, month @ 1..=12, day @ 1..=31]) => {
                return Some(date(year, month, day, false));
            }
            Some(&[a @ 1..=31, b @ 1..=31, year @ 1000..=9999]) => {
                return Some(date(year, a, b, true));
            }
            _ => {}
        }
    }
    if let Some(&[hour @ 0..=23, minute @ 0..=59] | &[hour @ 0..=23, minute @ 0..=59, _]) =
        numbers(':').as_deref()
    {
        let is_either_half = (1..8).contains(&hour) && !run.starts_with('0');
        return Some(Token::Time(Time { minutes: hour * 60 + minute, is_either_half }));
    }
    let (whole, has_point) = run.split_once('.').map_or((run, false), |(whole, _)| (whole, true));
    let is_plain = run.bytes().all(|it| it.is_ascii_digit() || b",.".contains(&it));
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
    let number = run.replace(',', "").parse().ok().filter(|_| is_plain && is_grouped);
    number.map(|value| Token::of_number(value, has_point))
}

/// A value that takes several tokens, and how many.
fn compound(tokens: &[Token]) -> Option<(Token, usize)> {
    let money = |number: &Number| Token::Number(Number { is_money: true, ..*number });
    match tokens {
        [sign, Token::Number(number), ..] if sign.is_any(CURRENCIES) => Some((money(number), 2)),
        [minus, sign, Token::Number(number), ..]
            if minus.is_any(&["minus"]) && sign.is_any(CURRENCIES) =>
        {
            Some((money(&Number { value: -number.value, ..*number }), 3))
        }
        [sign, Token::Number(number), ..] if sign.is_any(&["minus"]) => {
            Some((Token::Number(Number { value: -number.value, ..*number }), 2))
        }
        [Token::Number(number), name, rest @ ..]
            if name.is_any(CURRENCIES) && !matches!(rest, [Token::Number(_), ..]) =>
        {
            Some((money(number), 2))
        }
        [hour, half, ..] if half.is_any(&["am", "pm", "o'clock"]) => {
            let minutes = match hour {
                Token::Time(time) => time.minutes,
                // As in "10.30 am".
                Token::Number(Number { value: value @ 1.0..13.0, has_point: true, .. }) => {
                    *value as u32 * 60 + (value.fract() * 100.0).round() as u32
                }
                _ => hour.within(1..=12)? * 60,
            };
            let is_either_half = half.is_any(&["o'clock"]);
            let afternoon = if half.is_any(&["pm"]) { NOON } else { 0 };
            let minutes = if is_either_half { minutes } else { minutes % NOON + afternoon };
            Some((Token::Time(Time { minutes, is_either_half }), 2))
        }
        _ => date(tokens),
    }
}

/// "14 March", "14th of March" or "March 14", each with or without a year.
fn date(tokens: &[Token]) -> Option<(Token, usize)> {
    let day_first = |month: usize| {
        Some((tokens.first()?.within(1..=31)?, tokens.get(month)?.month()?, month + 1))
    };
    let month_first = || Some((tokens.get(1)?.within(1..=31)?, tokens.first()?.month()?, 2));
    let with_of = || day_first(2).filter(|_| tokens[1].is_any(&["of"]));
    let (day, month, length) = day_first(1).or_else(with_of).or_else(month_first)?;
    let at = length + usize::from(tokens.get(length) == Some(&Token::Comma));
    let year = tokens.get(at).and_then(|it| it.within(1900..=2200));
    let date = Date { year, month, day, is_either_way: false };
    Some((Token::Date(date), if year.is_some() { at + 1 } else { length }))
}
