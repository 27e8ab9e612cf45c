//! `are_simulation_v1`: the JSON format of Gaia2's scenarios and of ARE's traces.
//!
//! One [`Document`] is both: a trace is a scenario with `completed_events`. The reader takes all that
//! ARE writes, which is more than ARE reads. The writer keeps to what ARE reads, and puts the rest
//! under keys named `soundstage`.

mod argument;
mod completed;
mod document;
mod export;
mod noise;
mod planned;
mod printed;
mod python;
mod restore;
mod source;
mod subset;

pub use document::{App, Document, Event, Extension, FORMAT, VERSION};
pub use export::completed_events;
pub use source::{MAX_BYTES, decode, read_alone};
pub(crate) use source::{check_size, read_bytes, read_text, with_world};
