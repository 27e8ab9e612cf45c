//! From figures to places, with round ticks.

/// Beyond this, the difference of two figures may overflow.
const LARGEST: f64 = 1e300;

pub struct Axis {
    low: f64,
    high: f64,
    step: f64,
    /// Where `low` and `high` are drawn.
    ends: (f64, f64),
}

impl Axis {
    pub fn over(values: impl IntoIterator<Item = f64>, ends: (f64, f64)) -> Self {
        let values = values.into_iter().map(|value| value.clamp(-LARGEST, LARGEST));
        let range = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = match range.unwrap_or_default() {
            (low, high) if low.abs().max(high.abs()) < 1.0 / LARGEST => (0.0, 1.0),
            (low, high) if high - low <= low.abs() * 1e-9 => {
                (low - low.abs() / 10.0, high + high.abs() / 10.0)
            }
            range => range,
        };
        let rough = (high - low) / 6.0;
        let unit = 10_f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|n| n * unit >= rough).unwrap_or(10.0);
        let (first, last) = ((low / step + 1e-9).floor(), (high / step - 1e-9).ceil());
        Self { low: first * step, high: last * step, step, ends }
    }

    pub fn place(&self, value: f64) -> f64 {
        let share = (value.clamp(self.low, self.high) - self.low) / (self.high - self.low);
        self.ends.0 + share * (self.ends.1 - self.ends.0)
    }

    /// Each tick's place and label.
    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let digits = |size: f64| (size.log10() + 1e-9).floor();
        let (largest, step) = (digits(self.low.abs().max(self.high.abs())), digits(self.step));
        (0..=((self.high - self.low) / self.step).round() as u32).map(move |at| {
            let value = ((self.low / self.step).round() + f64::from(at)) * self.step + 0.0;
            let label = match value {
                0.0 => "0".into(),
                _ if largest >= 7.0 || step < -5.0 => {
                    format!("{value:.*e}", (largest - step) as usize)
                }
                _ => format!("{value:.*}", -step.min(0.0) as usize),
            };
            (self.place(value), label)
        })
    }
}
