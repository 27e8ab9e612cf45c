//! Many agents in shared environments.
//!
//! A [`Society`] is a world, whose apps are the environments, and its residents. Like the engine it does
//! no I/O and starts no thread: a model's answers come in, and events go out, through a [`SocietyIo`].
//! The same seed and the same answers give the same society.

mod access;
mod checkpoint;
mod coordinator;
mod io;
mod questionnaire;
mod reading;
mod round;
mod settings;
mod state;
mod statistics;

pub use access::{Access, module_faults};
pub use checkpoint::{SavedAgent, SavedSociety};
pub use io::{Event, Immediate, Model, SocietyIo, What};
pub use questionnaire::{Answer, Question, Response, ResponseType};
pub use state::{Environment, Failure, Failures, Society};
