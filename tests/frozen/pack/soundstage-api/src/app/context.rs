use std::ops::{Range, RangeInclusive};

use anyhow::Result;
use serde::de::DeserializeOwned;

use crate::abi::HostRef;
use crate::host::Host;
use crate::wire::{AgentId, Caller, Urgency, to_host, to_society};
use crate::{AppClass, Bytes, Seconds, ToolCall};

/// The world as a tool sees it. Take it as the first parameter after `self`: `&Context` to look,
/// `&mut Context` to act.
///
/// Get time, ids and chance from here and nowhere else, and every run can be repeated. If the tool
/// fails, all that it did through its context is undone with it.
pub struct Context<'a> {
    host: Host<'a>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(host: &'a HostRef<'_>) -> Self {
        Self { host: Host::new(host) }
    }

    /// Unix seconds in the world. The clock stands still during a call.
    pub fn now(&self) -> f64 {
        self.host.now()
    }

    /// Who is calling.
    pub fn caller(&self) -> Caller {
        self.host.tell(&to_host::GetCaller {})
    }

    /// The agent on whose behalf the tool runs, also in a nested call. The host gives it, so no agent can
    /// claim another's. An episode's only agent is 0. It is an `Err` if no agent is calling.
    pub fn agent(&self) -> Result<AgentId> {
        self.host.send(&to_society::GetAgent {})
    }

    /// This app's name in the world. Two apps of one class have different names.
    pub fn app_name(&self) -> String {
        self.host.tell(&to_host::GetAppName {})
    }

    /// A new id of 32 hex digits, from this app's seeded stream.
    pub fn new_id(&mut self) -> String {
        self.host.new_id()
    }

    /// A number from this app's seeded stream, uniform in the range.
    pub fn random_float(&mut self, range: Range<f64>) -> f64 {
        self.host.random_float(range)
    }

    /// An integer from this app's seeded stream, uniform in the range.
    pub fn random_int(&mut self, range: RangeInclusive<i64>) -> i64 {
        self.host.random_int(range)
    }

    /// Tells the agent that something happened, unless notifications are set to `low`.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.send(Urgency::Normal, text.into(), Vec::new());
    }

    /// Tells the agent only if notifications are set to `high`.
    pub fn notify_minor(&mut self, text: impl Into<String>) {
        self.send(Urgency::Minor, text.into(), Vec::new());
    }

    /// Tells the agent whatever the setting, as a due reminder does.
    pub fn alarm(&mut self, text: impl Into<String>) {
        self.send(Urgency::Alarm, text.into(), Vec::new());
    }

    /// Hands the agent the user's own words.
    pub fn user_says(&mut self, text: impl Into<String>, attachments: Vec<String>) {
        self.send(Urgency::User, text.into(), attachments);
    }

    fn send(&self, urgency: Urgency, text: String, attachments: Vec<String>) {
        self.host.tell(&to_host::Notify { urgency, text, attachments });
    }

    /// Once this tool returns to the agent, time passes until a notification comes or the timeout
    /// is over.
    pub fn wait_for_notification(&mut self, timeout: impl Seconds) -> Result<()> {
        self.host.send(&to_host::Wait { timeout: timeout.seconds() })
    }

    /// Has the app's `#[hook(wake)]` method called at this time, or at once if it has passed.
    pub fn wake_at(&mut self, time: f64) -> Result<()> {
        self.host.send(&to_host::WakeAt { time })
    }

    /// Has the environment make a call after a delay. That call is logged.
    pub fn schedule(&mut self, delay: impl Seconds, call: impl ToolCall) -> Result<()> {
        let call = call.into_call().into_spec();
        self.host.send(&to_host::Schedule { delay: delay.seconds(), call })
    }

    /// The handle of an app or an [interface](crate::interfaces), if the world has it.
    pub fn find<A: AppClass>(&self) -> Option<A::Handle> {
        self.host.tell(&to_host::HasApp { app: A::CLASS.into() }).then(A::handle)
    }

    /// Calls a read-only tool of another app.
    pub fn ask<C: ToolCall<Output: DeserializeOwned>>(&self, call: C) -> Result<C::Output> {
        self.host.call(call.into_call(), true)
    }

    /// Calls any tool of another app. The call is not logged, and is refused if it would enter an app
    /// that is already in a call.
    pub fn call<C: ToolCall<Output: DeserializeOwned>>(&mut self, call: C) -> Result<C::Output> {
        self.host.call(call.into_call(), false)
    }

    /// The contents of a file under `--files`, or `None` if the user did not supply it.
    pub fn supplied_file(&self, path: &str) -> Result<Option<Bytes>> {
        self.host.send(&to_host::ReadFile { path: path.into() })
    }

    /// The length of [`Self::supplied_file`], without reading it.
    pub fn supplied_file_size(&self, path: &str) -> Result<Option<u64>> {
        self.host.send(&to_host::FileSize { path: path.into() })
    }
}
