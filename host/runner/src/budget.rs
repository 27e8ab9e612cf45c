//! What a run costs, and why it may stop early.

use std::fmt;

use soundstage_api::model::Usage;

/// What tokens cost, and how much of either a run may spend.
#[derive(Clone, Copy, Default)]
pub struct Prices {
    /// For a million tokens in, and a million out.
    pub agent: Option<(f64, f64)>,
    pub judge: Option<(f64, f64)>,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
}

impl Prices {
    /// Of the tokens that have a price.
    pub fn cost(&self, agent: Option<Usage>, judge: Option<Usage>) -> Option<f64> {
        let costs = [agent.zip(self.agent), judge.zip(self.judge)].into_iter().flatten();
        let of = |(usage, (input, output)): (Usage, (f64, f64))| {
            (usage.input_tokens as f64 * input + usage.output_tokens as f64 * output) / 1e6
        };
        costs.map(of).reduce(|a, b| a + b)
    }

    pub(crate) fn has_budget(&self) -> bool {
        self.max_cost.is_some() || self.max_tokens.is_some()
    }

    pub(crate) fn exceeded_by(&self, tokens: u64, cost: f64) -> Option<Stop> {
        let by_tokens =
            self.max_tokens.filter(|max| tokens >= *max).map(|max| format!("--token-budget {max}"));
        by_tokens
            .or(self.max_cost.filter(|max| cost >= *max).map(|max| format!("--max-cost {max}")))
            .map(Stop::Budget)
    }
}

/// Why a run stops before its end.
#[derive(Clone, Debug)]
pub enum Stop {
    Budget(String),
    /// A bad key or a spent quota, which every episode would meet.
    Provider(String),
    Storage(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget(flag) => write!(f, "the budget of {flag} is spent"),
            Self::Provider(error) | Self::Storage(error) => error.fmt(f),
        }
    }
}
