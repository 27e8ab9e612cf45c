//! What tokens cost, how much a run has spent, and why it may stop early.

use std::fmt;
use std::sync::OnceLock;

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;

/// For a million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    /// Of input that is read from the cache, in place of the provider's [`CacheRates::read`].
    pub cached: Option<f64>,
}

impl Price {
    /// In, out, and perhaps read from the cache.
    pub fn of(prices: &[f64]) -> anyhow::Result<Self> {
        match *prices {
            _ if !prices.iter().all(|price| price.is_finite() && *price >= 0.0) => {
                anyhow::bail!("expected prices of 0 or more")
            }
            [input, output] => Ok(Self { input, output, cached: None }),
            [input, output, cached] => Ok(Self { input, output, cached: Some(cached) }),
            _ => anyhow::bail!("expected two prices or three, such as 2.5,10 or 2.5,10,0.25"),
        }
    }
}

/// What a provider asks for cached input, as multiples of the price of other input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CacheRates {
    pub read: f64,
    pub write: f64,
}

/// Where the discount differs from model to model, none is assumed, so that a budget holds.
impl Default for CacheRates {
    fn default() -> Self {
        Self { read: 1.0, write: 1.0 }
    }
}

/// Whose price applies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Payer {
    Agent,
    Judge,
    User,
}

/// Tokens that were paid for. It holds no price, so that a price can be corrected later.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    pub payer: Payer,
    pub usage: Usage,
    pub cache_rates: CacheRates,
}

/// What tokens cost, and how much of either a run may spend.
#[derive(Clone, Copy, Default)]
pub struct Prices {
    pub agent: Option<Price>,
    pub judge: Option<Price>,
    pub user: Option<Price>,
    pub max_cost: Option<f64>,
    pub max_tokens: Option<u64>,
}

impl Prices {
    /// `None` if the payer has no price.
    pub fn cost(&self, Charge { payer, usage, cache_rates }: Charge) -> Option<f64> {
        let price = match payer {
            Payer::Agent => self.agent,
            Payer::Judge => self.judge,
            Payer::User => self.user,
        }?;
        let (read, written) = (usage.cached_tokens, usage.cache_write_tokens);
        let parts = [
            (usage.input_tokens.saturating_sub(read).saturating_sub(written), price.input),
            (read, price.cached.unwrap_or(price.input * cache_rates.read)),
            (written, price.input * cache_rates.write),
            (usage.output_tokens, price.output),
        ];
        Some(parts.iter().map(|(tokens, price)| *tokens as f64 * price).sum::<f64>() / 1e6)
    }
}

/// Why a run stops before its end.
#[derive(Clone, Debug)]
pub enum Stop {
    /// With the flag that set it.
    Budget(String),
    /// Such as a bad key or a full disk, which every episode would meet.
    Failure(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Budget(flag) => write!(f, "the budget of {flag} is spent"),
            Self::Failure(error) => error.fmt(f),
        }
    }
}

type Record = Box<dyn FnMut(&Charge) -> Result<()> + Send>;

/// All that the clients of one run have spent. They charge it; whoever is about to ask one of them
/// looks at [`Self::stopped`] first.
#[derive(Default)]
pub struct Budget {
    pub prices: Prices,
    spent: Mutex<Spent>,
    stop: OnceLock<Stop>,
}

#[derive(Default)]
struct Spent {
    tokens: u64,
    cost: f64,
    record: Option<Record>,
}

impl Budget {
    pub fn new(prices: Prices) -> Self {
        Self { prices, ..Self::default() }
    }

    /// Counts what was spent before, and has `record` store each charge from now on.
    pub fn resume(
        &self,
        earlier: impl IntoIterator<Item = Charge>,
        record: impl FnMut(&Charge) -> Result<()> + Send + 'static,
    ) {
        let mut spent = self.spent.lock();
        earlier.into_iter().for_each(|charge| self.add(&mut spent, charge));
        spent.record = Some(Box::new(record));
    }

    pub fn tokens(&self) -> u64 {
        self.spent.lock().tokens
    }

    /// Why no model may be asked any more.
    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.get()
    }

    /// The first reason stands.
    pub fn stop(&self, why: Stop) {
        self.stop.get_or_init(|| why);
    }

    /// `None` is a reply whose server counted nothing.
    pub(crate) fn charge(&self, charge: Option<Charge>) {
        let Some(charge) = charge else {
            if self.prices.max_cost.is_some() || self.prices.max_tokens.is_some() {
                let why = "the model's server counts no tokens, so no budget can be kept; \
                           leave out --max-cost and --token-budget";
                self.stop(Stop::Failure(why.into()));
            }
            return;
        };
        let mut spent = self.spent.lock();
        if let Some(Err(error)) = spent.record.as_mut().map(|record| record(&charge)) {
            self.stop(Stop::Failure(format!("{error:#}")));
        }
        self.add(&mut spent, charge);
    }

    fn add(&self, spent: &mut Spent, charge: Charge) {
        spent.tokens = spent.tokens.saturating_add(charge.usage.total());
        spent.cost += self.prices.cost(charge).unwrap_or(0.0);
        if let Some(max) = self.prices.max_tokens.filter(|max| spent.tokens >= *max) {
            self.stop(Stop::Budget(format!("--token-budget {max}")));
        }
        if let Some(max) = self.prices.max_cost.filter(|max| spent.cost >= *max) {
            self.stop(Stop::Budget(format!("--max-cost {max}")));
        }
    }
}
