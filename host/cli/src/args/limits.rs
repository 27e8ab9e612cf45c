//! The flags that bound pack code.

use std::time::Duration;

use clap::Args;
use soundstage_worker::WorkerLimits;
use soundstage_worker::options::parse::non_negative;

#[derive(Args, Clone)]
pub struct PackLimits {
    /// How long pack code may run without a pause before it counts as hung
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = non_negative, help_heading = "Limits")]
    pack_timeout: f64,
    /// The memory of one worker process (Linux only)
    #[arg(long, value_name = "MIB", default_value = "4096", help_heading = "Limits")]
    pack_memory: Option<u32>,
}

impl PackLimits {
    pub fn of_workers(&self) -> WorkerLimits {
        let time = Duration::try_from_secs_f64(self.pack_timeout).unwrap_or(Duration::MAX);
        WorkerLimits { time, memory: self.pack_memory.map_or(u64::MAX, |mib| u64::from(mib) << 20) }
    }
}
