//! Tries a new library in a worker, where a crash or a hang costs nothing.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use soundstage_scenarios::python::Python;
use soundstage_scenarios::registry::{
    Cache, Contents, Copies, Finding, Grants, Rights, Scanner, Trust,
};

use crate::{Context, Failure, Job, Launcher, Mode, Places, Pool, WorkerLimits};

const LIMITS: WorkerLimits = WorkerLimits { time: Duration::from_secs(5), memory: 4096 << 20 };
/// A pack in Python may import large libraries.
const IMPORTING: Duration = Duration::from_secs(30);
const CURE: &str = "registering must only list components; mend the pack, or remove it";

#[derive(Serialize, Deserialize)]
pub(crate) struct Probe(Copies);

impl Job for Probe {
    const NAME: &str = "probe";
    type Output = Contents;

    fn run(self, _: &Context) -> Result<Contents> {
        Contents::by_running(&self.0)
    }

    fn places(&self) -> Places {
        let mut places = Places::default();
        places.read_pack(&self.0);
        places
    }
}

impl Launcher {
    pub fn scanner(&self, retry_rejected: bool) -> Result<Scanner> {
        let launcher = Self { has_built_in: false, ..self.clone() };
        let probe = Box::new(move |copies, granted: &Rights| launcher.probe(copies, granted));
        let (mut trust, own) = (self.trust.clone(), self.clone());
        if self.confines() || trust.is_unconfined {
            trust.waiting_in.clear();
        }
        Ok(Scanner {
            cache: Cache::open()?.into(),
            trust,
            grants: Grants::read()?,
            python: Python::new(self.python()),
            probe,
            reader: Arc::new(move |libraries, read| own.read_suite(libraries, read)),
            retry_rejected,
        })
    }

    fn probe(&self, copies: Copies, granted: &Rights) -> Result<Finding> {
        let launcher =
            Self { trust: Trust { given: granted.clone(), ..self.trust.clone() }, ..self.clone() };
        let limits = if copies.python.is_some() {
            WorkerLimits { time: IMPORTING, ..LIMITS }
        } else {
            LIMITS
        };
        let pool = Pool::new(&launcher, &Default::default(), 1, limits)?.printing_to(|_| ());
        Ok(match pool.run(&Probe(copies), None, Mode::Once) {
            Ok(contents) => Ok(contents),
            Err(Failure::Refused(why)) => Err(why),
            Err(Failure::Broke(how)) => Err(format!("it crashed while registering: {how}; {CURE}")),
            Err(Failure::Hung(_)) => {
                bail!("it hangs while registering (timed out after {:?}); {CURE}", limits.time)
            }
            Err(ours) => bail!(ours.to_string()),
        })
    }
}
