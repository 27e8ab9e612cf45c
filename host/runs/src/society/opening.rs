//! The three ways in which a run begins: from a config, from another run, or from where it stopped.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_engine::{Catalog, needs_model};
use soundstage_episode::society::Society;
use soundstage_formats::{HOST, digest};
use soundstage_models::Client;

use crate::society::checkpoint::{Checkpoint, Progress};
use crate::society::steps::Entry;
use crate::society::verdict::Validation;
use crate::society::watch::Watch;
use crate::society::{InitConfig, Pulse, Steps};
use crate::store::{Manifest, Planned, Run, kind};

/// The name of the model among [`Request::inputs`].
pub const MODEL: &str = "model";

/// What a user asked for.
#[derive(Default)]
pub struct Request {
    pub config: Option<InitConfig>,
    pub steps: Option<Steps>,
    pub from: Option<Branch>,
    pub seed: Option<u64>,
    /// The run folder; by default a new one under `runs`.
    pub out: Option<PathBuf>,
    pub resume: bool,
    pub checkpoint_every: Option<u64>,
    pub no_replay: bool,
    /// With how many requests may be in flight.
    pub model: Option<(Client, usize)>,
    pub provider: Option<String>,
    /// What the agents' answers and the modules' code depend on: the model's settings, and the digest
    /// of each pack that is a library.
    pub inputs: BTreeMap<String, Value>,
    /// Whether to go on in spite of a change in those.
    pub accepts_change: bool,
    pub pulse: Pulse,
}

/// A checkpoint of another run: that of a step, or else its latest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Branch {
    pub run: PathBuf,
    pub step: Option<u64>,
}

/// The manifest's `settings`: all that a run needs beside a checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    /// A digest.
    pub config: String,
    pub seed: u64,
    pub from: Option<Branch>,
    pub start: f64,
    pub steps: Vec<Entry>,
    pub record: Watch,
    pub validation: Validation,
    pub replay: bool,
    pub checkpoint_every: Option<u64>,
}

impl Settings {
    pub fn read(folder: &Path) -> Result<(Self, Manifest)> {
        let Run { manifest, .. } = Run::open_as(folder, kind::SOCIETY)?;
        let settings = Self::deserialize(&manifest.settings);
        Ok((
            settings.with_context(|| format!("the manifest in {} is damaged", folder.display()))?,
            manifest,
        ))
    }
}

pub(crate) struct Opening {
    pub society: Society,
    pub settings: Settings,
    pub progress: Progress,
    pub warnings: Vec<String>,
}

impl Request {
    fn steps(&self) -> Result<&Steps> {
        self.steps.as_ref().context("there is no checkpoint to go on from; give --steps")
    }

    /// The society that a run would begin with, checked against its steps. Nothing is written.
    pub fn society(&self, catalog: &dyn Catalog) -> Result<Society> {
        Ok(self.begin(catalog)?.society)
    }

    /// A society that has not taken a step of this run.
    pub(crate) fn begin(&self, catalog: &dyn Catalog) -> Result<Opening> {
        let mut opening = match (&self.from, &self.config) {
            (Some(branch), _) => self.branch(catalog, branch)?,
            (None, Some(config)) => self.found(catalog, config)?,
            (None, None) => bail!("there is no checkpoint to go on from; give --config or --from"),
        };
        opening.warnings.extend(self.steps()?.warnings.clone());
        self.vet(self.steps()?, &opening)?;
        Ok(opening)
    }

    fn found(&self, catalog: &dyn Catalog, config: &InitConfig) -> Result<Opening> {
        let (Steps { start, entries, .. }, seed) =
            (self.steps()?, self.seed.or(config.seed()).unwrap_or(0));
        let (society, warnings) = config.build(catalog, seed, *start, &self.pulse)?;
        let record = config.watch(&society)?;
        let settings = Settings {
            config: config.digest(),
            seed,
            from: None,
            start: *start,
            steps: entries.clone(),
            validation: config.validation(catalog, &society, &record)?,
            record,
            replay: !self.no_replay,
            checkpoint_every: self.checkpoint_every,
        };
        Ok(Opening { society, settings, progress: Progress::default(), warnings })
    }

    fn branch(&self, catalog: &dyn Catalog, Branch { run, step }: &Branch) -> Result<Opening> {
        let (parent, _) = Settings::read(run)?;
        let seed = self.seed.unwrap_or(parent.seed);
        let (society, progress) = self.restore(catalog, Checkpoint::open(run, *step)?, seed)?;
        let settings = Settings {
            seed,
            from: Some(Branch { run: run.clone(), step: Some(progress.steps) }),
            steps: self.steps()?.entries.clone(),
            replay: !self.no_replay,
            checkpoint_every: self.checkpoint_every,
            ..parent
        };
        let progress = Progress { entry: 0, within: 0, artifacts: Vec::new(), ..progress };
        Ok(Opening { society, settings, progress, warnings: Vec::new() })
    }

