//! One repeat of one variant: a procedure's run, or an episode.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use soundstage_api::wire::{Fact, Object};
use soundstage_formats::config::to_yaml;
use soundstage_formats::files::write_atomically;
use soundstage_models::{Access, ModelSpec};
use soundstage_worker::procedure::{Procedure, Record, Table, TrialFolder};
use soundstage_worker::{Models, Pool, Services, Task, TraceForm};

use crate::experiment::conclusion::conclude;
use crate::experiment::plan::trial_folder;
use crate::experiment::variant::storable;
use crate::experiment::{Change, Plan, Variant};
use crate::store::{Planned, Row, RunWriter};
use crate::{PlannedEpisode, Work};

pub struct Trial {
    pub planned: Planned,
    pub(crate) former_key: String,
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
    /// No key and none of the headers of `access` go to an endpoint that is not among the user's `changes`.
    pub fn connect(&mut self, run: &Services, access: &Access, changes: &[Change]) -> Result<()> {
        let reached = |spec: ModelSpec, access: Access| {
            let is_typed = |endpoint: &String| changes.iter().any(|change| change.names(endpoint));
            let is_endpoint_from_file = spec.endpoint.as_ref().is_some_and(|it| !is_typed(it));
            ModelSpec { access: Access { is_endpoint_from_file, ..access }, ..spec }
        };
        let connect = |Variant { options, .. }: &Variant| {
            let (model, usual) = (&options.agent.model, options.models());
            let is_named =
                model.name.is_some() || model.provider.is_some() || model.endpoint.is_some();
            let elsewhere = |spec| reached(spec, Access { headers: Vec::new(), ..access.clone() });
            let is_beside =
                |it: &ModelSpec| (&it.provider, &it.endpoint) == (&model.provider, &model.endpoint);
            let models = Models {
                agent: is_named.then(|| reached(model.open_spec(), access.clone())),
                is_model_open: true,
                expert: (usual.expert).map(|spec| {
                    if is_beside(&spec) { reached(spec, access.clone()) } else { elsewhere(spec) }
                }),
                user: usual.user.map(elsewhere),
                judge: usual.judge.map(elsewhere),
                ..usual
            };
            run.with_models(models).map(Arc::new)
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

    fn perform(&self, writer: &RunWriter, pool: &Pool, run: &Services) -> Result<Option<Row>> {
        let folder = writer.folder().join(trial_folder(&self.planned.key));
        let (folder, started) = (TrialFolder(std::path::absolute(folder)?), jiff::Timestamp::now());
        write_atomically(&folder.config(), to_yaml(&self.as_run()).as_bytes())?;
        let job = PlannedEpisode {
            planned: self.planned.clone(),
            task: Ok(self.task(&folder)),
            former_key: None,
        };
        job.play(writer, pool, self.services(run), |row| conclude(self, row, &folder, started))
    }

    fn episode(&self) -> Option<Task> {
        Some(self.task(&TrialFolder(Default::default()))).filter(|task| task.procedure.is_none())
    }

    fn services<'a>(&'a self, run: &'a Services) -> &'a Services {
        self.services.as_deref().unwrap_or(run)
    }

    fn former_key(&self) -> Option<&str> {
        Some(&self.former_key)
    }

    fn take_over(&self, key: &str, writer: &RunWriter) -> Result<()> {
        let [from, to] =
            [key, &self.planned.key].map(|key| writer.folder().join(trial_folder(key)));
        if from == to || !from.exists() {
            return Ok(());
        }
        // All that can be there is of an attempt that gave no result.
        let cleared = if to.exists() { fs::remove_dir_all(&to) } else { Ok(()) };
        cleared
            .and_then(|()| fs::rename(&from, &to))
            .with_context(|| format!("cannot move {}", from.display()))
    }

    /// A procedure may load data sets that its settings do not name.
    fn changed_input(&self, writer: &RunWriter) -> Option<String> {
        let Variant { dataset_files, provenance, .. } = &*self.variant;
        let is_unnamed = |id: &String| !provenance.inputs.contains_key(id);
        dataset_files.keys().any(is_unnamed).then_some(())?;
        let record =
            Record::read(&TrialFolder(writer.folder().join(trial_folder(&self.planned.key))))
                .ok()?;
        record.datasets.into_iter().find_map(|fact| match fact {
            Fact::Dataset { id, blake3, .. } if is_unnamed(&id) => {
                let is_same =
                    Table::read(dataset_files.get(&id)?).is_ok_and(|now| now.digest == blake3);
                (!is_same).then(|| format!("the data set `{id}`"))
            }
            _ => None,
        })
    }
}

impl Trial {
    fn task(&self, folder: &TrialFolder) -> Task {
        let Variant { id, source, is_procedure, config, options, dataset_files, .. } =
            &*self.variant;
        let mut task = options.task(id, source.clone());
        task.procedure = is_procedure.then(|| Procedure {
            id: id.clone(),
            folder: folder.clone(),
            datasets: dataset_files.clone(),
        });
        task.build.reseed(Some(self.seed));
        task.build.seed.take_if(|_| self.keeps_own_seed);
        task.build.config = source.file().is_none().then(|| config.clone());
        Task { trace: TraceForm::Linked(None), ..task }
    }

    /// An experiment that runs this trial again, from any folder.
    pub fn as_run(&self) -> Value {
        let variant = &*self.variant;
        let id = variant
            .source
            .file()
            .map_or(variant.id.as_str().into(), |file| file.path().to_string_lossy());
        let options = variant.written_options.iter();
        let options: Object =
            options.map(|(name, value)| (name.clone(), storable(name, value.clone()))).collect();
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
