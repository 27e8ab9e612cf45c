//! Records a run, judges it again, and replays it.
//!
//! A trace holds the scenario and every input of the run: the agent's calls, the judge model's
//! answers, and the bytes of the files that were read. It needs nothing else but the packs.

mod difference;
mod files;
mod fingerprint;
mod record;
mod recorded;
mod replay;

pub use difference::Difference;
pub use files::SuppliedFiles;
pub use record::{Agent, Recording};
pub use recorded::Trace;
pub use replay::Replay;