    /// The society of a run's latest checkpoint.
    pub(crate) fn take_up(&self, catalog: &dyn Catalog, folder: &Path) -> Result<Opening> {
        let ((mut settings, manifest), checkpoint) =
            (Settings::read(folder)?, Checkpoint::open(folder, None)?);
        let steps = self
            .steps
            .clone()
            .unwrap_or_else(|| Steps::stored(settings.start, settings.steps.clone()));
        let Progress { entry, within, .. } = checkpoint.progress;
        let begun = entry + usize::from(within > 0);
        let changes = [
            (
                "config",
                self.config.as_ref().is_some_and(|config| config.digest() != settings.config),
            ),
            ("seed", self.seed.is_some_and(|seed| seed != settings.seed)),
            ("`start_t`", settings.from.is_none() && steps.start != settings.start),
            (
                "entry among the steps that it has begun",
                steps.entries.get(..begun) != settings.steps.get(..begun),
            ),
        ];
        if let Some((what, _)) = changes.iter().find(|(_, has_changed)| *has_changed) {
            bail!(
                "the run in {} has another {what}; undo the change, choose another --out, or branch with --from",
                folder.display()
            );
        }
        let warnings = [steps.warnings.clone(), self.changes_since(&manifest)?].concat();
        settings.steps.clone_from(&steps.entries);
        settings.checkpoint_every = self.checkpoint_every.or(settings.checkpoint_every);
        settings.replay &= !self.no_replay;
        let (society, progress) = self.restore(catalog, checkpoint, settings.seed)?;
        let opening = Opening { society, settings, progress, warnings };
        self.vet(&steps, &opening)?;
        Ok(opening)
    }

    /// A mended pack is the usual way on after a crash, so it gives a warning. Another model makes
    /// other agents, and is refused unless the user means it.
    fn changes_since(&self, earlier: &Manifest) -> Result<Vec<String>> {
        let differs = |name: &str| {
            earlier.inputs.get(name).is_some_and(|then| self.inputs.get(name) != Some(then))
        };
        let mut warnings = Vec::new();
        match (&earlier.model, &self.model) {
            (Some(model), None) => {
                bail!("the run was begun with the model `{model}`; give --model again")
            }
            (Some(model), Some((client, _))) if model != client.model() || differs(MODEL) => {
                let what = if model == client.model() {
                    "other settings or another server for "
                } else {
                    ""
                };
                let change = format!("the run was begun with {what}the model `{model}`");
                ensure!(
                    self.accepts_change,
                    "{change}; give the same flags again, branch with --from, or go on all the same with --on-change keep"
                );
                warnings.push(change);
            }
            _ => {}
        }
        let packs = earlier.inputs.keys().filter(|name| *name != MODEL && differs(name));
        warnings.extend(packs.map(|pack| format!("{pack} has changed since the steps so far")));
        if earlier.host != HOST {
            warnings.push(format!("the steps so far were made by soundstage {}", earlier.host));
        }
        Ok(warnings)
    }

    fn restore(
        &self,
        catalog: &dyn Catalog,
        checkpoint: Checkpoint,
        seed: u64,
    ) -> Result<(Society, Progress)> {
        let progress = checkpoint.progress.clone();
        let (mut saved, agents) = checkpoint.contents()?;
        saved.seed = seed;
        Ok((Society::restore(catalog, &saved, agents.inspect(|_| self.pulse.beat()))?, progress))
    }

    fn vet(&self, steps: &Steps, Opening { society, progress, .. }: &Opening) -> Result<()> {
        let mut kinds =
            society.agents().map(|(_, kind, _)| &kind.info).filter(|_| self.model.is_none());
        if let Some(kind) = kinds.find(|kind| needs_model(kind)) {
            bail!("`{}` needs a model; give --model, with --provider or --endpoint", kind.id);
        }
        steps.vet((progress.entry, progress.within), society, self.model.is_some())
    }

    pub(crate) fn manifest(&self, Opening { society, settings, .. }: &Opening) -> Result<Manifest> {
        let kinds: indexmap::IndexSet<_> =
            society.agents().map(|(_, kind, _)| &*kind.info.id).collect();
        let settings = serde_json::to_value(settings)?;
        // A run that is lengthened gets another key, and so has no result until it ends again.
        let key = digest(settings.to_string());
        Ok(Manifest {
            episodes: vec![Planned {
                key,
                scenario: kind::SOCIETY.into(),
                run: 1,
                ..Planned::default()
            }],
            agent: Vec::from_iter(kinds).join(", "),
            model: self.model.as_ref().map(|(client, _)| client.model().into()),
            provider: self.provider.clone(),
            settings,
            inputs: self.inputs.clone(),
            ..Manifest::new(kind::SOCIETY)
        })
    }
}
