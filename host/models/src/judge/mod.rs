//! Rules on free text with a judge model, and keeps its answers.
//!
//! A [`Referee`] puts each question to the model once. Its answers go into the trace, so judging
//! that trace again needs no model and gives the same verdict.

mod answer;
mod consultation;
mod fence;
mod marker;
mod panel;
mod prompt;
mod referee;

pub use answer::ruling;
pub use consultation::{Consultant, JudgeError};
pub use referee::{Fallback, Referee};
