//! A pack's procedure or nested component, one request at a time.

use std::sync::Arc;

use abi_stable::std_types::RStr;
use anyhow::Result;
use serde_json::Value;
use soundstage_api::abi::{ComponentBox, Instance, RawHost, Reply};
use soundstage_api::wire::{LabRequest, Op, Trial, to_callable, to_dataset, to_lab};

use crate::agent::NoWorld;
use crate::requests::{answer, lend};
use crate::{Component, Json};

/// A panic in its code is a [`Broke`](crate::Broke). Any other `Err` is its own.
pub struct PackCallable {
    component: Arc<Component>,
    code: ComponentBox,
}

impl PackCallable {
    pub fn new(component: Arc<Component>, config: &Value, trial: Trial) -> Result<Self> {
        match component.create(Json::of(config).text(), &lend(&TrialHost(trial)))? {
            Instance::Other(code) => Ok(Self { component, code }),
            _ => Err(component.broke("did not build something that can be called").into()),
        }
    }

    pub fn id(&self) -> &str {
        &self.component.info.id
    }

    pub fn invoke(&self, input: Value, clock: f64) -> Result<LabRequest> {
        self.send(&to_callable::Invoke { input, clock })
    }

    pub fn proceed(&self, answer: Result<Value, String>, clock: f64) -> Result<LabRequest> {
        self.send(&to_callable::Proceed { answer, clock })
    }

    fn send<O: Op>(&self, op: &O) -> Result<O::Answer> {
        let json = Json::of(op);
        self.component.read(self.code.request(O::NAME.into(), json.text().into(), &lend(&NoWorld)))
    }
}

impl Component {
    /// Of a data set: the name of its file, and the text.
    pub fn contents(&self) -> Result<(String, String)> {
        self.read(self.factory.request(to_dataset::Contents::NAME.into(), "{}".into()))
    }
}

struct TrialHost(Trial);

impl RawHost for TrialHost {
    fn now(&self) -> f64 {
        0.0
    }

    fn random(&self) -> u64 {
        0
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        match op.as_str() {
            to_lab::GetTrial::NAME => answer(&json, |to_lab::GetTrial {}| Ok(self.0.clone())),
            _ => Reply::unsupported(&op),
        }
    }
}
