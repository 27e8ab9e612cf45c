//! Plays episodes in worker processes, one or thousands.
//!
//! Workers run all pack code, and nothing else. The parent owns the models, the agent's program, the
//! storage, and each episode's inputs, so an episode whose worker dies is played again from those
//! inputs without asking anyone twice.

mod held;
mod holding;
mod inputs;
mod journal;
mod line;
mod playing;
mod pool;
pub mod procedure;
mod process;
mod program;
mod program_files;
mod protocol;
mod review;
mod scene;
mod services;
mod survey;
mod task;
mod timeline;
mod worker;

pub use held::Held;
pub use inputs::{Inputs, Spent, tokens_in};
pub use journal::Journal;
pub use playing::Built;
pub use pool::Pool;
pub use process::{Process, WorkerLimits, crashed, hung};
pub use program::program_name;
pub use program_files::ProgramFiles;
pub use protocol::{Input, Need};
pub use review::{Review, Reviewed};
pub use scene::{Act, Fault, Offer, Refusal, Scene};
pub use services::{Models, Services};
pub use survey::Survey;
pub use task::{Finished, Locator, Played, Task, TraceForm};
pub use timeline::Moment;
pub use worker::serve;
