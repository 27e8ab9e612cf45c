//! One repeat of one variant: a procedure's run, or an episode.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use soundstage_config::to_yaml;
use soundstage_procedure::{Procedure, TrialFolder};
use soundstage_runner::{Job, Locator, Pool, Services, Task, Work};
use soundstage_store::{Planned, Row, Store, write_atomically};
use soundstage_text_judge::Referee;

use crate::conclusion::conclude;
use crate::plan::trial_folder;
use crate::variant::Kind;
use crate::{Plan, Variant};

pub struct Trial {
    pub planned: Planned,
    pub seed: u64,
    /// A scenario file's ids may follow from its seed, so it is changed only if the user asks.
    pub(crate) keeps_own_seed: bool,
    pub(crate) variant: Arc<Variant>,
    /// Of its variant in the plan.
    pub(crate) place: usize,
    pub(crate) services: Option<Arc<Services>>,
}

impl Plan {
    /// Gives each trial its own models, under the run's one budget. A missing key is found here.
    pub fn connect(&mut self, run: &Services) -> Result<()> {
        let connect = |Variant { options, .. }: &Variant| {
            let judge = options.judge_model().map(|spec| run.client(&spec)).transpose();
            let soft = options.soft.unwrap_or_default();
            let referee = Referee::new(judge.context("the judge model")?, 1, soft);
            run.with_models(options.model(), referee).map(Arc::new)
        };
        let services = self.variants.iter().map(|its| connect(its)).collect::<Result<Vec<_>>>()?;
        for trial in &mut self.trials {
            trial.services = Some(services[trial.place].clone());
        }
        Ok(())
    }
}

impl Work for Trial {
    fn planned(&self) -> &Planned {
        &self.planned
    }

    /// The conclusion is written before the row that says that there is one.
    fn perform(&self, store: &Store, pool: &Pool, run: &Services) -> Result<Option<Row>> {
        let folder = store.folder().join(trial_folder(&self.planned.key));
        let (folder, started) = (TrialFolder(std::path::absolute(folder)?), jiff::Timestamp::now());
        write_atomically(&folder.config(), to_yaml(&self.as_run()).as_bytes())?;
        let job = Job { planned: self.planned.clone(), task: Ok(self.task(&folder)) };
        let row = job.perform(store, pool, self.services.as_deref().unwrap_or(run))?;
        if let Some(row) = &row {
            conclude(self, row, &folder, started)?;
        }
        Ok(row)
    }
}

impl Trial {
    fn task(&self, folder: &TrialFolder) -> Task {
        let Variant { id, kind, config, options, dataset_files, .. } = &*self.variant;
        let locator = match kind {
            Kind::File(path) => Locator::File(path.clone()),
            _ => Locator::Pack(id.clone()),
        };
        Task {
            procedure: matches!(kind, Kind::Procedure).then(|| Procedure {
                id: id.clone(),
                folder: folder.clone(),
                datasets: dataset_files.clone(),
            }),
            config: (!matches!(kind, Kind::File(_))).then(|| config.clone()),
            seed: (!self.keeps_own_seed).then_some(self.seed),
            ..options.task(id, locator, self.seed)
        }
    }

    /// An experiment that runs this trial again, from any folder.
    pub fn as_run(&self) -> Value {
        let variant = &*self.variant;
        let id = match &variant.kind {
            Kind::File(path) => path.to_string_lossy().into_owned(),
            _ => variant.id.clone(),
        };
        let mut options = variant.written_options.clone();
        // An address may hold a password.
        options.retain(|key, value| {
            !key.ends_with("endpoint") || !value.as_str().unwrap_or_default().contains(['@', '?'])
        });
        let datasets: BTreeMap<_, _> = (variant.dataset_files.iter())
            .filter(|(id, _)| variant.provenance.inputs.contains_key(*id))
            .map(|(id, path)| (id, path.to_string_lossy()))
            .collect();
        without_blanks(json!({
            "description": variant.description,
            "factory_id": id,
            "init_config": variant.config,
            "run": options,
            "datasets": datasets,
            "seed": (!self.keeps_own_seed).then_some(self.seed),
        }))
    }
}

/// Leaves out the sections of an experiment that say nothing.
pub(crate) fn without_blanks(mut file: Value) -> Value {
    if let Some(sections) = file.as_object_mut() {
        sections.retain(|_, value| ![json!(null), json!(""), json!({})].contains(value));
    }
    file
}
