//! What a user asks of a society's run.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_formats::config::{MAX_BYTES, Node};
use soundstage_formats::text::read_text;

/// The name of the model among [`Request::inputs`].
pub const MODEL: &str = "model";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Request {
    pub config: Option<TextFile>,
    pub steps: Option<TextFile>,
    pub from: Option<Branch>,
    pub seed: Option<u64>,
    pub checkpoint_every: Option<u64>,
    pub no_replay: bool,
    pub model: Option<String>,
    pub provider: Option<String>,
    /// What the agents' answers and the modules' code depend on: the model's settings, and the digest
    /// of each pack that is a library.
    pub inputs: BTreeMap<String, Value>,
    /// Whether to go on in spite of a change in those.
    pub accepts_change: bool,
}

/// A checkpoint of another run: that of a step, or else its latest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub run: PathBuf,
    pub step: Option<u64>,
}

/// The parent reads it, since it may be a pipe.
#[derive(Clone, Serialize, Deserialize)]
pub struct TextFile {
    /// It need not be Unicode to be sent.
    path: OsString,
    text: String,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.into(), text: read_text(path, MAX_BYTES)? })
    }

    pub(crate) fn path(&self) -> &Path {
        self.path.as_ref()
    }

    pub(crate) fn node(&self) -> Result<Node> {
        Ok(Node::parse(&self.path.to_string_lossy(), &self.text)?)
    }
}
