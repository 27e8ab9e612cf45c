//! Residents: the agents of a society.

mod actor;
mod adapter;
mod instruct;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use actor::Actor;
pub(crate) use adapter::ResidentFactory;

use crate::wire::{ComponentInfo, group};

/// An agent that lives in a society, to be passed to [`Registry::resident`](crate::Registry::resident).
///
/// The struct is all of its state: that is what a checkpoint saves. Its name is the `agent_type`, and
/// its comment the description. Fields start from the profile's entries of the same names, so give it
/// `#[serde(default)]`.
///
/// ```
/// use soundstage_api::prelude::*;
///
/// /// Keeps a diary of what it sees.
/// #[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
/// #[serde(default)]
/// struct DiaristAgent {
///     diary: List<String>,
/// }
///
/// impl Resident for DiaristAgent {
///     async fn step(&mut self, me: &mut Actor, _tick: f64) -> Result<()> {
///         self.diary.push(me.observe().await?.to_string());
///         Ok(())
///     }
///
///     async fn ask(&mut self, me: &mut Actor, question: &str) -> Result<String> {
///         me.prompt(format!("Your diary: {}\n\n{question}", json!(self.diary))).await
///     }
/// }
/// ```
///
/// Each method runs on a clone. After an `Err` or a panic the resident is as it was before, though the
/// calls that it had made stand; the error is recorded, and the society goes on.
///
/// Await only the [`Actor`]: there is no runtime to wake anything else.
pub trait Resident:
    Clone + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static
{
    /// Whether a society that has it is refused unless a model is given.
    const NEEDS_MODEL: bool = false;

    /// Runs once, before the society's first step.
    fn start(&mut self, _me: &mut Actor) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }

    /// Lives through one step of `tick` seconds.
    fn step(&mut self, me: &mut Actor, tick: f64) -> impl Future<Output = Result<()>> + Send;

    /// Answers a question or follows an instruction. Under a question, the host refuses every tool that
    /// is not read-only.
    fn ask(
        &mut self,
        me: &mut Actor,
        question: &str,
    ) -> impl Future<Output = Result<String>> + Send;
}

pub(crate) fn describe<R: Resident>() -> ComponentInfo {
    let schema = schemars::schema_for!(R);
    let description = schema.get("description").and_then(|text| text.as_str()).unwrap_or_default();
    ComponentInfo {
        id: R::schema_name().into(),
        group: group::RESIDENT.into(),
        summary: description.split("\n\n").next().unwrap_or_default().replace('\n', " "),
        tags: R::NEEDS_MODEL.then(|| "model".into()).into_iter().collect(),
        config: schema.into(),
        ..ComponentInfo::default()
    }
}
