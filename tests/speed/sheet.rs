//! The figures, printed as Markdown as they come, each beside its target.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Figure {
    Seconds(f64),
    Bytes(f64),
    PerSecond(f64),
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
}

#[derive(Default)]
pub struct Sheet {
    columns: [&'static str; 2],
    pub missed: Vec<String>,
}

impl Figure {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::Bytes(value) | Self::PerSecond(value)) = self;
        value
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = match self {
            Self::Seconds(_) => [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
            Self::Bytes(_) => [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")],
            Self::PerSecond(rate) => return write!(f, "{rate:.0} a second"),
        };
        let (scale, unit) =
            units.into_iter().find(|unit| self.value() >= unit.0).unwrap_or(units[3]);
        write!(f, "{} {unit}", three_digits(self.value() / scale))
    }
}

fn three_digits(number: f64) -> String {
    let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
    format!("{number:.decimals$}")
}

impl Sheet {
    /// ARE's figure beside ours, which is to be so many times smaller.
    pub fn versus(&mut self, work: &str, theirs: Option<Figure>, ours: Figure, times: f64) {
        self.beside("ARE", work, theirs, ours, times);
    }

    /// The same for any peer.
    pub fn beside(
        &mut self,
        peer: &'static str,
        work: &str,
        theirs: Option<Figure>,
        ours: Figure,
        times: f64,
    ) {
        let ratio = theirs.map(|theirs| theirs.value() / ours.value());
        self.row([peer, "soundstage"], work, theirs, ours, ratio, Target::AtLeast(times));
    }

    /// Two figures of ours. The ratio is the second to the first.
    pub fn compare(&mut self, work: &str, first: Figure, second: Figure, target: Target) {
        let ratio = second.value() / first.value();
        self.row(["First", "Second"], work, Some(first), second, Some(ratio), target);
    }

    /// A figure that has no target, in the table that is being printed.
    pub fn tell(&mut self, work: &str, figure: Figure) {
        println!("| {work} | - | {figure} | - | - |");
    }

    fn row(
        &mut self,
        columns: [&'static str; 2],
        work: &str,
        first: Option<Figure>,
        second: Figure,
        ratio: Option<f64>,
        target: Target,
    ) {
        if std::mem::replace(&mut self.columns, columns) != columns {
            println!(
                "\n| Work | {} | Ratio | Target |\n|---|--:|--:|--:|--:|",
                columns.join(" | ")
            );
        }
        let (target, is_met) = match target {
            Target::AtLeast(least) => (format!("≥ {least}"), ratio.is_none_or(|it| it >= least)),
            Target::AtMost(most) => (format!("≤ {most}"), ratio.is_none_or(|it| it <= most)),
        };
        let first = first.map_or("-".into(), |figure| figure.to_string());
        let ratio = ratio.map_or("-".into(), three_digits);
        let note = if is_met { "" } else { ", **missed**" };
        println!("| {work} | {first} | {second} | {ratio} | {target}{note} |");
        self.missed.extend((!is_met).then(|| work.into()));
    }
}
