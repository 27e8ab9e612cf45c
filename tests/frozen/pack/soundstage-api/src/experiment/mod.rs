//! Procedures: scenarios that drive their own run, and the components that they are given.
//!
//! ```
//! use soundstage_api::prelude::*;
//!
//! #[config]
//! struct Quiz {
//!     /// Which questions should be asked?
//!     questions: Dataset<Question>,
//!     /// Which evaluator should score the answers?
//!     #[default("token-f1")]
//!     evaluator: Nested<Scorer>,
//! }
//!
//! #[derive(Deserialize, JsonSchema)]
//! struct Question {
//!     text: String,
//!     answer: String,
//! }
//!
//! /// Ask a model questions, and score its answers.
//! #[procedure(tags("model"))]
//! async fn quiz(lab: &mut Lab, quiz: &Quiz) -> Result<()> {
//!     let mut scores = lab.tracker("quiz");
//!     for question in lab.load(&quiz.questions).await? {
//!         let reply = lab.ask(Prompt::new(question.text)).await?;
//!         let score = lab.call(&quiz.evaluator, &Pair::of(reply.text, question.answer)).await?;
//!         scores.add("score", score);
//!     }
//!     let mean = scores.average("score")?;
//!     lab.result().set("score_mean", mean).pass_if(mean >= 0.8, "the mean score is below 0.8");
//!     Ok(())
//! }
//! ```

mod adapter;
mod dataset;
mod lab;
mod nested;
mod prompt;
mod record;

use anyhow::Result;

pub(crate) use adapter::CallableFactory;
pub use dataset::Dataset;
pub(crate) use dataset::DatasetFactory;
pub use lab::{Folders, Lab};
pub use nested::{Interface, Nested, Pair, Procedure, Scorer};
pub use prompt::Prompt;
pub use record::{Measure, ResultBuilder, Tracker, Turn};

use crate::Component;

/// A procedure or a nested component. [`#[procedure]`](macro@crate::procedure) and
/// [`#[component]`](macro@crate::component) implement this for a function.
pub trait Callable: Component {
    /// What it takes and gives.
    type Interface: Interface;

    /// Answers one call. The config lasts for the trial, so it can hold state between calls.
    ///
    /// Await only the [`Lab`]: there is no runtime to wake anything else.
    fn call(
        &self,
        lab: &mut Lab,
        input: <Self::Interface as Interface>::Input,
        config: &mut Self::Config,
    ) -> impl Future<Output = Result<<Self::Interface as Interface>::Output>> + Send;
}
