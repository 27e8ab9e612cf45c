//! Fuzzes what soundstage reads. `tests/fuzz/run` starts it.
//! `docs/internals/testing.md` has the method.
//!
//! No target opens a connection, or a file outside a temporary folder of its own.

pub mod improvise;
pub mod invariants;
pub mod mutate;
pub mod rig;
mod targets;

pub use targets::{TARGETS, Target};
