//! The flags that price a run, and limit it.

use anyhow::{Result, ensure};
use clap::Args;
use soundstage_models::{Price, Prices};
use soundstage_worker::Services;
use soundstage_worker::options::RunOptions;
use soundstage_worker::options::parse::{non_negative, price};

#[derive(Args)]
#[command(next_help_heading = "Cost")]
pub struct Cost {
    /// The price of a million of the agent's tokens in, of a million out, and of a million read from the cache
    #[arg(long, value_name = "IN,OUT[,CACHED]", value_parser = price)]
    price: Option<Price>,
    /// The same for the judge model
    #[arg(long, value_name = "IN,OUT[,CACHED]", value_parser = price)]
    judge_price: Option<Price>,
    /// The same for the user's model
    #[arg(long, value_name = "IN,OUT[,CACHED]", value_parser = price)]
    user_price: Option<Price>,
    /// Stop once this much is spent; a run folder counts all that was ever run in it
    #[arg(long, value_name = "COST", requires = "price", value_parser = non_negative)]
    max_cost: Option<f64>,
    /// Stop once it has used this many tokens
    #[arg(long, value_name = "N")]
    token_budget: Option<u64>,
}

impl Cost {
    /// The models of these options, under this budget.
    pub fn services(&self, options: &RunOptions) -> Result<Services> {
        options.services(self.prices_for(options)?)
    }

    pub fn prices_for(&self, options: &RunOptions) -> Result<Prices> {
        let (judge, user) = (&options.episode.judge.judge_model, &options.episode.user.user_model);
        self.prices(judge.is_some(), user.is_some())
    }

    pub fn prices(&self, has_judge_model: bool, has_user_model: bool) -> Result<Prices> {
        ensure!(
            self.max_cost.is_none() || self.judge_price.is_some() || !has_judge_model,
            "--max-cost counts the judge model too; give --judge-price, which may be 0,0"
        );
        ensure!(
            self.max_cost.is_none() || self.user_price.is_some() || !has_user_model,
            "--max-cost counts the user's model too; give --user-price, which may be 0,0"
        );
        Ok(Prices {
            user: self.user_price,
            agent: self.price,
            judge: self.judge_price,
            max_cost: self.max_cost,
            max_tokens: self.token_budget,
        })
    }
}
