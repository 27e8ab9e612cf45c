//! Builds, tests and lists the agents and environments under a workspace's `custom` folder.
//!
//! A [`Workspace`] has one method for each route of [`router`], and knows nothing of HTTP. It never
//! loads a pack: all pack code runs in an [`Examiner`]'s processes. That is why a rebuilt pack needs no
//! restart, and why no pack can take the server down.

mod child;
mod compile;
mod examiner;
mod kind;
mod openapi;
mod packs;
mod records;
mod root;
mod routes;
mod scan;
mod trial;
mod wire;
mod workflow;
mod workspace;

pub use compile::compile;
pub use examiner::Examiner;
pub use kind::{Kind, modules_of};
pub use openapi::openapi_paths;
pub use packs::sources_under;
pub use root::Refusal;
pub use routes::router;
pub use wire::Issue;
pub use workspace::{Toolchain, Workspace};
