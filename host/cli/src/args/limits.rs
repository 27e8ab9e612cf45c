//! The flags that bound pack code.

use std::time::Duration;

use clap::Args;

use super::parse::non_negative;

#[derive(Args)]
pub struct Patience {
    /// How long pack code may run without a pause before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = non_negative, help_heading = "Limits")]
    pack_timeout: f64,
}

impl Patience {
    pub fn limit(&self) -> Duration {
        Duration::try_from_secs_f64(self.pack_timeout).unwrap_or(Duration::MAX)
    }
}

#[derive(Args, Clone)]
pub struct Memory {
    /// The memory of one worker process (Linux only)
    #[arg(long, value_name = "MIB", default_value = "4096", help_heading = "Limits")]
    pack_memory: u32,
}

impl Memory {
    pub fn bytes(&self) -> u64 {
        u64::from(self.pack_memory) << 20
    }
}
