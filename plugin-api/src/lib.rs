//! Write scenarios and apps for soundstage in plain, safe Rust.
//!
//! This is a whole pack. Built as a `cdylib` and dropped into a plugins folder, it adds one app and
//! one scenario to the host:
//!
//! ```
//! use soundstage_api::apps::UserInterface;
//! use soundstage_api::prelude::*;
//!
//! #[derive(Clone, Default, Serialize, Deserialize)]
//! pub struct Lamp {
//!     on: bool,
//! }
//!
//! /// A lamp on the user's desk.
//! #[app]
//! impl Lamp {
//!     /// Switch the lamp on or off.
//!     pub fn switch(&mut self, on: bool) {
//!         self.on = on;
//!     }
//!
//!     /// Tell whether the lamp is on.
//!     pub fn is_on(&self) -> bool {
//!         self.on
//!     }
//! }
//!
//! /// Switch on the lamp when the user asks for light.
//! #[scenario(tags("home"))]
//! pub fn lights_on(stage: &mut Stage) -> Result<()> {
//!     let user = stage.add::<UserInterface>()?;
//!     let lamp = stage.add::<Lamp>()?;
//!
//!     let task = stage.schedule(user.send_message_to_agent("It is dark in here."));
//!     stage.schedule(lamp.switch(true).oracle().depends_on(&task, 1));
//!
//!     stage.validate(move |world| Ok(Validation::new().check("lamp_on", world.ask(lamp.is_on())?)));
//!     Ok(())
//! }
//!
//! fn register(registry: &mut Registry) {
//!     registry.app::<Lamp>();
//!     registry.scenario(lights_on);
//! }
//!
//! export_pack!(register);
//! # fn main() {}
//! ```
//!
//! | To do this | Start at |
//! |---|---|
//! | Write an app | [`macro@app`], [`Context`], [`Map`] and [`List`] |
//! | Write a scenario | [`macro@scenario`], [`Stage`], [`Event`], [`Validation`] |
//! | Write an agent | [`macro@agent`], [`Seat`], [`model`] |
//! | Write a conversation, or a user | [`Stage::converse`], [`Persona`], [`macro@user`] |
//! | Make many scenarios from a file or a folder | [`suite`] |
//! | Write a society's agents and environments | [`Resident`], [`Actor`], [`macro@app`] |
//! | Write an experiment's procedure, and its parts | [`experiment`], [`macro@config`] |
//! | Judge any scenario's runs | [`macro@evaluator`] |
//! | Use email, calendar, files and the other standard apps | [`apps`] |
//! | Fill them with a life that is drawn from the seed | [`apps::life`] |
//! | Judge an answer that is a number, a date or a name | [`answer`] |
//! | Test a pack | [`testing`] |
//! | Host packs, or write them without this layer | [`abi`] and [`wire`] |

// The macros name this crate by its full path, here as in any pack.
extern crate self as soundstage_api;

pub mod abi;
mod agent;
pub mod answer;
#[allow(missing_docs)] // What the macros call is public, but hidden.
mod app;
pub mod apps;
mod bytes;
mod call;
mod collections;
mod component;
mod evaluator;
pub mod experiment;
mod guard;
mod host;
pub mod interfaces;
#[allow(missing_docs)]
mod json;
pub mod model;
pub mod random;
mod registry;
mod resident;
mod right;
mod scenario;
pub mod suggest;
pub mod suite;
pub mod testing;
pub mod time;
mod user;
pub mod wire;
pub mod words;

pub use anyhow::{Error, Result, anyhow, bail, ensure};
pub use soundstage_api_macros::{
    agent, app, component, config, evaluator, handle, procedure, scenario, user,
};

pub use agent::{Agent, Seat};
pub use app::{App, Context};
pub use bytes::Bytes;
pub use call::{ANY, AppClass, Arg, Call, Placeholder, ToolCall, Wildcard};
pub use collections::{List, Map};
pub use component::{Component, NoConfig};
pub use evaluator::Evaluator;
pub use registry::{Alias, Pack, Registry};
pub use resident::{Actor, Resident};
pub use right::Right;
pub use scenario::{
    Dependencies, Event, EventId, IntoEvent, LoggedCall, Scenario, Seconds, Stage, Validation,
    World, kind,
};
pub use user::{Fact, Persona, User, UserReply, UserSeat};
pub use wire::{AgentId, Caller, Line};

/// All that a pack usually needs: `use soundstage_api::prelude::*;`
pub mod prelude {
    pub use anyhow::Context as _;
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Value, json};

    pub use crate::answer::TypedAnswer;
    pub use crate::experiment::{Dataset, Interface, Lab, Nested, Pair, Prompt, Scorer, Turn};
    pub use crate::{
        ANY, Actor, AgentId, AppClass, Bytes, Caller, Context, Event, List, LoggedCall, Map,
        Persona, Registry, Resident, Result, Seat, Stage, ToolCall, UserReply, UserSeat,
        Validation, World, agent, anyhow, app, bail, ensure, evaluator, export_pack, scenario,
    };
    pub use soundstage_api_macros::{component, config, procedure, user};
}

/// What the macros expand to. No part of the API.
#[doc(hidden)]
pub mod __private {
    pub use {abi_stable, schemars, serde, serde_json};

    pub use crate::app::{Arguments, Outcome, Parameters};
    pub use crate::call::Signature;
    pub use crate::component::{constraint, default_of};
    pub use crate::guard::silence_caught_panics;
    pub use crate::json::{parse_saved, to_json};
}
