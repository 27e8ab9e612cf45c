//! Dates as people write them, if they can mean only one day.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use crate::text::normal;

const ORDERS: [&str; 8] = [
    "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%Y/%b/%d",
];
const WEEKDAYS: [&str; 3] = ["", "%a/", "%A/"];
const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

/// A time without an offset is in UTC. The error can follow the name of the setting.
pub fn unix_seconds(text: &str) -> Result<f64> {
    let unreadable =
        || format!("must be a date and time such as 2025-01-31T08:00:00, not `{text}`");
    let spelling = normal(text.trim());
    let instant = match of_iso(&spelling) {
        Some(instant) => instant,
        None => {
            let (day, clock) = split_at_clock(&spelling);
            let day = match days(day)[..] {
                [day] => day,
                [one, other] => bail!("is `{text}`, which may mean {one} or {other}; write it so"),
                _ => bail!(unreadable()),
            };
            at_clock(day, clock).with_context(unreadable)?
        }
    };
    Ok(instant.as_microsecond() as f64 / 1e6)
}

fn of_iso(text: &str) -> Option<Timestamp> {
    // The name of a zone would be dropped, and its offset is not known here.
    let civil = || text.parse::<DateTime>().ok().filter(|_| !text.contains('['));
    text.parse().ok().or_else(|| Offset::UTC.to_timestamp(civil()?).ok())
}

fn split_at_clock(text: &str) -> (&str, &str) {
    let Some((before, _)) = text.split_once(':') else { return (text, "0:00") };
    let (day, clock) = text.split_at(before.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    (day.trim_end().trim_end_matches(" at").trim_end_matches('T'), clock)
}

/// Each day that the text may mean. A year of two digits could be a day or a month, so it gives none.
fn days(text: &str) -> Vec<Date> {
    let parts = text.split([' ', ',', '.', '/', '-', '年', '月', '日']).filter(|it| !it.is_empty());
    let parts = parts.map(|part| {
        let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|end| part.strip_suffix(end));
        ordinal.filter(|number| number.parse::<u8>().is_ok()).unwrap_or(part)
    });
    let text = parts.collect::<Vec<_>>().join("/");
    let patterns = WEEKDAYS.iter().flat_map(|day| ORDERS.map(|order| format!("{day}{order}")));
    let days = patterns.filter_map(|pattern| Date::strptime(pattern, &text).ok());
    let mut days: Vec<_> = days.filter(|day| day.year() >= 1000).collect();
    days.sort();
    days.dedup();
    days
}

fn at_clock(day: Date, text: &str) -> Option<Timestamp> {
    let (clock, zone) = text.split_at(text.find(['+', '-', 'Z', 'U', 'G']).unwrap_or(text.len()));
    let time = CLOCKS.iter().find_map(|pattern| Time::strptime(pattern, clock.trim()).ok())?;
    of_iso(&format!("{day}T{time}{}", zone.trim_start_matches("UTC").trim_start_matches("GMT")))
}
