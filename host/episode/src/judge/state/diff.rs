//! Where two states of one app differ in what counts.

use std::collections::HashMap;

use serde_json::Value;
use soundstage_api::time;
use soundstage_api::wire::{NOW, Object, StateRules, WAS};
use soundstage_engine::Json;

use super::path::Path;
use crate::judge::value_text;

/// Of the field of a time that a tool may have taken from the clock.
const TIME_WORDS: [&str; 5] = ["time", "date", "created", "updated", "modified"];
/// Of a count or a duration, which a clock that starts at 0 may equal by chance.
const AMOUNT_WORDS: [&str; 7] = ["times", "timer", "timeout", "count", "spent", "left", "limit"];
/// Sums of the same amounts differ by this share with their order.
const ROUNDING: f64 = 1e-9;
const WIDTH: usize = 120;
/// Two longer lists of differing records are not searched for the likeliest pairs.
const MOST_PAIRED: usize = 50;

/// A place where the apps end otherwise than the oracle leaves them. `None` is a side that has nothing there.
pub struct StateDifference {
    /// From the app's name on, such as `Desk.orders.1042.status`.
    pub path: String,
    pub expected: Option<Value>,
    pub found: Option<Value>,
}

impl StateDifference {
    pub(super) fn reason(&self) -> String {
        let [expected, found] = [&self.expected, &self.found]
            .map(|value| value.as_ref().map_or("nothing".into(), |value| value_text(value, WIDTH)));
        format!("{}: expected {expected}, found {found}", self.path)
    }
}

pub struct Comparison<'a> {
    pub rules: &'a StateRules,
    /// The scenario's own patterns.
    pub ignored: &'a [String],
    pub is_generated: &'a dyn Fn(&str) -> bool,
    /// When the calls were made, in the oracle's run and in the agent's.
    pub times: &'a [Vec<f64>; 2],
}

/// A record of a list or a map, and its place in the list or its key.
type Item<'a> = (Result<usize, &'a str>, &'a Value);

