//! What passes between a society's host, its residents and its environments.

use serde::{Deserialize, Serialize};

use super::ops::ops;
use crate::model::Conversation;

/// Tells the agents of one society apart.
pub type AgentId = u64;

/// The interface of an app that has a `#[hook(step)]`.
pub const ENVIRONMENT: &str = "environment";

/// A read-only tool without arguments that a society calls on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    /// What the calling agent sees now.
    Observe,
    /// Figures about the whole environment, recorded after each step.
    Statistics,
    #[serde(other)]
    Unknown,
}

/// Why a resident gets to act.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActReason {
    Start,
    /// With the step's length in seconds.
    Step(f64),
    Ask(String),
}

/// Where a resident's code has stopped.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pause {
    Think(Conversation),
    /// It has finished, with its answer or its note.
    Done(Option<String>),
}

/// Requests from the host to a resident, whose config is its profile or its snapshot. While it acts,
/// it may send [`to_host::CallTool`](super::to_host::CallTool) and the operations of [`to_society`].
pub mod to_resident {
    use serde_json::value::RawValue;

    use super::{ActReason, AgentId, Pause, ops};
    use crate::model::Reply;

    ops! {
        /// Has it act. Anything that it had not finished is dropped.
        "act" Act { agent: AgentId, cue: ActReason, has_model: bool, read_only: bool, profile: Box<RawValue> } -> Pause;
        /// Has it go on, with the model's reply or the reason why there is none.
        "thought" Thought { reply: Result<Reply, String> } -> Pause;
        /// All of its state.
        "snapshot" Snapshot {} -> Box<RawValue>;
    }
}

/// Requests from a society's host to an app.
pub mod to_environment {
    use super::ops;

    ops! {
        /// The society begins.
        "start" Start {} -> ();
        /// Every agent has taken its step, which lasts this many seconds.
        "step" Step { tick: f64 } -> ();
    }
}

/// Requests from pack code to a society's host.
pub mod to_society {
    use super::{AgentId, ToolKind, ops};
    use crate::model::ToolSpec;
    use crate::wire::Object;

    ops! {
        /// From a tool: the agent on whose behalf it runs.
        "agent" GetAgent {} -> AgentId;
        /// From a resident: the tools that it may call now.
        "tools" GetTools {} -> Vec<ToolSpec>;
        /// From a resident: the results of all tools of a kind, by `App__tool`.
        "survey" Survey { kind: ToolKind } -> Object;
    }
}
