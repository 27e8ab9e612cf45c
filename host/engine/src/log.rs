//! What happened.

use std::sync::Arc;

use serde_json::{Value, json};
use soundstage_api::wire::{Caller, Object};

use crate::{AppTable, EventIx, Json, Target};

/// The calls made so far, in order. Forks share it.
pub type Log = imbl::Vector<Arc<Entry>>;

/// One call.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub time: f64,
    pub caller: Caller,
    /// The planned event that made it, if one did.
    pub event: Option<EventIx>,
    pub target: Target,
    /// As given, after placeholders.
    pub args: Json,
    pub outcome: Result<Json, String>,
}

impl Entry {
    /// The arguments as the tool saw them.
    pub fn full_args(&self, apps: &AppTable) -> Object {
        let given = serde_json::from_str(self.args.text()).unwrap_or_default();
        apps.tool(self.target).with_defaults(given)
    }

    /// Whether the judge counts it as a write.
    pub fn is_write(&self, apps: &AppTable) -> bool {
        let tool = apps.tool(self.target);
        tool.write && tool.writes(&self.full_args(apps))
    }

    /// As pack code reads it: a [`soundstage_api::LoggedCall`].
    pub(crate) fn for_pack(&self, apps: &AppTable) -> Value {
        let (tool, args) = (apps.tool(self.target), self.full_args(apps));
        json!({
            "time": self.time,
            "caller": self.caller,
            "app": apps.members[self.target.app].name,
            "tool": tool.name,
            "write": tool.writes(&args),
            "args": args,
            "result": self.outcome.as_ref().ok().map(Json::value),
            "error": self.outcome.as_ref().err(),
        })
    }
}
