//! World time is Unix seconds, in UTC. Tools write it as `YYYY-MM-DD HH:MM:SS`.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

/// Reads `YYYY-MM-DD HH:MM:SS`. Fields after the year may lack their leading zero.
///
/// ```
/// use soundstage_api::time;
///
/// assert_eq!(time::parse("1970-1-2 0:00:30").unwrap(), 86_430.0);
/// assert!(time::parse("2024-02-30 09:00:00").is_err());
/// assert!(time::parse("2024-02-03").is_err());
/// ```
pub fn parse(text: &str) -> Result<f64> {
    let instant = || {
        let (date, clock) = text.split_once(' ')?;
        let [year, month, day] = fields(date, '-', 4..=4)?;
        let [hour, minute, second] = fields(clock.trim_start(), ':', 1..=2)?;
        let [month, day, hour, minute, second] =
            [month, day, hour, minute, second].map(|n| n as i8);
        let civil = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
        Some(civil.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs() as f64)
    };
    instant().with_context(|| format!("{text:?} is not a time of the form YYYY-MM-DD HH:MM:SS"))
}

fn fields(text: &str, separator: char, first: std::ops::RangeInclusive<usize>) -> Option<[i16; 3]> {
    let numbers = text.split(separator).enumerate().map(|(position, digits)| {
        let width = if position == 0 { first.clone() } else { 1..=2 };
        let plain = width.contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_digit());
        digits.parse().ok().filter(|_| plain)
    });
    numbers.collect::<Option<Vec<i16>>>()?.try_into().ok()
}

/// Writes `YYYY-MM-DD HH:MM:SS`, dropping any fraction of a second.
///
/// ```
/// assert_eq!(soundstage_api::time::format(86_430.9), "1970-01-02 00:00:30");
/// ```
pub fn format(time: f64) -> String {
    format_as(time, "%Y-%m-%d %H:%M:%S")
}

/// The day of the week in English, such as `Monday`.
pub fn weekday(time: f64) -> String {
    format_as(time, "%A")
}

fn format_as(time: f64, pattern: &str) -> String {
    let second =
        (time.floor() as i64).clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
    let instant = Timestamp::from_second(second).expect("clamped to the range");
    Offset::UTC.to_datetime(instant).strftime(pattern).to_string()
}
