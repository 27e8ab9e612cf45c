//! Typed requests to the host, shared by the contexts that pack code is given.

use std::ops::{Range, RangeInclusive};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use crate::abi::{HostRef, Status};
use crate::call::Call;
use crate::random::{float_in, int_in};
use crate::wire::{Op, to_host};

#[derive(Clone, Copy)]
pub(crate) struct Host<'a>(&'a dyn Lent);

/// Hides the second lifetime of `&HostRef<'_>` from the types that authors name.
trait Lent {
    fn now(&self) -> f64;
    fn random(&self) -> u64;
    fn request(&self, op: &str, json: &str) -> crate::abi::Reply;
}

impl Lent for HostRef<'_> {
    fn now(&self) -> f64 {
        HostRef::now(self)
    }

    fn random(&self) -> u64 {
        HostRef::random(self)
    }

    fn request(&self, op: &str, json: &str) -> crate::abi::Reply {
        HostRef::request(self, op.into(), json.into())
    }
}

impl<'a> Host<'a> {
    pub fn new(host: &'a HostRef<'_>) -> Self {
        Self(host)
    }

    pub fn now(self) -> f64 {
        self.0.now()
    }

    pub fn new_id(self) -> String {
        format!("{:016x}{:016x}", self.0.random(), self.0.random())
    }

    pub fn random_float(self, range: Range<f64>) -> f64 {
        float_in(self.0.random(), range)
    }

    pub fn random_int(self, range: RangeInclusive<i64>) -> i64 {
        int_in(self.0.random(), range)
    }

    pub fn send<O: Op>(self, op: &O) -> Result<O::Answer> {
        self.send_as(op)
    }

    /// For operations that every host accepts from the context that offers them.
    pub fn tell<O: Op>(self, op: &O) -> O::Answer {
        self.send(op).unwrap_or_else(|error| panic!("the host refused `{}`: {error}", O::NAME))
    }

    /// [`Self::send`] for an operation whose answer has a type that only the caller knows.
    pub fn send_as<O: Op, T: DeserializeOwned>(self, op: &O) -> Result<T> {
        read_reply(self.0.request(O::NAME, &serde_json::to_string(op)?))
    }

    pub fn call<T: DeserializeOwned>(self, call: Call<T>, read_only: bool) -> Result<T> {
        self.send_as(&to_host::CallTool { call: call.into_spec(), read_only })
    }
}

pub(crate) fn read_reply<T: DeserializeOwned>(reply: crate::abi::Reply) -> Result<T> {
    if reply.status != Status::OK {
        bail!("{}", reply.body);
    }
    serde_json::from_str(&reply.body).context("the answer does not have the expected type")
}

/// Without the byte order mark that Excel writes.
pub(crate) fn text_of(path: &str, bytes: &[u8]) -> Result<String> {
    let text =
        std::str::from_utf8(bytes).with_context(|| format!("{path} must be saved as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}
