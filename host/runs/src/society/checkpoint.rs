//! A checkpoint is one file of JSON lines: the run's progress, the environments, and then each agent.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_episode::society::{Failures, SavedAgent, SavedSociety, Society};
use soundstage_formats::files::{draft, link_atomically, persist};

use crate::society::files;
use crate::store::FORMAT;

pub const FOLDER: &str = "checkpoints";
/// A worker writes the file, and the parent reads it.
const MAX_LINE_BYTES: u64 = 1 << 30;
const LATEST: &str = "latest.jsonl";

/// How far a run has got. It is small, so a reader need not go beyond it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    pub format: u32,
    /// Counted on from the run that this one branched from.
    pub moves: u64,
    /// The rows of the replay that have a `sequence`, likewise.
    #[serde(default)]
    pub sequence: u64,
    /// The entry of the steps file that is under way, and how many of its moves are made.
    pub entry: usize,
    pub within: u64,
    pub steps: u64,
    pub time: f64,
    pub agents: usize,
    pub errors: Failures,
    /// The statistics after the last move.
    pub figures: Vec<(String, f64)>,
    pub model_calls: u64,
    pub tokens: Usage,
    pub artifacts: Vec<String>,
    /// Questions and interventions that could not be carried out.
    pub problems: Vec<String>,
}

/// Replaces the latest checkpoint.
pub fn save(run: &Path, progress: &Progress, society: &Society, beat: &dyn Fn()) -> Result<()> {
    let (folder, (saved, agents)) = (run.join(FOLDER), society.save()?);
    let unwritten = || files::cannot_write(&folder);
    let draft = draft(&folder).with_context(unwritten)?;
    let mut file = BufWriter::with_capacity(1 << 16, draft.as_file());
    write_line(&mut file, progress)
        .and_then(|()| write_line(&mut file, &saved))
        .with_context(unwritten)?;
    for agent in agents {
        write_line(&mut file, &agent?).with_context(unwritten)?;
        beat();
    }
    file.into_inner().map_err(|error| error.into_error()).with_context(unwritten)?;
    persist(draft, &folder.join(LATEST)).with_context(unwritten)
}

fn write_line(file: &mut impl Write, value: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *file, value)?;
    Ok(file.write_all(b"\n")?)
}

/// Keeps the latest checkpoint for good, as that of this step.
pub fn keep(run: &Path, step: u64) -> Result<()> {
    let folder = run.join(FOLDER);
    link_atomically(&folder.join(LATEST), &folder.join(format!("step-{step:06}.jsonl")))
        .with_context(|| files::cannot_write(&folder))
}

/// The steps whose checkpoints are kept.
pub fn kept(run: &Path) -> Result<Vec<(u64, PathBuf)>> {
    files::numbered(&run.join(FOLDER), "step-", ".jsonl")
}

pub fn exists(run: &Path) -> bool {
    run.join(FOLDER).join(LATEST).exists()
}

/// An open checkpoint. It stays as it was, even if the run goes on.
pub struct Checkpoint {
    pub progress: Progress,
    lines: Lines,
}

struct Lines {
    path: PathBuf,
    file: BufReader<File>,
    line: String,
}

impl Lines {
    fn next<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.line.clear();
        let read = self
            .file
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_line(&mut self.line)
            .map_err(anyhow::Error::from);
        read.and_then(|_| Ok(serde_json::from_str(&self.line)?)).with_context(|| {
            format!(
                "{} is damaged; branch from an earlier one with --from and --at",
                self.path.display()
            )
        })
    }
}

impl Checkpoint {
    /// The one that was kept at this step, or else the latest.
    pub fn open(run: &Path, at: Option<u64>) -> Result<Self> {
        let Some(step) = at else {
            ensure!(exists(run), "{} has no checkpoint yet", run.display());
            return Self::read(run.join(FOLDER).join(LATEST));
        };
        let kept = kept(run)?;
        if let Some((_, path)) = kept.iter().find(|(its, _)| *its == step) {
            return Self::read(path.clone());
        }
        let latest = Self::open(run, None)?;
        if latest.progress.steps == step {
            return Ok(latest);
        }
        let mut steps: Vec<_> =
            kept.iter().map(|(step, _)| *step).chain([latest.progress.steps]).collect();
        steps.dedup();
        bail!(
            "{} has no checkpoint at step {step}, only at {steps:?}; --checkpoint-every keeps more",
            run.display()
        )
    }

    fn read(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut lines = Lines { path, file: BufReader::new(file), line: String::new() };
        let first: serde_json::Value = lines.next()?;
        let (format, path) = (first["format"].as_u64().unwrap_or(0), lines.path.display());
        ensure!(
            format <= FORMAT.into(),
            "{path} has format {format}, but this soundstage reads up to {FORMAT}; upgrade soundstage"
        );
        let progress =
            serde_json::from_value(first).with_context(|| format!("{path} is damaged"))?;
        Ok(Self { progress, lines })
    }

    pub fn contents(self) -> Result<(SavedSociety, impl Iterator<Item = Result<SavedAgent>>)> {
        let Self { progress, mut lines } = self;
        Ok((lines.next()?, (0..progress.agents).map(move |_| lines.next())))
    }
}
