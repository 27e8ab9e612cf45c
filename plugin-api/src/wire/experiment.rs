//! What procedures and their nested components ask of the host, and what they record.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Verdict;
use crate::experiment::{Folders, Prompt, Turn};

/// The interface of a scenario that drives its own run, and has no world.
pub const PROCEDURE: &str = "procedure";
/// The group of a pack's data sets.
pub const DATASET: &str = "dataset";

impl super::ComponentInfo {
    /// Whether it is run by `experiment run`, and cannot be played.
    pub fn is_procedure(&self) -> bool {
        self.interfaces.iter().any(|interface| interface == PROCEDURE)
    }
}

/// What a component knows of the trial that it is built for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub seed: u64,
    /// The start of this component's own random stream.
    pub stream: u64,
    pub folders: Folders,
    /// The file to which each [`Entry`] is appended at once, so that not even an abort loses one.
    pub record: PathBuf,
}

/// What a component wants next. It is resumed with the answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LabRequest {
    /// Answered with a number that names the instance.
    Build { group: String, interface: String, id: String, config: Value },
    /// Answered with the instance's output.
    Call { instance: usize, input: Value },
    /// Answered with a [`crate::model::Reply`].
    Ask(Prompt),
    /// Answered with the rows. The schema of a row tells what the cells of a CSV file mean.
    Load { id: String, schema: Value },
    /// The call's output.
    Return(Value),
}

/// A line of a trial's record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Since the trial began.
    pub seconds: f64,
    /// The id of the component that it comes from.
    pub component: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(flatten)]
    pub fact: Fact,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Fact {
    Note {
        message: String,
    },
    Warn {
        message: String,
    },
    ConfigNote {
        parameter: String,
        value: Value,
        rationale: String,
    },
    AgentTurn(Turn),
    Measurement {
        tracker: String,
        metric: String,
        item: Option<String>,
        value: f64,
    },
    Tag {
        key: String,
        value: String,
    },
    Metric {
        key: String,
        value: Value,
    },
    Verdict {
        verdict: Verdict,
        note: String,
    },
    Summary {
        text: String,
    },
    /// Written by the host, for each data set that is loaded.
    Dataset {
        id: String,
        source: String,
        blake3: String,
        rows: usize,
    },
}

/// Requests from a procedure or a nested component to the host, while it is built.
pub mod to_lab {
    super::super::ops::ops! {
        /// A host that is not running an experiment does not support this.
        "trial" GetTrial {} -> super::Trial;
    }
}

/// Requests from the host to a procedure or a nested component. `clock` is the trial's seconds.
pub mod to_callable {
    use serde_json::Value;

    use super::LabRequest;

    super::super::ops::ops! {
        /// Its first request. Once it has returned, it may be called again.
        "invoke" Invoke { input: Value, clock: f64 } -> LabRequest;
        /// Its next request, given the answer to the last.
        "proceed" Proceed { answer: Result<Value, String>, clock: f64 } -> LabRequest;
    }
}

/// Requests from the host to the factory of a data set.
pub mod to_dataset {
    super::super::ops::ops! {
        /// The name of its file, and the text.
        "contents" Contents {} -> (String, String);
    }
}
