//! The named operations behind each vtable's `request`.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

/// An operation: its name, its fields as the request's JSON, and the type of its answer.
pub trait Op: Serialize + DeserializeOwned {
    const NAME: &'static str;
    type Answer: Serialize + DeserializeOwned;
}

macro_rules! ops {
    ($($(#[$doc:meta])* $name:literal $op:ident { $($field:ident: $ty:ty),* } -> $answer:ty;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub struct $op {
            $(pub $field: $ty),*
        }

        impl $crate::wire::Op for $op {
            const NAME: &'static str = $name;
            type Answer = $answer;
        }
    )*};
}
pub(super) use ops;

/// The config from which an app is made: one of these fields, or for an empty app neither.
///
/// A state can be megabytes long, so there is one rule beyond JSON's: a writer that puts either field
/// first puts nothing after it. A reader then need not scan the state to find its end.
#[derive(Debug, Default, Deserialize)]
pub struct AppSource<'a> {
    /// Its state as a scenario file holds it.
    #[serde(borrow, default)]
    pub state: Option<&'a RawValue>,
    /// Its answer to [`to_app::Snapshot`].
    #[serde(borrow, default)]
    pub snapshot: Option<&'a RawValue>,
}

/// How much a notification matters, and so at which settings the agent gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    /// The user's own words: always delivered.
    User,
    /// Something that the user asked to be told: always delivered.
    Alarm,
    Normal,
    Minor,
}

/// Requests from pack code to the host.
pub mod to_host {
    use serde_json::value::RawValue;

    use super::Urgency;
    use crate::wire::{CallSpec, Caller, Line};
    use crate::{Bytes, LoggedCall};

    ops! {
        /// Calls a tool, unlogged. From a condition or a validation, it runs on a throw-away fork.
        "call" CallTool { call: CallSpec, read_only: bool } -> Box<RawValue>;
        /// Whether there is an app of this name, or one that offers this `@interface`.
        "has_app" HasApp { app: String } -> bool;

        /// From a tool: who called it.
        "caller" GetCaller {} -> Caller;
        /// From a tool: its app's name in this world.
        "app_name" GetAppName {} -> String;
        /// From a tool: tells the agent.
        "notify" Notify { urgency: Urgency, text: String, attachments: Vec<String> } -> ();
        /// From a tool: once it returns, time passes until a notification or the timeout.
        "wait" Wait { timeout: f64 } -> ();
        /// From a tool: sends [`super::to_app::Wake`] at this time.
        "wake_at" WakeAt { time: f64 } -> ();
        /// From a tool: has the environment make a call later.
        "schedule" Schedule { delay: f64, call: CallSpec } -> ();
        /// From a tool: the contents of a file that the scenario names, if the user supplied them.
        "read_file" ReadFile { path: String } -> Option<Bytes>;
        /// From a tool: the length of the same.
        "file_size" FileSize { path: String } -> Option<u64>;

        /// While building: sets the clock.
        "start_at" StartAt { time: f64 } -> ();
        /// While building: adds an app.
        "add_app" AddApp { name: String, class: String, state: Option<Box<RawValue>> } -> ();
        /// While building: a file from the pack's data folder, or else from the user's files.
        "read_data" ReadData { path: String } -> Bytes;
        /// While building a suite's scenario: what its tasks have in common.
        "shared_data" SharedData {} -> Box<RawValue>;

        /// From a suite's reader: a file of its source, or else of the user's files.
        "read_text" ReadText { path: String } -> Option<String>;

        /// While inspecting: the logged calls, or those of one app's tool. A host may ignore `without_reads`.
        "log" Log { tool: Option<(String, String)>, without_reads: Option<bool> } -> Vec<LoggedCall>;
        /// While inspecting: what the agent and the user have said, and with `calls` done.
        "transcript" Transcript { calls: bool } -> Vec<Line>;
        /// While inspecting: an app's snapshot.
        "state" State { app: String } -> Box<RawValue>;
    }
}

/// Requests from a pack that registers.
pub mod to_registry {
    use crate::{Bytes, Right};

    ops! {
        /// A file from the pack's data folder.
        "read_data" ReadData { path: String } -> Bytes;
        /// Says that the pack needs a right. It grants nothing.
        "needs" Needs { right: Right } -> ();
    }
}

/// Requests from the host to an app.
pub mod to_app {
    use serde_json::value::RawValue;

    ops! {
        /// All of its state.
        "snapshot" Snapshot {} -> Box<RawValue>;
        /// Its state as a scenario file holds it, which may leave things out.
        "save" Save {} -> Box<RawValue>;
        /// Its state as it is compared with the oracle's. Without this, the snapshot is.
        "final_state" FinalState {} -> Box<RawValue>;
        /// A time that it asked for has come.
        "wake" Wake {} -> ();
        /// It may schedule distractions, made from a spare state, at these seconds from now.
        "noise" Noise { spare: Box<RawValue>, delays: Vec<f64> } -> ();
    }
}

/// Requests from the host to a built scenario.
pub mod to_scenario {
    use crate::wire::{Finding, PlanSpec};

    ops! {
        /// Its events and limits.
        "plan" Plan {} -> PlanSpec;
        /// Its own judgement of the finished world.
        "validate" Validate {} -> Vec<Finding>;
    }
}

/// Requests from the host to an agent, which is built anew for each episode, or to a user, which is for
/// each of its turns.
pub mod to_agent {
    use crate::wire::{Answer, Briefing, Move};

    ops! {
        /// Its first move.
        "begin" Begin { briefing: Briefing } -> Move;
        /// Its next move, given the answer to the last.
        "resume" Resume { answer: Answer } -> Move;
    }
}

/// Requests from the host to an evaluator.
pub mod to_evaluator {
    use crate::wire::Finding;

    ops! {
        /// Its judgement of the finished world.
        "evaluate" Evaluate {} -> Vec<Finding>;
    }
}

/// Requests from the host to a factory.
pub mod to_factory {
    use crate::wire::AppInfo;

    ops! {
        /// The tools of an app class.
        "tools" Tools {} -> AppInfo;
        /// Where its code reads the real clock, if its language can tell.
        "clock_reads" ClockReads {} -> Vec<String>;
    }
}
