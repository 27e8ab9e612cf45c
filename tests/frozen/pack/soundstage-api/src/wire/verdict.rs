//! How a run was judged.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Ordered so that the verdict of several criteria is the greatest of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    /// It takes a judge model that was not given, or nothing judges the scenario.
    Undecided,
    Fail,
    /// A pack, a provider or a file broke. Never the agent's failure.
    Error,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Undecided => "undecided",
            Self::Fail => "fail",
            Self::Error => "error",
        })
    }
}

/// One named part of a verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Criterion {
    pub name: String,
    pub verdict: Verdict,
    pub reasons: Vec<String>,
}

impl Criterion {
    pub fn new(name: impl Into<String>, verdict: Verdict, reason: impl Into<String>) -> Self {
        Self { name: name.into(), verdict, reasons: vec![reason.into()] }
    }
}
