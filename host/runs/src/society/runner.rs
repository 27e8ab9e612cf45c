//! Makes a run's moves, and saves it as it goes.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use soundstage_engine::Catalog;
use soundstage_episode::Outcome;
use soundstage_episode::society::{Event, Model, Outside, Society, What};
use soundstage_formats::files::{remove, remove_temporaries, write_atomically, write_json};

use crate::society::artifacts::Occasion;
use crate::society::checkpoint::{self, Progress};
use crate::society::chronicle::Ending;
use crate::society::model::Provider;
use crate::society::opening::{Opening, Settings};
use crate::society::replay::{self, Replay};
use crate::society::steps::Entry;
use crate::society::{Chronicle, Pulse, Request};
use crate::store::{Destination, FORMAT, Planned, Row, RunWriter, kind};

/// A larger society's agents get no files of their own, and are read from the checkpoint.
const MOST_EXPORTED: usize = 1000;

pub struct Runner<'a> {
    catalog: &'a dyn Catalog,
    writer: Arc<RunWriter>,
    /// What its one row is the result of.
    planned: Planned,
    society: Society,
    settings: Settings,
    progress: Progress,
    replay: Replay,
    model: Option<Provider>,
    pulse: Pulse,
    began: Instant,
    next_checkpoint: Instant,
    pub warnings: Vec<String>,
}

impl<'a> Runner<'a> {
    /// Checks all that can be checked before it makes a folder. The run then has a checkpoint.
    pub fn open(catalog: &'a dyn Catalog, request: &Request) -> Result<Self> {
        let (folder, resume) = (request.out.clone(), request.resume);
        let is_used = resume && folder.as_ref().is_some_and(|folder| folder.exists());
        let destination = Destination { kind: kind::SOCIETY, folder, resume };
        let open = || destination.open(kind::SOCIETY);
        let writer = is_used.then(open).transpose()?;
        let is_under_way =
            writer.as_ref().is_some_and(|writer| checkpoint::exists(writer.folder()));
        let opening = match &writer {
            Some(writer) if is_under_way => request.take_up(catalog, writer.folder())?,
            _ => request.begin(catalog)?,
        };
        let writer = Arc::new(writer.map_or_else(open, Ok)?);
        remove(&writer.folder().join(Ending::FILE))?;
        remove_temporaries(&writer.folder().join(checkpoint::FOLDER));
        let manifest = request.manifest(&opening)?;
        writer.set_manifest(&manifest)?;

        let Opening { society, settings, progress, warnings } = opening;
        let model = request.model.as_ref().map(|(client, jobs)| {
            Provider::new(
                client,
                *jobs,
                writer.clone(),
                request.pulse.clone(),
                &progress,
                is_under_way && settings.from.is_none(),
            )
        });
        let mut runner = Self {
            catalog,
            planned: manifest.episodes[0].clone(),
            replay: Replay::new(writer.folder(), settings.replay),
            model: model.transpose()?,
            pulse: request.pulse.clone(),
            began: Instant::now(),
            next_checkpoint: Instant::now(),
            writer,
            society,
            settings,
            progress,
            warnings,
        };
        match is_under_way {
            true => runner.tidy()?,
            false => runner.start()?,
        }
        Ok(runner)
    }

    pub fn folder(&self) -> &Path {
        self.writer.folder()
    }

    pub fn society(&self) -> &Society {
        &self.society
    }

    /// How many moves of its steps file it has made, and how many there are.
    pub fn position(&self) -> (u64, u64) {
        let moves = |entries: &[Entry]| entries.iter().map(Entry::moves).sum::<u64>();
        let (Progress { entry, within, .. }, entries) = (&self.progress, &self.settings.steps);
        (moves(&entries[..*entry]) + within, moves(entries))
    }

