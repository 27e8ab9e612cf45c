//! The three ways in which a run begins: from a config, from another run, or from where it stopped.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use soundstage_engine::{Catalog, needs_model};
use soundstage_episode::society::Society;
use soundstage_formats::{HOST, digest};

use crate::society::checkpoint::{Checkpoint, Progress};
use crate::society::steps::Entry;
use crate::society::verdict::Validation;
use crate::society::watch::Watch;
use crate::society::{Branch, InitConfig, MODEL, Request, Steps};
use crate::store::{Manifest, Planned, Run, kind};

pub(crate) struct Opener<'a> {
    request: &'a Request,
    config: Option<InitConfig>,
    steps: Option<Steps>,
    beat: &'a dyn Fn(),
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

/// The society that a run would begin with, checked against its steps. Nothing is written.
pub fn first_state(catalog: &dyn Catalog, config: InitConfig, steps: Steps) -> Result<Society> {
    let (config, steps) = (Some(config), Some(steps));
    Ok(Opener { request: &Request::default(), config, steps, beat: &|| () }.begin(catalog)?.society)
}

impl<'a> Opener<'a> {
    pub fn new(request: &'a Request, beat: &'a dyn Fn()) -> Result<Self> {
        let config = request.config.as_ref().map(InitConfig::parse).transpose()?;
        let steps = request.steps.as_ref().map(|file| Steps::of(&file.node()?)).transpose()?;
        Ok(Self { request, config, steps, beat })
    }

    fn steps(&self) -> Result<&Steps> {
        self.steps.as_ref().context("there is no checkpoint to go on from; give --steps")
    }

    /// A society that has not taken a step of this run.
    pub(crate) fn begin(&self, catalog: &dyn Catalog) -> Result<Opening> {
        let mut opening = match (&self.request.from, &self.config) {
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
            (self.steps()?, self.request.seed.or(config.seed()).unwrap_or(0));
        let (society, warnings) = config.build(catalog, seed, *start, self.beat)?;
        let record = config.watch(&society)?;
        let settings = Settings {
            config: config.digest(),
            seed,
            from: None,
            start: *start,
            steps: entries.clone(),
            validation: config.validation(catalog, &society, &record)?,
            record,
            replay: !self.request.no_replay,
            checkpoint_every: self.request.checkpoint_every,
        };
        Ok(Opening { society, settings, progress: Progress::default(), warnings })
    }

    fn branch(&self, catalog: &dyn Catalog, Branch { run, step }: &Branch) -> Result<Opening> {
        let (parent, _) = Settings::read(run)?;
        let seed = self.request.seed.unwrap_or(parent.seed);
        let (society, progress) = self.restore(catalog, Checkpoint::open(run, *step)?, seed)?;
        let settings = Settings {
            seed,
            from: Some(Branch { run: run.clone(), step: Some(progress.steps) }),
            steps: self.steps()?.entries.clone(),
            replay: !self.request.no_replay,
            checkpoint_every: self.request.checkpoint_every,
            ..parent
        };
        let progress = Progress { entry: 0, within: 0, artifacts: Vec::new(), ..progress };
        Ok(Opening { society, settings, progress, warnings: Vec::new() })
    }

    /// The society of a run's latest checkpoint.
    pub(crate) fn resume(&self, catalog: &dyn Catalog, folder: &Path) -> Result<Opening> {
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
            ("seed", self.request.seed.is_some_and(|seed| seed != settings.seed)),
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
        settings.checkpoint_every = self.request.checkpoint_every.or(settings.checkpoint_every);
        settings.replay &= !self.request.no_replay;
        let (society, progress) = self.restore(catalog, checkpoint, settings.seed)?;
        let opening = Opening { society, settings, progress, warnings };
        self.vet(&steps, &opening)?;
        Ok(opening)
    }

    /// A mended pack is the usual way on after a crash, so it gives a warning. Another model makes
    /// other agents, and is refused unless the user means it.
    fn changes_since(&self, earlier: &Manifest) -> Result<Vec<String>> {
        let differs = |name: &str| {
            earlier.inputs.get(name).is_some_and(|then| self.request.inputs.get(name) != Some(then))
        };
        let mut warnings = Vec::new();
        match (&earlier.model, &self.request.model) {
            (Some(model), None) => {
                bail!("the run was begun with the model `{model}`; give --model again")
            }
            (Some(model), Some(now)) if model != now || differs(MODEL) => {
                let what = if model == now { "other settings or another server for " } else { "" };
                let change = format!("the run was begun with {what}the model `{model}`");
                ensure!(
                    self.request.accepts_change,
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
        Ok((Society::restore(catalog, &saved, agents.inspect(|_| (self.beat)()))?, progress))
    }

    fn vet(&self, steps: &Steps, Opening { society, progress, .. }: &Opening) -> Result<()> {
        let mut kinds = society
            .agents()
            .map(|(_, kind, _)| &kind.info)
            .filter(|_| self.request.model.is_none());
        if let Some(kind) = kinds.find(|kind| needs_model(kind)) {
            bail!("`{}` needs a model; give --model, with --provider or --endpoint", kind.id);
        }
        steps.vet((progress.entry, progress.within), society, self.request.model.is_some())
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
            model: self.request.model.clone(),
            provider: self.request.provider.clone(),
            settings,
            inputs: self.request.inputs.clone(),
            ..Manifest::new(kind::SOCIETY)
        })
    }
}
