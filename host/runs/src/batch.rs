//! Many episodes into a run folder. Each result is stored as it arrives.

use anyhow::Result;
use parking_lot::Mutex;
use soundstage_episode::judge::Verdict;
use soundstage_formats::files::Survives;
use soundstage_formats::for_each_side_by_side;
use soundstage_models::Stop;
use soundstage_worker::{Failure, Pool, Services, Task};

use crate::OnChange;
use crate::store::{EpisodeResult, Manifest, Planned, Row, Run, RunWriter};

/// One episode of a run, or why it cannot be played.
pub struct PlannedEpisode {
    pub planned: Planned,
    pub task: Result<Task, String>,
    pub former_key: Option<String>,
}

/// Something that gives one row of a run.
pub trait Work: Sync {
    fn planned(&self) -> &Planned;

    /// Adds its result to the run. `None` if the run is stopping.
    fn perform(&self, writer: &RunWriter, pool: &Pool, services: &Services) -> Result<Option<Row>>;

    /// Its episode, if it is one that can be played.
    fn episode(&self) -> Option<Task>;

    /// Its own models, if they are not the run's.
    fn services<'a>(&'a self, run: &'a Services) -> &'a Services {
        run
    }

    /// The key that the first release gave it.
    fn former_key(&self) -> Option<&str>;

    /// Takes over whatever it keeps under an earlier key, beside its row and its journal.
    fn take_over(&self, _key: &str, _writer: &RunWriter) -> Result<()> {
        Ok(())
    }

    /// An input of its stored result that no key stands for, and that has changed since.
    fn changed_input(&self, _writer: &RunWriter) -> Option<String> {
        None
    }
}

impl PlannedEpisode {
    /// [`Work::perform`], with `other_files` written before the row.
    pub(crate) fn play(
        &self,
        writer: &RunWriter,
        pool: &Pool,
        services: &Services,
        other_files: impl FnOnce(&Row) -> Result<()>,
    ) -> Result<Option<Row>> {
        let key = &self.planned.key;
        let add = |result: EpisodeResult| {
            // To wait for the disk takes longer than to play it again.
            let survives = if result.row.was_paid() { Survives::PowerCut } else { Survives::Kill };
            writer.add_with(&self.planned, result, survives, other_files).map(Some)
        };
        let played = match &self.task {
            Ok(task) => {
                let task = Task { stored_world: writer.last_world(&self.planned), ..task.clone() };
                pool.play(&task, services, Some(writer.journal(key)?))
            }
            Err(reason) => Err(Failure::Refused(reason.clone())),
        };
        match played {
            Ok(played) => add(EpisodeResult::of(key, &played)),
            Err(Failure::Paused) => Ok(None),
            Err(Failure::Refused(reason)) => add(Row::error(key, reason).into()),
            Err(ours) => Err(ours.into()),
        }
    }
}

impl Work for PlannedEpisode {
    fn planned(&self) -> &Planned {
        &self.planned
    }

    fn perform(&self, writer: &RunWriter, pool: &Pool, services: &Services) -> Result<Option<Row>> {
        self.play(writer, pool, services, |_| Ok(()))
    }

    fn episode(&self) -> Option<Task> {
        self.task.clone().ok()
    }

    fn former_key(&self) -> Option<&str> {
        self.former_key.as_deref()
    }
}

/// Work that is about to be played into a run folder.
pub struct Batch<'a, W> {
    pub work: &'a [W],
    pub manifest: Manifest,
    pub writer: &'a RunWriter,
    pub pool: Pool,
    pub services: &'a Services,
    pub in_flight: usize,
    pub on_change: OnChange,
}

impl<W: Work> Batch<'_, W> {
    /// Makes the folder this run's. `earlier` is the manifest that it has, if any.
    pub fn begin(&self, earlier: Option<&Manifest>, warn: impl Fn(&String)) -> Result<()> {
        self.resume(earlier)?.iter().for_each(&warn);
        self.writer.set_manifest(&self.manifest)?;
        self.preflight_warnings().map(|warnings| warnings.iter().for_each(warn))
    }

    /// Plays the work that has no result, or only an error. `tell` hears of every result, and whether it
    /// is new. The budget then says if any was left.
    pub fn play(self, tell: impl Fn(&Planned, &Row, bool) + Sync) -> Result<Run> {
        let Self { work, manifest, writer, pool, services, in_flight, .. } = self;
        let (rows, mut to_do) = (writer.rows(), Vec::new());
        for job in work {
            let Some(row) = rows.get(&job.planned().key).filter(|row| row.is_done()) else {
                to_do.push(job);
                continue;
            };
            // Prices are no part of a result's key, so a resumed run may correct them.
            let cost = job.services(services).cost(row.tokens, row.judge_tokens).or(row.cost);
            let user_cost = job.services(services).user_cost(row.user_tokens).or(row.user_cost);
            writer.add_row(&Row { cost, user_cost, ..row.clone() })?;
            tell(job.planned(), row, false);
        }

        let manifest = Mutex::new(manifest);
        let perform = |job: &W| {
            let Some(row) = job.perform(writer, &pool, services)? else { return Ok(()) };
            // An error keeps its journal, so that its next attempt asks no model twice.
            if row.verdict != Verdict::Error {
                writer.drop_journal(&row.key)?;
            }
            let forgotten = forget_outputs(&mut manifest.lock(), services, writer);
            tell(job.planned(), &row, true);
            forgotten
        };
        let unless_stopped = |job: &&W| {
            if services.budget.stopped().is_none()
                && let Err(error) = perform(job)
            {
                services.budget.stop(Stop::Failure(format!("{error:#}")));
            }
        };
        for_each_side_by_side(&to_do, in_flight, unless_stopped)?;
        Run::open(writer.folder())
    }
}

/// A file that the agent's program turns out to write is none of its inputs.
fn forget_outputs(manifest: &mut Manifest, services: &Services, writer: &RunWriter) -> Result<()> {
    let Some(files) = &services.program_files else { return Ok(()) };
    let (outputs, before) = (files.outputs(), manifest.agent_files.len());
    manifest.agent_files.retain(|path, _| !outputs.contains(path));
    if manifest.agent_files.len() < before { writer.set_manifest(manifest) } else { Ok(()) }
}
