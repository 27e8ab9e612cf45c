//! A pack's resident: one agent of a society.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::value::RawValue;
use soundstage_api::abi::{ComponentBox, Instance, RawHost};
use soundstage_api::model::Reply;
use soundstage_api::wire::{ActReason, AgentId, Op, Pause, to_resident};

use crate::Component;
use crate::agent::NoWorld;
use crate::requests::lend;

pub struct PackResident {
    pub component: Arc<Component>,
    code: ComponentBox,
}

/// [`to_resident::Act`], borrowed.
#[derive(Serialize)]
pub struct Act<'a> {
    pub agent: AgentId,
    pub cue: &'a ActReason,
    pub has_model: bool,
    pub read_only: bool,
    pub profile: &'a RawValue,
}

impl PackResident {
    /// Makes one from a profile or a snapshot.
    pub fn new(component: Arc<Component>, state: &str) -> Result<Self> {
        match component.create(state, &lend(&NoWorld))? {
            Instance::Other(code) => Ok(Self { component, code }),
            _ => Err(component.broke("did not build a resident").into()),
        }
    }

    pub fn act(&self, act: &Act, host: &impl RawHost) -> Result<Pause> {
        self.send::<to_resident::Act>(&serde_json::to_string(act)?, host)
    }

    pub fn go_on(&self, reply: Result<Reply, String>, host: &impl RawHost) -> Result<Pause> {
        let json = serde_json::to_string(&to_resident::Thought { reply })?;
        self.send::<to_resident::Thought>(&json, host)
    }

    pub fn snapshot(&self) -> Result<Box<RawValue>> {
        self.send::<to_resident::Snapshot>("{}", &NoWorld)
    }

    fn send<O: Op>(&self, json: &str, host: &impl RawHost) -> Result<O::Answer> {
        self.component.read(self.code.request(O::NAME.into(), json.into(), &lend(host)))
    }
}
