//! From a name to a built world: packs, scenario files, data sets and traces.

pub mod are;
pub mod datasets;
pub mod registry;
pub mod trace;
