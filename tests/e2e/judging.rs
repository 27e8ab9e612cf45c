//! Verdicts and their reasons, while an episode runs and from its trace.

mod matching;
mod model;
mod reasons;
mod recorded;
mod third_party;
mod turns;
