//! Apps: state plus tools.

mod adapter;
mod arguments;
mod context;
mod numbers;
mod parameters;

use anyhow::{Result, anyhow};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use adapter::AppFactory;
pub use arguments::Arguments;
pub use context::Context;
pub use parameters::Parameters;

use crate::AppClass;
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

pub fn to_json<T: Serialize + ?Sized>(value: &T) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

/// Reads an app's saved state. No state, or an empty one, is the default state.
pub fn parse_saved<T: DeserializeOwned + Default>(saved: Option<&str>) -> Result<T> {
    let inside = |json: &str| json.strip_prefix('{')?.strip_suffix('}').map(|s| s.trim().len());
    match saved {
        Some(json) if inside(json) != Some(0) => serde_json::from_str(json).or_else(|_| {
            // Slower, so it is only for a state that does not read as it stands.
            serde_path_to_error::deserialize(numbers::LooseNumbers(parse(json)?)).map_err(placed)
        }),
        _ => Ok(T::default()),
    }
}

/// Reads JSON that is part of a larger text, so a fault is placed by its path and not by its line.
pub(crate) fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).or_else(|_| {
        // Tracking the path slows reading, so it is done only once there is a fault to place.
        serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
            .map_err(placed)
    })
}

fn placed(error: serde_path_to_error::Error<serde_json::Error>) -> anyhow::Error {
    let cause = error.inner().to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    match error.path().iter().next() {
        Some(_) => anyhow!("at `{}`: {cause}", error.path()),
        None => anyhow!("{cause}"),
    }
}
