//! Makes a run's moves, and saves it as it goes.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use soundstage_api::wire::Criterion;
use soundstage_engine::Catalog;
use soundstage_episode::Outcome;
use soundstage_episode::society::{Event, Model, Society, SocietyIo, What};
use soundstage_formats::files::write_atomically;

use crate::society::SocietyFolder;
use crate::society::artifacts::MoveContext;
use crate::society::checkpoint::{self, Progress};
use crate::society::job::{Message, ParentChannel, Position, RemoteModel, SocietyJob};
use crate::society::opening::{Opener, Opening, Settings};
use crate::society::replay::{self, Replay};
use crate::society::steps::Entry;
use crate::store::{FORMAT, Row, kind};

/// A larger society's agents get no files of their own, and are read from the checkpoint.
const MOST_EXPORTED: usize = 1000;

pub(crate) struct Runner<'a> {
    catalog: &'a dyn Catalog,
    parent: &'a ParentChannel<'a>,
    folder: PathBuf,
    has_model: bool,
    society: Society,
    settings: Settings,
    progress: Progress,
    replay: Replay,
    began: Instant,
    next_checkpoint: Instant,
}

impl<'a> Runner<'a> {
    /// Checks all that can be checked before anything is written. The run then has a checkpoint.
    pub fn open(
        catalog: &'a dyn Catalog,
        SocietyJob { request, folder, is_under_way }: &SocietyJob,
        parent: &'a ParentChannel<'a>,
    ) -> Result<Self> {
        let beat = || parent.beat();
        let opener = Opener::new(request, &beat)?;
        let opening = match is_under_way {
            true => opener.resume(catalog, folder.as_ref())?,
            false => opener.begin(catalog)?,
        };
        let manifest = opener.manifest(&opening)?.into();
        let Opening { society, settings, progress, warnings } = opening;
        let (earlier, is_branch) = (progress.clone().into(), settings.from.is_some());
        parent.ask::<()>(Message::Opened { manifest, earlier, is_branch, warnings })?;
        let mut runner = Self {
            catalog,
            parent,
            replay: Replay::new(folder.as_ref(), settings.replay, progress.sequence),
            folder: folder.into(),
            has_model: request.model.is_some(),
            began: Instant::now(),
            next_checkpoint: Instant::now(),
            society,
            settings,
            progress,
        };
        match is_under_way {
            true => runner.tidy()?,
            false => runner.start()?,
        }
        Ok(runner)
    }

    pub fn position(&self) -> Position {
        let moves = |entries: &[Entry]| entries.iter().map(Entry::moves).sum::<u64>();
        let (Progress { entry, within, .. }, entries) = (&self.progress, &self.settings.steps);
        Position {
            agents: self.society.agents().len(),
            step: self.society.steps(),
            errors: self.society.failures().count,
            made: moves(&entries[..*entry]) + within,
            all: moves(entries),
        }
    }

    /// Makes the next move, and tells whether there was one. After an error, only a resumed run can go on.
    pub fn advance(&mut self) -> Result<bool> {
        let Some(entry) = self.settings.steps.get(self.progress.entry).cloned() else {
            return Ok(false);
        };
        self.progress.moves += 1;
        let place = self.progress.entry;
        let artifact = self.make_move(|society, io| {
            let context = MoveContext { society, io, entry: place };
            match &entry {
                Entry::Run(run) => context.society.step(run.tick, context.io).map(|()| None),
                Entry::Ask(ask) => context.ask(ask).map(Some),
                Entry::Intervene(intervention) => context.intervene(intervention).map(Some),
                Entry::Questionnaire(questionnaire) => context.poll(questionnaire).map(Some),
            }
        })?;
        self.measure(artifact.is_none())?;
        if let Some(artifact) = artifact {
            write_atomically(&self.folder.join(&artifact.path), artifact.text.as_bytes())?;
            self.progress.artifacts.push(artifact.path);
            self.progress.problems.extend(artifact.problem);
        }

        self.progress.within += 1;
        if self.progress.within == entry.moves() {
            (self.progress.entry, self.progress.within) = (place + 1, 0);
        }
        let is_last = self.progress.entry == self.settings.steps.len();
        if is_last || self.is_branch_point() || Instant::now() >= self.next_checkpoint {
            self.checkpoint()?;
        }
        Ok(true)
    }

