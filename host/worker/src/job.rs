//! A job is any work that runs pack code. It is defined in the crate that needs it.

use std::error::Error;
use std::sync::Arc;
use std::{fmt, io};

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use soundstage_api::Bytes;
use soundstage_engine::Broke;
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::trace::SuppliedFiles;

use crate::confinement::Cures;
use crate::parent::ParentFiles;
use crate::protocol::Start;
use crate::scenario_cache::ScenarioCache;
use crate::{Parent, Places};

/// It must be a function of itself and of its inputs, because it is run again if its worker is lost.
pub trait Job: Serialize + DeserializeOwned {
    /// No two kinds have the same.
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;

    /// The worker's side.
    fn run(self, context: &Context) -> Result<Self::Output>;

    /// What its worker must be able to open, beside its packs.
    fn places(&self) -> Places {
        Places::default()
    }

    /// The job without a file that it holds, and that file, which would be slow to send as JSON.
    fn without_file(&self) -> Option<(Self, Bytes)> {
        None
    }

    /// Puts the two together again.
    fn with_file(self, _: Bytes) -> Self {
        self
    }
}

/// One entry in the table that a worker [serves](crate::serve).
#[derive(Clone, Copy)]
pub struct JobKind {
    pub(crate) name: &'static str,
    pub(crate) run: fn(Start, &Context) -> Result<Box<RawValue>>,
}

impl JobKind {
    pub const fn of<J: Job>() -> Self {
        Self {
            name: J::NAME,
            run: |Start { job, file, .. }, context| {
                let job = file.into_iter().fold(serde_json::from_str(job.get())?, J::with_file);
                Ok(to_raw_value(&job.run(context)?)?)
            },
        }
    }
}

/// What a job has in its worker.
pub struct Context {
    pub registry: Arc<Registry>,
    pub parent: Arc<Parent>,
    pub(crate) has_files: bool,
    pub(crate) scenarios: Arc<ScenarioCache>,
}

impl Context {
    pub fn files(&self) -> SuppliedFiles {
        if self.has_files { SuppliedFiles::of(ParentFiles) } else { SuppliedFiles::default() }
    }
}

/// Why a job gave no output.
#[derive(Debug, Serialize, Deserialize)]
pub enum Failure {
    /// What the user gave is at fault.
    Refused(String),
    /// A pack panicked, crashed or outgrew its memory.
    Broke(String),
    Hung(String),
    /// The batch is stopping. Its budget tells why.
    Paused,
    /// A failure of ours, which says nothing about the job.
    Ours(String),
}

impl Failure {
    pub(crate) fn of(error: &anyhow::Error) -> Self {
        (if is_breakage(error) { Self::Broke } else { Self::Refused })(format!("{error:#}"))
    }

    pub(crate) fn with_cure(mut self, cures: &Cures) -> Self {
        if let Self::Refused(how) | Self::Broke(how) = &mut self {
            cures.add_to(how);
        }
        self
    }

    pub(crate) fn ours(error: impl Into<anyhow::Error>) -> Self {
        Self::Ours(format!("{:#}", error.into()))
    }
}

/// Whether a pack or the machine is at fault, and not what the user gave.
pub fn is_breakage(error: &anyhow::Error) -> bool {
    error.is::<Broke>() || error.chain().any(is_full_disk)
}

fn is_full_disk(cause: &(dyn Error + 'static)) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    // It does not give the error that it wraps as its source.
    let of_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
    let kind = cause.downcast_ref().map(io::Error::kind).or_else(of_json);
    matches!(kind, Some(StorageFull | QuotaExceeded | FileTooLarge))
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Refused(how) | Self::Broke(how) | Self::Hung(how) | Self::Ours(how) => how,
            Self::Paused => "the run was paused",
        })
    }
}

impl From<Failure> for anyhow::Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Broke(how) | Failure::Hung(how) => Broke(how).into(),
            other => anyhow!("{other}"),
        }
    }
}
