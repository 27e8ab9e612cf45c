use soundstage_api::prelude::*;

use super::{Extractor, Request};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[config]
pub struct Rules {
    /// Which amount is taken for the total?
    ///
    /// `labelled` is the first after "total" or "due".
    #[default("labelled")]
    total: Total,
    /// Is 03/04/2025 the third of April?
    #[default(true)]
    day_first: bool,
}

#[config]
#[serde(rename_all = "lowercase")]
enum Total {
    Labelled,
    Largest,
    First,
}

/// Finds an invoice's number, date and total by rules. It needs no model.
#[component(offers = Extractor, id = "rule-extractor", tags("extraction"))]
pub async fn rule_extractor(_: &mut Lab, request: Request, rules: &Rules) -> Result<Value> {
    let words = request.text.split_whitespace();
    let words: Vec<_> =
        words.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    Ok(json!({
        "number": words.iter().find(|word| is_reference(word)),
        "date": (0..words.len()).find_map(|at| date(&words[at..], rules.day_first)),
        "total": total(&words, &rules.total),
    }))
}

/// Such as `INV-204`.
fn is_reference(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase())
        && word.ends_with(|c: char| c.is_ascii_digit())
}

/// The one that these words begin with.
fn date(words: &[&str], day_first: bool) -> Option<String> {
    let number = |word: &str| word.parse::<usize>().ok();
    let month =
        |word: &str| Some(1 + MONTHS.iter().position(|m| word.to_lowercase().starts_with(m))?);
    let in_figures =
        || match words[0].split(['-', '/', '.']).map(number).collect::<Option<Vec<_>>>()?[..] {
            [year @ 1000..=9999, month, day] => Some((year, month, day)),
            [day, month, year] if day > 12 || day_first && month <= 12 => Some((year, month, day)),
            [month, day, year] => Some((year, month, day)),
            _ => None,
        };
    let in_words = || {
        let [a, b, year, ..] = words else { return None };
        let (month, day) = month(a).zip(number(b)).or(month(b).zip(number(a)))?;
        Some((number(year)?, month, day))
    };
    let (year, month, day) = in_figures().or_else(in_words)?;
    Some(format!("{year}-{month:02}-{day:02}"))
}

fn total(words: &[&str], which: &Total) -> Option<f64> {
    let amount = |word: &&str| word.contains('.').then(|| word.replace(',', "").parse().ok())?;
    let is_label = |word: &&str| ["total", "due"].contains(&&*word.to_lowercase());
    match which {
        Total::Labelled => {
            words[words.iter().position(is_label).unwrap_or(0)..].iter().find_map(amount)
        }
        Total::Largest => words.iter().filter_map(amount).reduce(f64::max),
        Total::First => words.iter().find_map(amount),
    }
}
