//! The flags that say who judges.

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::digest;
use soundstage_text_judge::Fallback;

use super::parse::component;

#[derive(Args)]
#[command(next_help_heading = "Judging")]
pub struct Judging {
    /// The model that decides whether free text in other words means the same
    #[arg(long, value_name = "MODEL")]
    pub judge_model: Option<String>,
    /// Who serves it: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", requires = "judge_model")]
    pub judge_provider: Option<String>,
    /// The address of its server
    #[arg(long, value_name = "URL", requires = "judge_model")]
    pub judge_endpoint: Option<String>,
    /// Ask this many times, and take the majority [default: 1]
    #[arg(long, value_name = "N", requires = "judge_model", value_parser = clap::value_parser!(u32).range(1..=15))]
    pub judge_votes: Option<u32>,
    /// Settle free text without a model, instead of leaving it undecided
    #[arg(long)]
    soft: Option<Soft>,
    /// Have an evaluator judge as well; may be repeated
    #[arg(long = "evaluator", value_name = "ID[=JSON]", value_parser = component)]
    pub evaluators: Vec<ComponentSpec>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Soft {
    Accept,
    Reject,
}

impl Judging {
    /// All of these that a verdict depends on. An address may hold a password, so it is hashed.
    pub fn settings(&self) -> Value {
        json!({
            "model": self.judge_model,
            "provider": self.judge_provider,
            "endpoint": self.judge_endpoint.as_ref().map(digest),
            "votes": self.judge_votes.unwrap_or(1),
            "soft": self.fallback(),
            "evaluators": self.evaluators,
        })
    }

    pub fn fallback(&self) -> Fallback {
        match self.soft {
            None => Fallback::Undecided,
            Some(Soft::Accept) => Fallback::Accept,
            Some(Soft::Reject) => Fallback::Reject,
        }
    }
}
