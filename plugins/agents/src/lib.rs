//! The built-in agents and users. The agents share one loop, and differ in how the model is asked to act.

mod dialogue;
mod native;
mod play;
mod prompt;
mod protocol;
mod react;
mod results;
mod users;

pub use dialogue::{Dialogue, NOT_RUN, Opening};
pub use protocol::parse_arguments;
use soundstage_api::Pack;
use soundstage_api::prelude::*;

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("agents", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.agent(native_agent);
    registry.agent(react_agent);
    registry.user(users::scripted_user);
    registry.user(users::model_user);
}

/// How much of what the tools return is shown to the model.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// A tool's result is cut after this many characters.
    max_result_chars: usize,
    /// Only this many pictures, the latest, stay in the conversation.
    max_images: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self { max_result_chars: 100_000, max_images: 5 }
    }
}

/// Acts through the model's own tool calling, with any number of calls a step.
#[agent(id = "default", tags("model"))]
async fn native_agent(seat: &mut Seat, config: Config) -> Result<()> {
    play::play::<native::Native>(seat, config).await
}

/// Acts through plain text, with one thought and one action a step. Suits any chat model.
#[agent(id = "react", tags("model"))]
async fn react_agent(seat: &mut Seat, config: Config) -> Result<()> {
    play::play::<react::React>(seat, config).await
}
