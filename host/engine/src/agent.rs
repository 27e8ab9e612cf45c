//! A pack's agent or user, one move at a time.

use std::sync::Arc;

use abi_stable::std_types::RStr;
use anyhow::Result;
use soundstage_api::abi::{ComponentBox, Instance, RawHost, Reply};
use soundstage_api::wire::{Answer, Briefing, Move, Op, to_agent};

use crate::requests::lend;
use crate::{Broke, Component, Json};

pub struct PackAgent {
    component: Arc<Component>,
    code: ComponentBox,
}

impl PackAgent {
    pub fn new(component: Arc<Component>, config: &str) -> Result<Self> {
        match component.create(config, &lend(&NoWorld))? {
            Instance::Other(code) => Ok(Self { component, code }),
            _ => Err(component.broke("did not build an agent").into()),
        }
    }

    pub fn begin(&self, briefing: Briefing) -> Result<Move, Broke> {
        self.send(&to_agent::Begin { briefing })
    }

    pub fn resume(&self, answer: Answer) -> Result<Move, Broke> {
        self.send(&to_agent::Resume { answer })
    }

    fn send<O: Op>(&self, op: &O) -> Result<O::Answer, Broke> {
        let reply = self.code.request(O::NAME.into(), Json::of(op).text().into(), &lend(&NoWorld));
        let failed = |error: anyhow::Error| self.component.broke(&format!("failed: {error}"));
        self.component.read(reply).map_err(|error| error.downcast().unwrap_or_else(failed))
    }
}

/// An agent learns of the world through the answers to its moves, and in no other way.
pub(crate) struct NoWorld;

impl RawHost for NoWorld {
    fn now(&self) -> f64 {
        0.0
    }

    fn random(&self) -> u64 {
        0
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}
