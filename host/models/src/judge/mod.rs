//! Rules on free text with a judge model, and keeps its answers.
//!
//! A [`CachedJudge`] puts each question to the model once. Its answers go into the trace, so judging
//! that trace again needs no model and gives the same verdict.

mod answer;
mod cached;
mod fence;
mod marker;
mod prompt;
mod voting;

pub use answer::ruling;
pub use cached::{CachedJudge, Fallback, JudgeError};
