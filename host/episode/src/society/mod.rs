//! Many agents in shared environments.
//!
//! A [`Society`] is a world, whose apps are the environments, and its residents. Like the engine it does
//! no I/O and starts no thread: a model's answers come in, and events go out, through an [`Outside`].
//! The same seed and the same answers give the same society.

mod access;
mod checkpoint;
mod coordinator;
mod outside;
mod questionnaire;
mod reading;
mod round;
mod settings;
mod society;
mod statistics;

pub use access::{Access, module_faults};
pub use checkpoint::{SavedAgent, SavedSociety};
pub use outside::{Event, Immediate, Model, Outside, What};
pub use questionnaire::{Answer, Question, Response, ResponseType};
pub use society::{Environment, Failure, Failures, Society};
