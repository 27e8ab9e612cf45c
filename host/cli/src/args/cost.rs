//! The flags that price a run, and limit it.

use clap::Args;
use soundstage_runner::Prices;

use super::parse::{non_negative, price};

#[derive(Args)]
#[command(next_help_heading = "Cost")]
pub struct Cost {
    /// The price of a million of the agent's tokens in, and of a million out
    #[arg(long, value_name = "IN,OUT", value_parser = price)]
    price: Option<(f64, f64)>,
    /// The same for the judge model
    #[arg(long, value_name = "IN,OUT", value_parser = price)]
    judge_price: Option<(f64, f64)>,
    /// Stop once the whole run has cost this much
    #[arg(long, value_name = "COST", requires = "price", value_parser = non_negative)]
    max_cost: Option<f64>,
    /// Stop once the whole run has used this many tokens
    #[arg(long, value_name = "N")]
    token_budget: Option<u64>,
}

impl Cost {
    pub fn prices(&self) -> Prices {
        Prices {
            agent: self.price,
            judge: self.judge_price,
            max_cost: self.max_cost,
            max_tokens: self.token_budget,
        }
    }
}
