//! The flags that say who plays, shared by `run` and `bench`.

use anyhow::{Context, Result, anyhow};
use clap::{Args, ValueEnum};
use serde_json::Value;
use soundstage_api::wire::ComponentSpec;
use soundstage_text::read_text;

use super::{component, non_negative};

#[derive(Args, Clone)]
#[command(next_help_heading = "The agent")]
pub struct Acting {
    /// Short for --agent oracle
    #[arg(short, long, conflicts_with_all = ["agent", "agent_cmd", "model"])]
    pub oracle: bool,
    /// default, react, oracle, noop, or a pack's [default: `default` with a model, else noop]
    #[arg(short, long, value_name = "ID[=JSON]", value_parser = component)]
    pub agent: Option<ComponentSpec>,
    /// A program that speaks the lines of `play`, with its arguments
    #[arg(long, value_name = "PROGRAM", conflicts_with = "agent")]
    pub agent_cmd: Option<String>,
    /// The agent's model
    #[arg(short, long)]
    pub model: Option<String>,
    /// Who serves it: openai, anthropic, ollama, ...
    #[arg(long, value_name = "NAME", requires = "model")]
    pub provider: Option<String>,
    /// The address of its server
    #[arg(long, value_name = "URL", requires = "model")]
    pub endpoint: Option<String>,
    /// Replaces the agent's own guidance; @FILE reads it from a file
    #[arg(long, value_name = "TEXT", value_parser = text_or_file)]
    pub system_prompt: Option<String>,
    /// Sent only if given
    #[arg(long, value_name = "T", requires = "model", value_parser = non_negative)]
    pub temperature: Option<f64>,
    /// Sent only if given: low, medium, high, ...
    #[arg(long, value_name = "LEVEL", requires = "model")]
    pub reasoning_effort: Option<String>,
    /// Any other field of the request; may be repeated
    #[arg(long = "model-arg", value_name = "KEY=JSON", requires = "model", value_parser = model_arg)]
    pub model_args: Vec<(String, Value)>,
    /// The world time that thinking takes: as long as it really did, or --thinking-seconds
    #[arg(long, value_name = "MODE", default_value = "measured")]
    pub thinking: Thinking,
    /// What each step costs with --thinking fixed
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = non_negative)]
    pub thinking_seconds: f64,

    /// In one episode [default: 80 calls of a model, or 1000 moves without one]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_steps: Option<u64>,
    /// In one episode, in and out together
    #[arg(long, value_name = "N", help_heading = "Limits")]
    pub max_tokens: Option<u64>,
    /// Real thinking time in one episode, without retries and queues
    #[arg(long, value_name = "SECONDS", default_value = "1860", value_parser = non_negative, help_heading = "Limits")]
    pub max_time: f64,
    /// The memory of one worker process (Linux only)
    #[arg(long, value_name = "MIB", default_value = "4096", help_heading = "Limits")]
    pub pack_memory: u32,

    /// Calls fail at random, tools are renamed, and stray events happen
    #[arg(long, help_heading = "Gaia2's modes")]
    pub noise: bool,
    /// This share of the apps can be reached only by asking another agent
    #[arg(long, value_name = "SHARE", value_parser = share, num_args = 0..=1, default_missing_value = "1", help_heading = "Gaia2's modes")]
    pub a2a: Option<f64>,
    /// That other agent [default: the main one if it is built in, else react]
    #[arg(long, value_name = "ID[=JSON]", value_parser = component, help_heading = "Gaia2's modes")]
    pub a2a_agent: Option<ComponentSpec>,
    /// Its model [default: --model]
    #[arg(long, value_name = "MODEL", help_heading = "Gaia2's modes")]
    pub a2a_model: Option<String>,
    /// Who serves that [default: as for --model]
    #[arg(long, value_name = "NAME", requires = "a2a_model", help_heading = "Gaia2's modes")]
    pub a2a_provider: Option<String>,
    /// The address of its server [default: as for --model]
    #[arg(long, value_name = "URL", requires = "a2a_model", help_heading = "Gaia2's modes")]
    pub a2a_endpoint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Thinking {
    Measured,
    Fixed,
}

fn text_or_file(text: &str) -> Result<String> {
    const MAX_BYTES: u64 = 32 << 20;
    let Some(path) = text.strip_prefix('@') else { return Ok(text.into()) };
    // Only the outermost cause would be shown.
    let text = read_text(path.as_ref(), MAX_BYTES).map_err(|error| anyhow!("{error:#}"))?;
    Ok(text.trim_end().into())
}

/// A bare word is a string, which spares the shell's quoting.
pub(super) fn model_arg(text: &str) -> Result<(String, Value)> {
    let (key, value) = text.split_once('=').context("expected KEY=JSON, such as top_p=0.9")?;
    let parsed =
        serde_json::from_str(value).or_else(|error| match value.starts_with(['{', '[', '"']) {
            true => Err(error),
            false => Ok(value.into()),
        });
    Ok((key.into(), parsed?))
}

fn share(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .context("expected a share from 0 to 1")
}
