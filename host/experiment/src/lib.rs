//! Experiments: built by interview, swept, recorded and compared.
//!
//! An [`Experiment`] is a file. Its sweep makes [`Variant`]s, and each repeat of a variant is a
//! [`Trial`]. The trials of one command share a run folder, and a [`Comparison`] is made from any
//! number of those.

mod compare;
mod conclusion;
mod csv;
mod datasets;
mod file;
mod interview;
mod options;
mod plan;
mod trial;
mod variant;

pub use compare::{Comparison, Difference, Figure, Picture, TrialSummary, VariantSummary};
pub use file::{Change, Experiment};
pub use interview::{Interview, Question, Respondent};
pub use plan::{KIND, Plan};
pub use trial::Trial;
pub use variant::Variant;
