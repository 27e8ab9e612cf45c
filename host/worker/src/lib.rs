//! Runs pack code in worker processes, confined, so that it harms nobody and a crash or a hang costs one job.
//!
//! Workers run all pack code, and nothing else. The parent owns the models, the agent's program, the
//! files and the storage. It answers each of a job's requests and keeps the answer, so a job whose
//! worker dies is run again from those answers without asking anyone twice.

mod confinement;
mod inbox;
mod input_journal;
mod job;
mod journal;
mod launcher;
mod live_inputs;
pub mod options;
mod parent;
mod play;
mod pool;
mod private_folder;
mod probe;
pub mod procedure;
mod process;
mod program;
mod program_files;
mod protocol;
mod read_suite;
mod recording;
mod relay;
mod remote_episode;
mod remote_job;
mod review;
mod scenario_cache;
mod serve;
mod services;
mod survey;
mod task;
mod threads;
mod timeline;

pub use confinement::{Places, can_confine};
pub use input_journal::{InputJournal, Spent, tokens_in};
pub use job::{Context, Failure, Job, JobKind, is_breakage};
pub use journal::Journal;
pub use launcher::Launcher;
pub use live_inputs::LiveInputs;
pub use parent::Parent;
pub use pool::Pool;
pub use process::WorkerLimits;
pub use program_files::ProgramFiles;
pub use recording::ReviewRecording;
pub use remote_episode::RemoteEpisode;
pub use remote_job::{Mode, Progress, RemoteJob};
pub use review::{Review, Reviewed};
pub use serve::serve;
pub use services::{Models, Services};
pub use survey::Survey;
pub use task::{Played, Task, TraceForm};
pub use timeline::Moment;

/// Those that are defined here.
pub const JOBS: &[JobKind] = &[
    JobKind::of::<Task>(),
    JobKind::of::<Review>(),
    JobKind::of::<ReviewRecording>(),
    JobKind::of::<soundstage_scenarios::suite::ReadSuite>(),
    JobKind::of::<probe::Probe>(),
    JobKind::of::<survey::SurveyJob>(),
];
