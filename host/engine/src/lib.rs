//! Worlds: apps, a virtual clock, an event graph and a log.
//!
//! The engine does no I/O, starts no thread and reads no wall clock, and it knows no app by name.
//! A [`Setup`] makes a [`World`]; a world is a value, and cloning it is the fork.

mod agent;
mod apps;
mod callable;
mod class;
mod json;
mod log;
mod noise;
mod plan;
mod requests;
mod resident;
mod schema;
mod setup;
mod stream;
mod suite;
mod transaction;
mod world;

use std::fmt;
use std::sync::Arc;

pub use agent::PackAgent;
use anyhow::Result;
pub use apps::{AppIx, AppTable, Member, Target};
pub use callable::PackCallable;
pub use class::{AppClass, Component, Tool};
pub use json::Json;
pub use log::{Entry, Log};
pub use plan::{Call, Event, EventIx, Fault, Kind, Plan, Reference, Unsound};
pub use requests::answer;
pub use resident::{Act, PackResident};
pub use setup::Setup;
use soundstage_api::Bytes;
use soundstage_api::wire::ComponentInfo;
pub use soundstage_api::wire::{Notification, NotificationKind};
pub use stream::Stream;
pub use world::{
    End, Evaluator, Level, PlayedBy, SavedApp, SavedWorld, Unfired, WatchResult, World, WorldRules,
};

/// For a thread that runs pack code: what a main thread has, so that a pack behaves there as anywhere.
pub const STACK_BYTES: usize = 8 << 20;

/// Whether a component says that it cannot work without a model.
pub fn needs_model(component: &ComponentInfo) -> bool {
    component.tags.iter().any(|tag| tag == "model")
}

/// Where components are found by id.
pub trait Catalog {
    fn component(&self, group: &str, id: &str) -> Result<Arc<Component>>;
    fn app_class(&self, id: &str) -> Result<Arc<AppClass>>;
}

/// The contents of the files that a scenario names. `None` is a file that was not supplied.
pub trait FileSource: Send + Sync {
    fn read(&self, path: &str) -> Result<Option<Bytes>>;
    fn size(&self, path: &str) -> Result<Option<u64>>;
}

/// For a world that is given no file's contents.
pub struct NoFiles;

impl FileSource for NoFiles {
    fn read(&self, _: &str) -> Result<Option<Bytes>> {
        Ok(None)
    }

    fn size(&self, _: &str) -> Result<Option<u64>> {
        Ok(None)
    }
}

/// Pack code panicked or broke its side of the interface. Never the agent's fault, nor the user's.
#[derive(Clone, Debug, PartialEq)]
pub struct Broke(pub String);

impl fmt::Display for Broke {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Broke {}
