//! Typed requests to the host, shared by the contexts that pack code is given.

use std::ops::{Range, RangeInclusive};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use crate::abi::{HostRef, Status};
use crate::call::Call;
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

pub(crate) fn float_in(bits: u64, range: Range<f64>) -> f64 {
    let unit = (bits >> 11) as f64 / (1u64 << 53) as f64;
    range.start + unit * (range.end - range.start)
}

pub(crate) fn int_in(bits: u64, range: RangeInclusive<i64>) -> i64 {
    assert!(!range.is_empty(), "cannot draw from the empty range {range:?}");
    let width = u128::from(range.end().abs_diff(*range.start())) + 1;
    range.start().wrapping_add_unsigned(((u128::from(bits) * width) >> 64) as u64)
}

pub(crate) fn shuffle<T>(items: &mut [T], mut draw: impl FnMut(RangeInclusive<i64>) -> i64) {
    for last in (1..items.len()).rev() {
        items.swap(last, draw(0..=last as i64) as usize);
    }
}

/// The next number of a SplitMix64 stream.
pub(crate) fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}
