//! Answering the requests that pack code sends to the host.

use abi_stable::sabi_trait::TD_Opaque;
use anyhow::{Result, ensure};
use soundstage_api::abi::{HostRef, RawHost, Reply};
use soundstage_api::wire::Op;

use crate::Json;

pub(crate) fn lend<H: RawHost>(host: &H) -> HostRef<'_> {
    HostRef::from_ptr(host, TD_Opaque)
}

/// Reads a request, and writes its handler's answer.
pub fn answer<O: Op>(json: &str, handler: impl FnOnce(O) -> Result<O::Answer>) -> Reply {
    relay(json, |op| handler(op).map(|answer| Json::of(&answer)))
}

/// [`answer`] for a handler whose answer is already JSON.
pub(crate) fn relay<O: Op>(json: &str, handler: impl FnOnce(O) -> Result<Json>) -> Reply {
    match serde_json::from_str(json).map_err(Into::into).and_then(handler) {
        Ok(answer) => Reply::ok(answer.text()),
        Err(error) => Reply::refused(format!("{error:#}")),
    }
}

/// The clock stays within the years 1 to 9999, where dates can be written and a microsecond still
/// roughly counts.
pub(crate) const TIMES: std::ops::RangeInclusive<f64> = -62e9..=253e9;

pub(crate) fn check_length(seconds: f64, what: &str) -> Result<()> {
    ensure!(seconds.is_finite(), "{what} must be a finite number of seconds");
    ensure!(seconds >= 0.0, "{what} must be 0 seconds or more, not {seconds}");
    Ok(())
}
