//! Apps: state plus tools.

mod adapter;
mod arguments;
mod context;
mod parameters;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use adapter::AppFactory;
pub use arguments::Arguments;
pub use context::Context;
pub use parameters::Parameters;

use crate::AppClass;
use crate::json::{parse_saved, to_json};
use crate::wire::{ComponentInfo, StateRules, ToolInfo};

/// An app. [`#[app]`](macro@crate::app) implements this; its methods are not for authors.
///
/// The serde form of the type is the app's snapshot, so it must hold all of the state.
pub trait App:
    AppClass + Clone + Default + Serialize + DeserializeOwned + Send + Sync + 'static
{
    #[doc(hidden)]
    fn describe() -> ComponentInfo;

    #[doc(hidden)]
    fn tools() -> Vec<ToolInfo>;

    /// An `Err` is a call that never reached the tool, or whose effects are to be dropped.
    #[doc(hidden)]
    fn dispatch(&self, tool: u32, args: &Arguments, context: &mut Context)
    -> Result<Outcome<Self>>;

    #[doc(hidden)]
    fn load_state(saved: Option<&str>, _: &mut Context) -> Result<Self> {
        parse_saved(saved)
    }

    #[doc(hidden)]
    fn save_state(&self) -> Result<String> {
        to_json(self)
    }

    #[doc(hidden)]
    fn state_rules() -> StateRules {
        StateRules::default()
    }

    #[doc(hidden)]
    fn compared_state(&self) -> Result<String> {
        to_json(self)
    }

    #[doc(hidden)]
    fn wake_up(&mut self, _: &mut Context) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn start_society(&mut self, _: &mut Context) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn step_society(&mut self, _: &mut Context, _tick: f64) -> Result<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn schedule_noise(&self, _: &mut Context, _spare: &str, _delays: &[f64]) -> Result<()> {
        Ok(())
    }
}

/// A tool's JSON or its error, and the app afterwards if the tool could change it.
pub struct Outcome<A> {
    pub result: Result<String>,
    pub next: Option<A>,
}
