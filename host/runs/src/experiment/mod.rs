//! Experiments: built by interview, swept, recorded and compared.
//!
//! An [`Experiment`] is a file. Its sweep makes [`Variant`]s, and each repeat of a variant is a
//! [`Trial`]. The trials of one command share a run folder, and a [`Report`] is made from any
//! number of those.

mod conclusion;
mod csv;
mod datasets;
mod file;
mod interview;
mod plan;
mod report;
mod trial;
mod variant;

pub(crate) use conclusion::TrialCopier;
pub use conclusion::trial_page;
pub use file::{Change, Experiment};
pub use interview::{Interview, Question, Respondent};
pub use plan::Plan;
pub use report::{Difference, Figure, Report, TrialSummary, VariantSummary};
pub use trial::Trial;
pub use variant::Variant;
