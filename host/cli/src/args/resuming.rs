//! The flag that says what `--resume` does about a change.

use clap::{Args, ValueEnum};
use soundstage_runs::OnChange;

#[derive(Args)]
pub struct Resuming {
    /// What --resume does with results that were made under other conditions
    #[arg(long, value_name = "WHAT", default_value = "stop", requires = "resume")]
    on_change: Choice,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    /// Say what differs and play nothing, if any of them was paid for
    Stop,
    /// Play them again
    Rerun,
    /// Count them as they are
    Keep,
}

impl Resuming {
    pub fn on_change(&self) -> OnChange {
        match self.on_change {
            Choice::Stop => OnChange::Stop,
            Choice::Rerun => OnChange::Rerun,
            Choice::Keep => OnChange::Keep,
        }
    }
}