    /// Judges the society. Its row has no key yet.
    pub fn finish(self) -> Result<(Society, (Row, Vec<Criterion>))> {
        let criteria = self.settings.validation.judge(self.catalog, &self.society, &self.progress);
        SocietyFolder::open(&self.folder)?.export(MOST_EXPORTED, &|| self.parent.beat())?;
        let Progress { steps, model_calls, tokens, .. } = self.progress;
        let outcome = Outcome::new(kind::SOCIETY, self.settings.seed, criteria.clone());
        let row =
            Row { steps, tokens: (model_calls > 0).then_some(tokens), ..Row::of("", &outcome) };
        Ok((self.society, (row, criteria)))
    }

    fn start(&mut self) -> Result<()> {
        replay::cut(&self.folder, 0)?;
        if let Some(branch) = &self.settings.from {
            replay::inherit(&self.folder, &branch.run, self.progress.moves)?;
        } else {
            self.replay.add_agents(&self.society)?;
            self.make_move(Society::start)?;
            self.measure(true)?;
            self.replay.seal(0)?;
        }
        self.save()
    }

    /// Puts right what a kill may have left half done.
    fn tidy(&mut self) -> Result<()> {
        replay::cut(&self.folder, self.progress.moves + 1)?;
        self.schedule_checkpoint(Duration::ZERO);
        self.keep_if_branch_point()
    }

    fn make_move<T>(
        &mut self,
        work: impl FnOnce(&mut Society, &mut SocietyIo) -> Result<T>,
    ) -> Result<T> {
        let mut model =
            RemoteModel { parent: self.parent, number: self.progress.moves, unsent: Vec::new() };
        let mut witness = |event: Event| {
            if let What::Thought(Ok(reply)) = event.what {
                self.progress.model_calls += 1;
                self.progress.tokens += reply.usage.unwrap_or_default();
            }
            // Not for a call, as an agent may make those in an endless loop.
            if !matches!(event.what, What::Called { .. }) {
                self.parent.beat();
            }
            self.replay.witness(event);
        };
        let model = self.has_model.then_some(&mut model as &mut dyn Model);
        let made = work(&mut self.society, &mut SocietyIo { model, witness: Some(&mut witness) })?;
        self.replay.check().map(|()| made)
    }

    /// The replay has one set of figures for each step, though a later move may change them.
    fn measure(&mut self, is_recorded: bool) -> Result<()> {
        let Self { society, replay, settings, parent, .. } = self;
        let mut witness = |event: Event| replay.witness(event);
        let witness = is_recorded.then_some(&mut witness as &mut dyn FnMut(Event));
        let mut figures = society.statistics(&mut SocietyIo { model: None, witness })?;
        figures.extend(settings.record.read(society, |reading| {
            parent.beat();
            if is_recorded {
                replay.add_reading(society, reading);
            }
        })?);
        figures.retain(|(_, value)| value.is_finite());
        if is_recorded {
            replay.add_figures(society, &figures)?;
        }
        self.progress.figures = figures;
        Ok(())
    }

    /// Whether this is a place to branch from: the start, the end of a `run`, or a step that was asked for.
    fn is_branch_point(&self) -> bool {
        let Progress { entry, within, .. } = self.progress;
        let ends_run = entry
            .checked_sub(1)
            .is_none_or(|last| matches!(self.settings.steps[last], Entry::Run(_)));
        match within {
            0 => ends_run,
            _ => self
                .settings
                .checkpoint_every
                .is_some_and(|every| self.society.steps().is_multiple_of(every)),
        }
    }

    fn keep_if_branch_point(&self) -> Result<()> {
        match self.is_branch_point() {
            true => checkpoint::keep(&self.folder, self.society.steps()),
            false => Ok(()),
        }
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.replay.seal(self.progress.moves)?;
        self.save()
    }

    fn save(&mut self) -> Result<()> {
        let began = Instant::now();
        let (progress, society) = (&mut self.progress, &self.society);
        (progress.format, progress.agents) = (FORMAT, society.agents().len());
        (progress.steps, progress.time) = (society.steps(), society.world().now());
        progress.sequence = self.replay.sequence();
        progress.errors = society.failures().clone();
        checkpoint::save(&self.folder, progress, society, &|| self.parent.beat())?;
        self.keep_if_branch_point()?;
        self.parent.ask::<()>(Message::Saved)?;
        self.schedule_checkpoint(began.elapsed());
        Ok(())
    }

    /// Checkpoints take at most a twentieth of the time, and thin out so that a long run has few files.
    fn schedule_checkpoint(&mut self, cost: Duration) {
        let usual =
            (self.began.elapsed() / 20).clamp(Duration::from_secs(1), Duration::from_secs(60));
        self.next_checkpoint = Instant::now() + usual.max(20 * cost);
    }
}
