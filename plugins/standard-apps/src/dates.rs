//! The ways of writing and reading times that only these apps need.

use soundstage_api::prelude::*;
use soundstage_api::time;

pub const HOUR: f64 = 3600.0;
pub const DAY: f64 = 24.0 * HOUR;

/// Reads an optional date argument. Without one it is now, in whole seconds like any date.
pub fn parse_or_now(ctx: &Context, date: Option<&str>) -> Result<f64> {
    date.map_or(Ok(ctx.now().floor()), time::parse)
}

/// Writes ISO 8601, with microseconds only if there are any.
pub fn iso8601(time: f64) -> String {
    let micros = ((time - time.floor()) * 1e6).round() as u32;
    let (second, micros) = (time.floor() + f64::from(micros / 1_000_000), micros % 1_000_000);
    let fraction = if micros == 0 { String::new() } else { format!(".{micros:06}") };
    format!("{}{fraction}+00:00", time::format(second).replace(' ', "T"))
}

#[cfg(test)]
mod tests {
    use super::iso8601;

    #[test]
    fn a_fraction_is_written_only_if_it_survives_rounding() {
        assert_eq!(iso8601(61.0), "1970-01-01T00:01:01+00:00");
        assert_eq!(iso8601(61.25), "1970-01-01T00:01:01.250000+00:00");
        assert_eq!(iso8601(61.999_999_9), "1970-01-01T00:01:02+00:00");
    }
}
