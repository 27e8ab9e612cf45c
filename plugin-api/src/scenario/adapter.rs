//! Puts an author's [`Scenario`] behind the vtables.

use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::{RResult, RStr};
use anyhow::{Context, Result};

use super::stage::Script;
use super::{Scenario, Stage, World};
use crate::abi::{HostRef, Instance, RawFactory, RawScenario, Reply, ScenarioBox};
use crate::component::read_config;
use crate::guard::{self, Owned};
use crate::json::to_json;
use crate::wire::{Op, to_scenario};

pub(crate) struct ScenarioFactory<S>(Owned<S>);

impl<S> ScenarioFactory<S> {
    pub fn new(scenario: S) -> Self {
        Self(Owned::new(scenario))
    }
}

impl<S: Scenario> RawFactory for ScenarioFactory<S> {
    fn create(&self, config: RStr<'_>, host: &HostRef<'_>) -> RResult<Instance, Reply> {
        guard::catch(|| {
            let config = read_config(&config)?;
            build_scenario(host, |stage| self.0.build(stage, config))
        })
        .into()
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}

pub(crate) fn build_scenario(
    host: &HostRef<'_>,
    build: impl FnOnce(&mut Stage) -> Result<()>,
) -> Result<Instance> {
    let mut stage = Stage::new(host);
    build(&mut stage)?;
    let adapter = Adapter(Owned::new(stage.into_script()));
    Ok(Instance::Scenario(ScenarioBox::from_value(adapter, TD_Opaque)))
}

struct Adapter(Owned<Script>);

impl RawScenario for Adapter {
    fn test(&self, event: RStr<'_>, position: u32, call: RStr<'_>, host: &HostRef<'_>) -> Reply {
        guard::reply(|| {
            let test = (self.0.tests.get(event.as_str()))
                .and_then(|tests| tests.get(position as usize))
                .with_context(|| format!("event `{event}` has no test {position}"))?;
            let call: Option<_> = serde_json::from_str(&call)?;
            Ok(Reply::ok(to_json(&test(&World::new(host), call.as_ref())?)?))
        })
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>, host: &HostRef<'_>) -> Reply {
        guard::reply(|| match op.as_str() {
            to_scenario::Plan::NAME => Ok(Reply::ok(to_json(&self.0.plan)?)),
            to_scenario::Validate::NAME => {
                let mut findings = Vec::new();
                for validate in &self.0.validations {
                    findings.extend(validate(&World::new(host))?.findings);
                }
                Ok(Reply::ok(to_json(&findings)?))
            }
            _ => Ok(Reply::unsupported(&op)),
        })
    }
}
