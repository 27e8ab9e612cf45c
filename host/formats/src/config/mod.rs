//! Reads YAML and JSON with their lines, and checks them against a schema.
//!
//! ```
//! use serde_json::json;
//! use soundstage_formats::config::{Checker, Node};
//!
//! let schema = json!({"type": "object", "properties": {"steps": {"type": "integer"}}});
//! let node = Node::parse("town.yaml", "stesp: 3")?;
//! let faults = Checker::new([]).check(&node, &schema).unwrap_err();
//! assert_eq!(faults.to_string(), "town.yaml:1: unknown key `stesp`; did you mean `steps`?");
//! # anyhow::Ok(())
//! ```

mod check;
mod component;
mod date;
mod edit;
mod fault;
mod node;
mod read;
mod scalar;
mod schema;
mod write;

pub use check::Checker;
pub use date::unix_seconds;
pub use fault::{Fault, Faults, Place};
pub use node::{Content, Node};
pub use read::{MAX_BYTES, MAX_DEPTH, MAX_VALUES};
pub use scalar::{check_percentage, either_of};
pub use schema::{Bounds, Field, Schema, Shape, Slot};
pub use write::to_yaml;
