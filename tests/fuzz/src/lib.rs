//! Fuzzes what soundstage reads. `tests/fuzz/run` starts it.
//! `docs/internals/testing.md` has the method.
//!
//! All is in memory: no target opens a connection, starts a process or touches a path that its input names.

pub mod improvise;
pub mod invariants;
pub mod mutate;
pub mod rig;
mod targets;

pub use targets::{TARGETS, Target};
