//! Puts an author's [`Suite`] behind the vtables.

use std::sync::{Arc, Mutex, PoisonError};

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::{Context, Result};

use super::{Shared, Source, Suite};
use crate::abi::{ComponentBox, HostRef, Instance, RawComponent, RawFactory, Reply};
use crate::component::read_config;
use crate::guard::{self, Owned};
use crate::host::Host;
use crate::json::{parse, to_json};
use crate::scenario::build_scenario;
use crate::wire::{Op, SuitePart, to_host, to_suite};

/// Of how many sources the shared data stays loaded while no world has it.
const KEPT: usize = 4;

pub(crate) struct SuiteFactory<S: Suite> {
    suite: Arc<Owned<S>>,
    /// The latest is last.
    kept: Owned<Mutex<Vec<Shared<S::Shared>>>>,
}

impl<S: Suite> SuiteFactory<S> {
    pub fn new(suite: S) -> Self {
        Self { suite: Arc::new(Owned::new(suite)), kept: Owned::new(Mutex::default()) }
    }

    fn shared(&self, digest: &str, host: Host) -> Result<Shared<S::Shared>> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let load = || host.send_as(&to_host::SharedData {}).map(|data| Shared::new(digest, data));
        let shared = Shared::find(digest).map_or_else(load, Ok)?;
        kept.retain(|other| !other.is(&shared));
        kept.push(shared.clone());
        if kept.len() > KEPT {
            kept.remove(0);
        }
        Ok(shared)
    }
}

impl<S: Suite> RawFactory for SuiteFactory<S> {
    fn create(&self, part: RStr<'_>, host: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| match serde_json::from_str(&part)? {
            SuitePart::Reader => {
                Ok(Instance::Other(ComponentBox::from_value(Reader(self.suite.clone()), TD_Opaque)))
            }
            SuitePart::Scenario { shared, task, config } => {
                let shared = self.shared(&shared, Host::new(host)).context("its shared data")?;
                let (task, config) = (parse(task.get())?, read_config(&config.to_string())?);
                build_scenario(host, |stage| self.suite.build(stage, &shared, task, config))
            }
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

struct Reader<S>(Arc<Owned<S>>);

impl<S: Suite> RawComponent for Reader<S> {
    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Reply {
        guard::reply(|| {
            if op != to_suite::Read::NAME {
                return Ok(Reply::unsupported(&op));
            }
            let to_suite::Read { name, is_folder } = serde_json::from_str(&json)?;
            let source = Source { host: Host::new(host), name, is_folder };
            Ok(Reply::ok(to_json(&self.0.read(&source)?)?))
        })
    }
}
