//! When a reminder repeats.

use std::num::NonZeroU64;

use jiff::tz::Offset;
use jiff::{Span, Timestamp};
use soundstage_api::prelude::*;

use crate::dates::{DAY, HOUR};

const MAX_REPEATS: u64 = 100;

pub struct Repetition {
    unit: Unit,
    every: NonZeroU64,
}

enum Unit {
    Seconds(f64),
    Month,
}

impl Repetition {
    pub fn new(unit: &str, every: Option<i64>) -> Result<Self> {
        let unit = match unit {
            "second" => Unit::Seconds(1.0),
            "minute" => Unit::Seconds(60.0),
            "hour" => Unit::Seconds(HOUR),
            "day" => Unit::Seconds(DAY),
            "week" => Unit::Seconds(7.0 * DAY),
            "month" => Unit::Month,
            _ => bail!("the unit must be second, minute, hour, day, week or month, not {unit:?}"),
        };
        let every = every.and_then(|every| NonZeroU64::new(every.try_into().ok()?));
        Ok(Self { unit, every: every.context("`repetition_value` must be at least 1")? })
    }

    /// The times of the repeats that come after `first` and before `horizon`.
    pub fn repeats(&self, first: f64, horizon: f64) -> Result<Vec<f64>> {
        let mut times = Vec::new();
        for repeat in 1..=MAX_REPEATS {
            let units = self.every.get().saturating_mul(repeat);
            let (time, exists) = match self.unit {
                Unit::Seconds(length) => (first + length * units as f64, true),
                Unit::Month => months_later(first, units).unwrap_or((f64::INFINITY, true)),
            };
            if time >= horizon {
                break;
            }
            ensure!(exists, "not every month has that day, so the reminder cannot repeat monthly");
            times.push(time);
        }
        Ok(times)
    }
}

/// The same day of a later month, or that month's last day, and whether it is the same day. `None`
/// beyond the calendar's range.
fn months_later(time: f64, months: u64) -> Option<(f64, bool)> {
    let start = Offset::UTC.to_datetime(Timestamp::from_second(time as i64).ok()?);
    let span = Span::new().try_months(i64::try_from(months).ok()?).ok()?;
    let later = start.checked_add(span).ok()?;
    Some((time + later.duration_since(start).as_secs_f64(), later.day() == start.day()))
}
