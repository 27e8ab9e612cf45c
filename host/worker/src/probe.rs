//! Tries a new library in a worker, where a crash or a hang costs nothing.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use soundstage_scenarios::registry::{Cache, Contents, Finding, Scanner};

use crate::{Context, Failure, Job, Launcher, Mode, Pool, WorkerLimits};

const LIMITS: WorkerLimits = WorkerLimits { time: Duration::from_secs(5), memory: 4096 << 20 };
const CURE: &str = "registering must only list components; mend the pack, or remove it";

#[derive(Serialize, Deserialize)]
pub(crate) struct Probe(OsString);

impl Job for Probe {
    const NAME: &str = "probe";
    type Output = Contents;

    fn run(self, _: &Context) -> Result<Contents> {
        Contents::by_running(self.0.as_ref())
    }
}

impl Launcher {
    pub fn scanner(&self, retry_rejected: bool) -> Result<Scanner> {
        let launcher = Self { has_built_in: false, ..self.clone() };
        let probe = Box::new(move |library: &Path| launcher.probe(library));
        Ok(Scanner { cache: Cache::open()?, probe, retry_rejected })
    }

    fn probe(&self, library: &Path) -> Result<Finding> {
        let pool = Pool::new(self, &Default::default(), 1, LIMITS)?.printing_to(|_| ());
        Ok(match pool.run(&Probe(library.into()), None, Mode::Once) {
            Ok(contents) => Ok(contents),
            Err(Failure::Refused(why)) => Err(why),
            Err(Failure::Broke(how)) => Err(format!("it crashed while registering: {how}; {CURE}")),
            Err(Failure::Hung(_)) => {
                bail!("it hangs while registering (timed out after {:?}); {CURE}", LIMITS.time)
            }
            Err(ours) => bail!(ours.to_string()),
        })
    }
}
