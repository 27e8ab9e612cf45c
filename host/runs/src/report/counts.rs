//! Episodes counted by verdict.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use serde::Serialize;
use soundstage_api::wire::Verdict;
use soundstage_formats::text::counted;

use crate::report::statistics::proportion;
use crate::report::{Episode, Range, Rate, group_by};
use crate::store::Planned;

/// The four verdicts and `not_run` add up to `planned`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub planned: usize,
    pub pass: usize,
    pub fail: usize,
    pub undecided: usize,
    pub error: usize,
    pub not_run: usize,
    /// `undecided` and `error` together.
    pub unscored: usize,
}

impl Counts {
    pub fn of(episodes: &[Episode]) -> Self {
        episodes.iter().map(|(_, row)| row.map(|row| row.verdict)).fold(Self::default(), Self::with)
    }

    /// With one more episode. `None` has not run.
    pub fn with(mut self, verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Pass) => self.pass += 1,
            Some(Verdict::Fail) => self.fail += 1,
            Some(Verdict::Undecided) => self.undecided += 1,
            Some(Verdict::Error) => self.error += 1,
            None => self.not_run += 1,
        }
        Self { planned: self.planned + 1, unscored: self.undecided + self.error, ..self }
    }

    pub(crate) fn by<'a, K: Ord>(
        episodes: &[Episode<'a>],
        key: impl Fn(&'a Planned) -> K,
    ) -> BTreeMap<K, Self> {
        group_by(episodes, key).into_iter().map(|(key, group)| (key, Self::of(&group))).collect()
    }

    /// For each scenario with each seed and under each phase's conditions, the counts of its repeats.
    pub(crate) fn of_repeats(episodes: &[Episode]) -> Vec<Self> {
        Self::by(episodes, |planned| (planned.phase, &planned.scenario, planned.seed))
            .into_values()
            .collect()
    }

    /// The denominator of every rate.
    pub fn played(self) -> usize {
        self.pass + self.fail + self.unscored
    }

    /// The passes, if every unscored episode is one.
    pub(crate) fn most_passes(self) -> usize {
        self.pass + self.unscored
    }

    pub fn pass_rate(self) -> Option<Range> {
        let of = |passes| share(passes, self.played());
        Some(Range { lower: of(self.pass)?, upper: of(self.most_passes())? })
    }

    /// With the interval of episodes that are independent of each other.
    pub fn proportion(self) -> Option<Rate> {
        let of = |passes| proportion(passes, self.played());
        Some(Rate::between(of(self.pass)?, of(self.most_passes())?))
    }

    /// Such as `2 pass, 1 error`.
    pub fn in_words(self) -> String {
        let Self { pass, fail, undecided, error, not_run, .. } = self;
        let words = ["pass", "fail", "undecided", "error", "not run"];
        let parts = [pass, fail, undecided, error, not_run].into_iter().zip(words);
        let parts = parts.filter(|(count, _)| *count > 0);
        Vec::from_iter(parts.map(|(count, word)| format!("{count} {word}"))).join(", ")
    }

    /// Why a rate is a range, if it is. `unit` is what an episode is called.
    pub fn doubt(self, unit: &str) -> Option<String> {
        let Self { unscored, undecided, error, .. } = self;
        (unscored > 0).then(|| {
            format!(
                "Unscored: {unscored} of {} played ({undecided} undecided, {error} error). A range runs from all of these failing to all passing.",
                counted(self.played(), unit)
            )
        })
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.planned += more.planned;
        self.pass += more.pass;
        self.fail += more.fail;
        self.undecided += more.undecided;
        self.error += more.error;
        self.not_run += more.not_run;
        self.unscored += more.unscored;
    }
}

pub(crate) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