impl Comparison<'_> {
    pub fn is_ignored(&self, path: &Path) -> bool {
        self.rules.ignore.iter().chain(self.ignored).any(|pattern| path.ends_with(pattern))
    }

    /// `initial` is the same place before play, or null.
    pub fn differences(
        &self,
        path: &Path,
        expected: &Value,
        found: &Value,
        initial: &Value,
        out: &mut Vec<StateDifference>,
    ) {
        if self.are_equal(expected, found) || self.is_ignored(path) {
            return;
        }
        match (expected.get(NOW).unwrap_or(expected), found.get(NOW).unwrap_or(found)) {
            (Value::Object(expected), Value::Object(found)) => {
                self.fields(path, expected, found, initial.get(NOW).unwrap_or(initial), out)
            }
            (Value::Array(expected), Value::Array(found)) => {
                let [left, right] = [expected, found].map(|all| {
                    Vec::from_iter(all.iter().enumerate().map(|(place, item)| (Ok(place), item)))
                });
                match self.is_ordered(path, expected, found, initial) {
                    true => self.in_order(path, &left, &right, out),
                    false => self.in_any_order(path, left, right, out),
                }
            }
            (expected, found) if self.are_alike(path, expected, found) => {}
            (expected, found) => out.push(difference(path, Some(expected), Some(found))),
        }
    }

    fn fields(
        &self,
        path: &Path,
        expected: &Object,
        found: &Object,
        initial: &Value,
        out: &mut Vec<StateDifference>,
    ) {
        let is_new = |key: &str| !self.rules.exact && (self.is_generated)(key);
        let keys = expected.keys().chain(found.keys().filter(|key| !expected.contains_key(*key)));
        for key in keys.filter(|key| !is_new(key)) {
            let (path, (left, right)) = (path.field(key), (expected.get(key), found.get(key)));
            let was = left.or(right).and_then(|edit| edit.get(WAS)).filter(|was| !was.is_null());
            match (left.or(was), right.or(was)) {
                (Some(left), Some(right)) => {
                    self.differences(&path, left, right, was.unwrap_or(&initial[key]), out)
                }
                (left, right) => self.unpaired(&path, left, right, out),
            }
        }
        let [left, right] = [expected, found].map(|fields| {
            let new = fields.iter().filter(|(key, _)| is_new(key));
            Vec::from_iter(new.map(|(key, value)| (Err(&**key), value)))
        });
        self.in_any_order(path, left, right, out);
    }

    /// Only lists of texts or of records are bags. Where the oracle does nothing but rearrange one, that
    /// is the task.
    fn is_ordered(
        &self,
        path: &Path,
        expected: &[Value],
        found: &[Value],
        initial: &Value,
    ) -> bool {
        let all = |is: fn(&Value) -> bool| expected.iter().chain(found).all(is);
        let is_rearranged = |first: &Vec<Value>| {
            first.len() == expected.len()
                && first != expected
                && first.iter().all(|it| expected.contains(it))
        };
        self.rules.exact
            || self.rules.ordered.iter().any(|pattern| path.ends_with(pattern))
            || !(all(Value::is_string) || all(Value::is_object) || all(Value::is_array))
            || initial.as_array().is_some_and(is_rearranged)
    }

    fn in_order(
        &self,
        path: &Path,
        expected: &[Item],
        found: &[Item],
        out: &mut Vec<StateDifference>,
    ) {
        for place in 0..expected.len().max(found.len()) {
            self.pair(path, expected.get(place), found.get(place), out);
        }
    }

    fn in_any_order<'v>(
        &self,
        path: &Path,
        mut expected: Vec<Item<'v>>,
        mut found: Vec<Item<'v>>,
        out: &mut Vec<StateDifference>,
    ) {
        // Most records are untouched, and are set aside by their text.
        let mut spare = HashMap::<String, Vec<usize>>::new();
        found
            .iter()
            .enumerate()
            .for_each(|(at, (_, it))| spare.entry(it.to_string()).or_default().push(at));
        let mut is_left = vec![true; found.len()];
        expected.retain(|(_, item)| {
            let twin = spare.get_mut(&item.to_string()).and_then(Vec::pop);
            twin.inspect(|at| is_left[*at] = false).is_none()
        });
        let mut is_left = is_left.into_iter();
        found.retain(|_| is_left.next() == Some(true));

        let between = |left: &Item, right: &Item| {
            let mut differences = Vec::new();
            self.pair(path, Some(left), Some(right), &mut differences);
            differences.len()
        };
        expected.retain(|left| {
            let alike = found.iter().position(|right| between(left, right) == 0);
            alike.map(|at| found.remove(at)).is_none()
        });
        for left in &expected {
            let likeliest =
                (0..found.len().min(MOST_PAIRED)).min_by_key(|at| between(left, &found[*at]));
            self.pair(path, Some(left), likeliest.map(|at| found.remove(at)).as_ref(), out);
        }
        found.iter().for_each(|right| self.pair(path, None, Some(right), out));
    }

    fn pair(
        &self,
        list: &Path,
        expected: Option<&Item>,
        found: Option<&Item>,
        out: &mut Vec<StateDifference>,
    ) {
        let Some((place, _)) = found.or(expected) else { return };
        let path = place.map_or_else(|_| list.field("(new)"), |place| list.item(place));
        match (expected.map(|(_, it)| *it), found.map(|(_, it)| *it)) {
            (Some(expected), Some(found)) => {
                self.differences(&path, expected, found, &Value::Null, out)
            }
            (expected, found) => self.unpaired(&path, expected, found, out),
        }
    }

    fn unpaired(
        &self,
        path: &Path,
        expected: Option<&Value>,
        found: Option<&Value>,
        out: &mut Vec<StateDifference>,
    ) {
        out.extend((!self.is_ignored(path)).then(|| difference(path, expected, found)));
    }

    /// As values, `-0.0` and `0.0` are.
    fn are_equal(&self, expected: &Value, found: &Value) -> bool {
        expected == found && (!self.rules.exact || Json::of(expected) == Json::of(found))
    }

    fn are_alike(&self, path: &Path, expected: &Value, found: &Value) -> bool {
        let is_rounded = |(a, b): (f64, f64)| {
            (expected.is_f64() || found.is_f64())
                && (a - b).abs() <= ROUNDING * a.abs().max(b.abs()).min(1e3)
        };
        let are_ids = |(a, b): (&str, &str)| {
            (self.is_generated)(a)
                && (self.is_generated)(b)
                && super::ids::masked(a) == super::ids::masked(b)
        };
        let are_times_of_calls = || {
            let mut sides = self.times.iter().zip([expected, found]);
            is_time(path) && sides.all(|(calls, value)| is_one_of(calls, value))
        };
        self.are_equal(expected, found)
            || !self.rules.exact
                && (expected.as_f64().zip(found.as_f64()).is_some_and(is_rounded)
                    || expected.as_str().zip(found.as_str()).is_some_and(are_ids)
                    || are_times_of_calls())
    }
}

pub fn is_time(path: &Path) -> bool {
    let name = path.names().next().unwrap_or_default().to_lowercase();
    let is_time_word = |word: &str| TIME_WORDS.iter().any(|it| word.starts_with(it));
    let words = || name.split('_');
    words().next_back() == Some("at")
        || words().any(is_time_word) && !words().any(|word| AMOUNT_WORDS.contains(&word))
}

/// As a number it is exact, and as text it is to the second. A bare date is too coarse to tell.
fn is_one_of(times: &[f64], value: &Value) -> bool {
    let written =
        value.as_str().filter(|text| text.contains(':')).and_then(|text| time::parse(text).ok());
    value
        .as_f64()
        .or(written)
        .is_some_and(|it| times.iter().any(|time| it == *time || it == time.floor()))
}

fn difference(path: &Path, expected: Option<&Value>, found: Option<&Value>) -> StateDifference {
    let [expected, found] =
        [expected, found].map(|value| value.map(|value| value.get(NOW).unwrap_or(value).clone()));
    StateDifference { path: path.to_string(), expected, found }
}

#[cfg(test)]
mod tests {
    use super::{Path, is_time};

    #[test]
    fn a_counter_is_no_time() {
        let app = Path::root("Bell");
        assert!(["rung_at", "timestamp", "createdAt"].iter().all(|it| is_time(&app.field(it))));
        assert!(!["times_rung", "timeout", "time_spent"].iter().any(|it| is_time(&app.field(it))));
    }
}
