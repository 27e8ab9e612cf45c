use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::abi::HostRef;
use crate::host::Host;
use crate::wire::{CallSpec, Caller, Line, Object, to_host};
use crate::{App, ToolCall};

/// The world as conditions and validation see it. Nothing done here changes it.
pub struct World<'a> {
    host: Host<'a>,
}

impl<'a> World<'a> {
    pub(crate) fn new(host: &'a HostRef<'_>) -> Self {
        Self { host: Host::new(host) }
    }

    /// Unix seconds in the world.
    pub fn now(&self) -> f64 {
        self.host.now()
    }

    /// What a call would return. It runs on a copy of the world, so even a write leaves no trace.
    pub fn ask<C: ToolCall<Output: DeserializeOwned>>(&self, call: C) -> Result<C::Output> {
        self.host.call(call.into_call(), false)
    }

    /// The whole state of one of your own apps.
    pub fn state<A: App>(&self) -> Result<A> {
        self.state_of(A::CLASS)
    }

    /// The whole state of the app with this name.
    pub fn state_of<S: DeserializeOwned>(&self, app: &str) -> Result<S> {
        self.host.send_as(&to_host::State { app: app.into() })
    }

    /// Every call so far, oldest first: the agent's, the user's and the environment's.
    pub fn log(&self) -> Result<Vec<LoggedCall>> {
        self.host.send(&to_host::Log { tool: None, without_reads: None })
    }

    /// The same without the agent's reads, whose results are most of a log.
    pub fn log_without_reads(&self) -> Result<Vec<LoggedCall>> {
        let mut calls = self.host.send(&to_host::Log { tool: None, without_reads: Some(true) })?;
        calls.retain(|call| call.write || call.caller != Caller::Agent);
        Ok(calls)
    }

    /// What the agent and the user have said, oldest first.
    pub fn transcript(&self) -> Result<Vec<Line>> {
        self.host.send(&to_host::Transcript { calls: false })
    }

    /// The same with their calls, failed ones included.
    pub fn transcript_with_calls(&self) -> Result<Vec<Line>> {
        self.host.send(&to_host::Transcript { calls: true })
    }

    /// The agent's successful writes, its answers to the user among them.
    pub fn agent_writes(&self) -> Result<Vec<LoggedCall>> {
        let mut calls = self.log_without_reads()?;
        calls.retain(|call| call.caller == Caller::Agent && call.write && call.error.is_none());
        Ok(calls)
    }

    /// The agent's successful calls that [match](LoggedCall::matches) a pattern.
    pub fn agent_calls(&self, pattern: impl ToolCall) -> Result<Vec<LoggedCall>> {
        let pattern = pattern.into_call().into_spec();
        let tool = Some((pattern.app.clone(), pattern.tool.clone()));
        let mut calls = self.host.send(&to_host::Log { tool, without_reads: None })?;
        calls.retain(|call| {
            call.caller == Caller::Agent && call.error.is_none() && call.fits(&pattern)
        });
        Ok(calls)
    }

    /// Whether there are any [`Self::agent_calls`].
    pub fn agent_did(&self, pattern: impl ToolCall) -> Result<bool> {
        Ok(!self.agent_calls(pattern)?.is_empty())
    }
}

/// A call that was made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoggedCall {
    /// Unix seconds in the world.
    pub time: f64,
    /// Who made it. The oracle counts as the agent.
    pub caller: Caller,
    /// The app's name.
    pub app: String,
    /// The tool's name.
    pub tool: String,
    /// The arguments, with defaults filled in.
    pub args: Object,
    /// Whether the tool is labelled a write.
    pub write: bool,
    /// What it returned; null if it failed.
    pub result: Value,
    /// Why it failed.
    pub error: Option<String>,
}

impl LoggedCall {
    /// Whether this is a call of the pattern's tool with the arguments that the pattern gives.
    /// Optional arguments left out, and required ones given as [`ANY`](crate::ANY), may be anything.
    pub fn matches(&self, pattern: impl ToolCall) -> bool {
        self.fits(&pattern.into_call().into_spec())
    }

    fn fits(&self, pattern: &CallSpec) -> bool {
        // Long ids differ where their floats do not.
        let same =
            |a: &Value, b: &Value| a == b || (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64();
        // A handle of an interface names no one app.
        (self.app == pattern.app || pattern.app.starts_with('@'))
            && self.tool == pattern.tool
            && pattern
                .args
                .iter()
                .all(|(name, want)| self.args.get(name).is_some_and(|got| same(got, want)))
    }

    /// One argument, as the type that you expect.
    pub fn arg<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let value = self.args.get(name);
        crate::json::from_value(
            value.with_context(|| format!("`{}` has no argument `{name}`", self.tool))?,
        )
        .with_context(|| format!("argument `{name}` of `{}`", self.tool))
    }
}
