//! What passes between the parent and a worker, as JSON lines. Each line in but `Forget` has one line
//! out.

use serde::{Deserialize, Serialize};
use soundstage_api::experiment::Prompt;
use soundstage_api::model::{Conversation, Reply};
use soundstage_episode::driver::{Interrupt, Timed};
use soundstage_episode::judge::Question;
use soundstage_models::judge::Consultation;

use crate::review::{Review, Reviewed};
use crate::scene::{Act, Scene};
use crate::survey::Survey;
use crate::task::{Finished, Task};

#[derive(Serialize, Deserialize)]
pub(crate) enum ToWorker {
    Start(u64, Box<Task>),
    Answer(u64, Result<Input, Interrupt>),
    /// Starts an episode that the parent plays itself.
    Hold(u64, Box<Task>),
    Act(u64, Act),
    /// With the name of the parent's judge model.
    Review(u64, Box<Review>, Option<String>),
    Survey(u64, Box<Task>),
    /// Episodes that nobody will ask about again.
    Forget(Vec<u64>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromWorker {
    Ask(Need),
    /// A held episode waits for an act. The first comes with its tools, as JSON.
    Show(Scene, Option<String>),
    Done(Finished),
    Reviewed(Reviewed),
    /// `None` for a scenario that cannot be built.
    Surveyed(Option<Survey>),
}

/// Something that an episode takes from outside.
#[derive(Serialize, Deserialize)]
pub enum Need {
    Think {
        is_expert: bool,
        conversation: Conversation,
    },
    /// A procedure's question to a model, which is answered as `Think` is.
    Prompt(Prompt),
    Converse {
        line: String,
        patience: f64,
    },
    Judge(Question),
}

/// The answer to the [`Need`] of the same name. A run folder's journals hold these.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Think(Timed<Reply>),
    Converse(Timed<Option<String>>),
    Judge(Consultation),
}
