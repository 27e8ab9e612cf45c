//! What a pack may need beyond what every pack has.

use serde::{Deserialize, Serialize};

/// Something that pack code may do only if its user grants it. See [`Registry::needs`](crate::Registry::needs).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Right {
    /// To read this file or folder: `--allow-read`.
    Read(String),
    /// To read and write there: `--allow-write`.
    Write(String),
    /// To see this variable of the environment: `--allow-env`.
    Env(String),
    /// To use the network: `--allow-net`.
    Net,
}
