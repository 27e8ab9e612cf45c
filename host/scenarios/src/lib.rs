//! From a name to a built world: packs, scenario files, data sets, suites and traces.

pub mod are;
pub mod datasets;
pub mod gather;
pub mod python;
pub mod registry;
mod source;
pub mod suite;
pub mod trace;
pub mod yaml;

pub use source::{
    BuildOptions, Built, Named, ScenarioFile, ScenarioSource, WorldFile, files_folder,
};
