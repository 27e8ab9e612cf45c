//! `experiment`

mod build;
mod respondent;
mod run;

pub use build::build;
pub use run::run;
