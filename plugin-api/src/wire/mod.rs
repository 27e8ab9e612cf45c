//! The JSON that crosses the [`abi`](crate::abi). Hosts need this module; authors do not.
//!
//! Readers ignore unknown fields, and every field added later has a default, so either side may be
//! the newer one. The JSON is promised; these Rust types may gain fields and variants in any release.

// Fields whose names say it all carry no comment.
#![allow(missing_docs)]

mod agent;
mod describe;
mod experiment;
mod ops;
mod plan;
mod society;
mod suite;
mod verdict;

pub use agent::*;
pub use describe::*;
pub use experiment::*;
pub use ops::*;
pub use plan::*;
pub use society::*;
pub use suite::*;
pub use verdict::*;

/// A JSON object that keeps its keys in order.
pub type Object = serde_json::Map<String, serde_json::Value>;
