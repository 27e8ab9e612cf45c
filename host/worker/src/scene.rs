//! What the player of a [`Held`](crate::Held) episode does, and what it sees.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use soundstage_api::model::ToolSpec;
use soundstage_api::wire::{Notification, Object};
use soundstage_episode::driver::lines::check_depth;

const LONGEST_WAIT: f64 = 366.0 * 86_400.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    Call {
        tool: String,
        args: Object,
    },
    /// Exactly this many seconds.
    Wait(f64),
    /// Until the next notification. If none can come, the episode ends.
    Idle,
    Finish,
}

impl Act {
    /// A call, if it is within the limits.
    pub fn call(tool: String, args: Object) -> Result<Self> {
        check_depth(&args).map(|()| Self::Call { tool, args })
    }

    /// A wait, if it is within the limits; with no seconds, until the next notification.
    pub fn wait(seconds: Option<f64>) -> Result<Self> {
        let Some(seconds) = seconds else { return Ok(Self::Idle) };
        ensure!(
            (0.0..=LONGEST_WAIT).contains(&seconds),
            "`seconds` must be from 0 to {LONGEST_WAIT}, which is a year"
        );
        Ok(Self::Wait(seconds))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    /// A call's result as JSON, or why it has none.
    pub answer: Option<Result<String, Refusal>>,
    /// Unix seconds in the world.
    pub time: f64,
    pub notifications: Vec<Notification>,
    pub done: bool,
}

impl Scene {
    pub(crate) fn digest(&self) -> blake3::Hash {
        blake3::hash(&serde_json::to_vec(self).unwrap_or_default())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Refusal {
    pub fault: Fault,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    NoSuchTool,
    Arguments,
    /// The call was well formed, and the app said no.
    Declined,
}

/// A tool that the agent may call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub spec: ToolSpec,
    /// It cannot change the world.
    pub read_only: bool,
}