    /// Makes the next move, and tells whether there was one. After an error, only a resumed run can go on.
    pub fn advance(&mut self) -> Result<bool> {
        let Some(entry) = self.settings.steps.get(self.progress.entry).cloned() else {
            return Ok(false);
        };
        self.progress.moves += 1;
        let place = self.progress.entry;
        let artifact = self.make_move(|society, outside| {
            let occasion = Occasion { society, outside, entry: place };
            match &entry {
                Entry::Run(run) => occasion.society.step(run.tick, occasion.outside).map(|()| None),
                Entry::Ask(ask) => occasion.ask(ask).map(Some),
                Entry::Intervene(intervention) => occasion.intervene(intervention).map(Some),
                Entry::Questionnaire(questionnaire) => occasion.poll(questionnaire).map(Some),
            }
        })?;
        self.measure(artifact.is_none())?;
        if let Some(artifact) = artifact {
            write_atomically(&self.folder().join(&artifact.path), artifact.text.as_bytes())?;
            self.progress.artifacts.push(artifact.path);
            self.progress.problems.extend(artifact.problem);
        }

        self.progress.within += 1;
        if self.progress.within == entry.moves() {
            (self.progress.entry, self.progress.within) = (place + 1, 0);
        }
        let is_last = self.progress.entry == self.settings.steps.len();
        if is_last || self.is_landmark() || Instant::now() >= self.next_checkpoint {
            self.checkpoint()?;
        }
        Ok(true)
    }

    /// Makes the remaining moves, and judges the society.
    pub fn finish(mut self) -> Result<Chronicle> {
        while self.advance()? {}
        let criteria = self.settings.validation.judge(self.catalog, &self.society, &self.progress);
        let folder = self.folder().to_owned();
        Chronicle::open(&folder)?.export(MOST_EXPORTED, &self.pulse)?;
        let Progress { steps, model_calls, tokens, .. } = self.progress;
        let outcome = Outcome::new(kind::SOCIETY, self.settings.seed, criteria.clone());
        let tokens = (model_calls > 0).then_some(tokens);
        let row = Row { steps, tokens, ..Row::of(&self.planned.key, &outcome) };
        self.writer.add(&self.planned, row.into())?;
        write_json(&folder.join(Ending::FILE), &Ending { format: FORMAT, criteria })?;
        Chronicle::open(&folder)
    }

    fn start(&mut self) -> Result<()> {
        replay::cut(self.folder(), 0)?;
        if let Some(branch) = &self.settings.from {
            replay::inherit(self.folder(), &branch.run, self.progress.moves)?;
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
        replay::cut(self.folder(), self.progress.moves + 1)?;
        self.schedule_checkpoint(Duration::ZERO);
        self.keep_if_landmark()
    }

    fn make_move<T>(
        &mut self,
        work: impl FnOnce(&mut Society, &mut Outside) -> Result<T>,
    ) -> Result<T> {
        self.model.as_mut().map(|model| model.begin_move(self.progress.moves)).transpose()?;
        let mut witness = |event: Event| {
            if let What::Thought(Ok(reply)) = event.what {
                self.progress.model_calls += 1;
                self.progress.tokens += reply.usage.unwrap_or_default();
            }
            // Not for a call, as an agent may make those in an endless loop.
            if !matches!(event.what, What::Called { .. }) {
                self.pulse.beat();
            }
            self.replay.witness(event);
        };
        let model = self.model.as_mut().map(|model| model as &mut dyn Model);
        let made = work(&mut self.society, &mut Outside { model, witness: Some(&mut witness) })?;
        self.replay.check().map(|()| made)
    }

    /// The replay has one set of figures for each step, though a later move may change them.
    fn measure(&mut self, is_recorded: bool) -> Result<()> {
        let Self { society, replay, settings, pulse, .. } = self;
        let mut witness = |event: Event| replay.witness(event);
        let witness = is_recorded.then_some(&mut witness as &mut dyn FnMut(Event));
        let mut figures = society.statistics(&mut Outside { model: None, witness })?;
        figures.extend(settings.record.read(society, |reading| {
            pulse.beat();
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
    fn is_landmark(&self) -> bool {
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

    fn keep_if_landmark(&self) -> Result<()> {
        match self.is_landmark() {
            true => checkpoint::keep(self.folder(), self.society.steps()),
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
        progress.errors = society.failures().clone();
        checkpoint::save(self.writer.folder(), progress, society, &self.pulse)?;
        self.keep_if_landmark()?;
        self.model.as_mut().map(Provider::forget).transpose()?;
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
