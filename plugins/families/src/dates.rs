//! Days and times as people write them.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

pub const MINUTE: f64 = 60.0;
pub const HOUR: f64 = 60.0 * MINUTE;
pub const DAY: f64 = 24.0 * HOUR;

/// A day that is further from today than this is written with its year.
const NEAR: f64 = 150.0 * DAY;

pub fn midnight(time: f64) -> f64 {
    (time / DAY).floor() * DAY
}

pub fn is_weekend(time: f64) -> bool {
    civil(time).weekday().to_monday_zero_offset() >= 5
}

fn civil(time: f64) -> DateTime {
    Offset::UTC.to_datetime(Timestamp::from_second(time as i64).unwrap_or_default())
}

/// As in "Friday 14 March".
pub fn day(time: f64, today: f64) -> String {
    let is_near = (time - today).abs() < NEAR;
    civil(time).strftime(if is_near { "%A %-d %B" } else { "%A %-d %B %Y" }).to_string()
}

/// As in "March 14".
pub fn month_first(time: f64, today: f64) -> String {
    let is_near = (time - today).abs() < NEAR;
    civil(time).strftime(if is_near { "%B %-d" } else { "%B %-d, %Y" }).to_string()
}

/// As in "14:30".
pub fn clock(time: f64) -> String {
    civil(time).strftime("%H:%M").to_string()
}

/// As in "2:30 pm".
pub fn twelve_hour_clock(time: f64) -> String {
    civil(time).strftime("%-I:%M %P").to_string()
}
