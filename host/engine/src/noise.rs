//! When noise comes.

use std::cell::Cell;

use soundstage_api::random;

use crate::stream::Stream;

/// Endless rising delays in seconds, with exponential gaps of this mean.
pub(crate) fn arrivals(stream: Stream, mean_gap: f64) -> impl Iterator<Item = f64> {
    let stream = Cell::new(stream);
    let mut elapsed = 0.0;
    std::iter::repeat_with(move || {
        let unit = random::float_in(Stream::draw(&stream), 0.0..1.0);
        elapsed -= mean_gap * (1.0 - unit).ln();
        // The last bits of a logarithm differ between platforms, and a trace must replay on any.
        (elapsed * 1000.0).round() / 1000.0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_are_exponential() {
        let delays: Vec<f64> = arrivals(Stream::new(0, &[]), 30.0).take(10_000).collect();
        assert!(delays.is_sorted());
        assert!((delays[9_999] / 10_000.0 - 30.0).abs() < 1.0);
        // One gap in e is longer than the mean.
        let long = delays.windows(2).filter(|pair| pair[1] - pair[0] > 30.0).count();
        assert!((3_500..3_850).contains(&long), "{long}");
    }
}
