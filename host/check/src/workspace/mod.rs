//! Builds, tests and lists the agents and environments under a workspace's `custom` folder.
//!
//! A [`Workspace`] has one method for each of the server's routes, and knows nothing of HTTP. It never
//! loads a pack: all pack code runs in an [`Examiner`]'s processes. That is why a rebuilt pack needs no
//! restart, and why no pack can take the server down.

mod compile;
mod kind;
mod packs;
mod records;
mod root;
mod scan;
mod service;
mod trial;
pub mod wire;
pub mod workflow;

pub use compile::compile;
pub use kind::{Kind, modules_of};
pub use packs::sources_under;
pub use root::Refusal;
pub use service::{Toolchain, Workspace};
pub use wire::Issue;

use crate::module::Examiner;
