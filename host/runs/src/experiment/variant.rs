//! An experiment with one value for each swept setting, checked.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentInfo, Object, group};
use soundstage_engine::needs_model;
use soundstage_formats::config::{Checker, Fault, Faults, Node, Place, Schema};
use soundstage_models::{names_a_secret, without_secrets};
use soundstage_scenarios::registry::{Entry, Registry, folder_digest};
use soundstage_scenarios::{Named, ScenarioSource};
use soundstage_worker::options::RunOptions;
use soundstage_worker::procedure::Table;

use crate::experiment::datasets::{Found, Inventory};
use crate::experiment::{Change, Experiment};

/// The options that a procedure has a use for.
pub(crate) const OF_PROCEDURES: [&str; 6] =
    ["model", "provider", "endpoint", "temperature", "reasoning_effort", "model_args"];

pub struct Variant {
    pub experiment: String,
    /// The swept settings.
    pub setting: Object,
    pub(crate) description: String,
    pub(crate) id: String,
    pub(crate) source: ScenarioSource,
    pub(crate) is_procedure: bool,
    /// With every default.
    pub(crate) config: Value,
    pub(crate) options: RunOptions,
    /// The same as they were written.
    pub(crate) written_options: Object,
    pub(crate) provenance: Provenance,
    /// All that it could load.
    pub(crate) dataset_files: BTreeMap<String, PathBuf>,
}

/// What a result depends on, beside the settings.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Provenance {
    /// By name. A pack that is built in has no digest.
    pub packs: BTreeMap<String, Value>,
    /// The digests of the data sets that the settings name, and of a scenario's files.
    pub inputs: BTreeMap<String, String>,
}

/// Makes the variants of one experiment, and reads each file only once.
pub(crate) struct Resolver<'a> {
    registry: &'a Registry,
    experiment: &'a Experiment,
    inventory: Inventory<'a>,
    digests: HashMap<PathBuf, String>,
    /// By name.
    sources: HashMap<String, ScenarioSource>,
}

impl<'a> Resolver<'a> {
    pub fn new(registry: &'a Registry, experiment: &'a Experiment) -> Result<Self> {
        let inventory = Inventory::new(registry, &experiment.folder, &experiment.datasets)?;
        Ok(Self {
            registry,
            experiment,
            inventory,
            digests: HashMap::new(),
            sources: HashMap::new(),
        })
    }

    pub fn resolve(&mut self, swept: &[Change]) -> Result<Variant, Faults> {
        let (experiment, registry) = (self.experiment, self.registry);
        // A whole component is replaced before any of its settings.
        let mut changes: Vec<_> = experiment.changes.iter().chain(swept).collect();
        changes.sort_by_key(|Change(path, _)| path.split('.').count());
        let (renamed, changes): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|Change(path, _)| path == "factory_id");
        let named = renamed.last().map_or(&experiment.scenario, |Change(_, id)| id);
        let id = named.as_text().unwrap_or_default();
        let (source, entry) = self.scenario(id).map_err(|error| at(&named.place, &error))?;
        let is_procedure = entry.is_some_and(|entry| entry.info.is_procedure());
        let of_file = ComponentInfo::default();
        let info = entry.map_or(&of_file, |entry| &entry.info);

        let (mut checker, options_schema) = (Checker::new(registry.infos()), RunOptions::schema());
        let (mut settings, mut options) = (experiment.settings.clone(), experiment.options.clone());
        let carried = carried_over(&changes, swept, &options, &settings, info)
            .map_err(|f| Faults(vec![f]))?;
        for Change(path, value) in changes.into_iter().chain(&carried) {
            match path.strip_prefix("run.") {
                Some(path) => checker.set(&mut options, Schema::new(&options_schema), path, value),
                None => checker.set(&mut settings, Schema::new(&info.config), path, value),
            }
            .map_err(|fault| Faults(vec![fault]))?;
        }
        let config = checker.check_settings(&settings, info);
        let checked = checker.check_part(&options, Schema::new(&options_schema), "run");
        let (config, mut written) = match (config, checked) {
            (Ok(config), Ok(options)) => (config, options),
            (a, b) => {
                return Err(Faults(
                    [a, b].into_iter().filter_map(Result::err).flat_map(|f| f.0).collect(),
                ));
            }
        };

        let mut provenance = Provenance::default();
        let mut used: Vec<_> =
            checker.components.iter().filter_map(|c| registry.get(&c.id)).collect();
        let mut dataset_files = self.inventory.files.clone();
        for (id, place) in &checker.datasets {
            match self.inventory.find(id).map_err(|error| at(place, &error))? {
                Found::Pack(entry) => used.push(entry),
                Found::File(path) => {
                    let digest = self.digest(&path, |path| Ok(Table::read(path)?.digest));
                    provenance.inputs.insert(id.clone(), digest.map_err(|e| at(place, &e))?);
                    dataset_files.insert(id.clone(), path);
                }
            }
        }
        provenance.inputs.extend(source.digest().map(|digest| (id.into(), digest.into())));
        if let Some(files) = options.get("files") {
            let folder = absolute(&experiment.folder.join(files.as_text().unwrap_or_default()));
            let digest = self.digest(&folder, files_digest);
            provenance.inputs.insert("files".into(), digest.map_err(|e| at(&files.place, &e))?);
            written["files"] = json!(folder.to_string_lossy());
        }

        let mut variant_options =
            RunOptions::from_json(written.clone()).map_err(|error| at(&options.place, &error))?;
        if experiment.measures_thinking {
            variant_options.measure_thinking_by_default();
        }
        used.extend(entry);
        if !is_procedure {
            used.extend(registry.get(variant_options.agent().name()));
            let experts = variant_options.rules().experts;
            used.extend(experts.and_then(|experts| registry.get(&experts.agent.id)));
            // Which apps a world has is known only once it is built.
            used.extend(
                registry
                    .entries()
                    .filter(|entry| [group::APP, group::SUITE].contains(&&*entry.info.group)),
            );
        }
        check_options(is_procedure, &options, &variant_options, &used)
            .map_err(|f| Faults(vec![f]))?;
        // A scenario may name any pack's evaluator or user.
        let may_run = |entry: &&Entry| {
            [group::EVALUATOR, group::USER].contains(&&*entry.info.group)
                && !is_for_procedures(&entry.info)
                && !entry.source.digest().is_empty()
        };
        used.extend(registry.entries().filter(|entry| !is_procedure && may_run(entry)));
        for provider in used.iter().map(|entry| &entry.source) {
            if let Some(pack) = &provider.contents.pack {
                let digest = Some(provider.digest()).filter(|digest| !digest.is_empty());
                let about = json!({"version": pack.version, "digest": digest});
                provenance.packs.insert(pack.name.clone(), about);
            }
        }
        Ok(Variant {
            experiment: experiment.name.clone(),
            setting: swept
                .iter()
                .map(|Change(path, value)| (path.clone(), storable(path, value.to_value())))
                .collect(),
            description: experiment.description.clone(),
            id: id.into(),
            source,
            is_procedure,
            config,
            options: variant_options,
            written_options: written.as_object().cloned().unwrap_or_default(),
            provenance,
            dataset_files,
        })
    }

    fn scenario(&mut self, id: &str) -> Result<(ScenarioSource, Option<&'a Entry>)> {
        if !self.sources.contains_key(id) {
            let named =
                Named::look_up(self.registry, id, &absolute(&self.experiment.folder.join(".")))?;
            let source = ScenarioSource::pin(self.registry, &named)?;
            source.file().map(|file| file.document()).transpose()?;
            self.sources.insert(id.into(), source);
        }
        Ok((self.sources[id].clone(), self.registry.get(id)))
    }

    fn digest(&mut self, path: &Path, of: fn(&Path) -> Result<String>) -> Result<String> {
        if !self.digests.contains_key(path) {
            self.digests.insert(path.into(), of(path)?);
        }
        Ok(self.digests[path].clone())
    }
}

/// A procedure may have a `model` and a `temperature` of its own. What the user gives for the run takes
/// their place, so that no trial is labelled with a value that was not sent.
fn carried_over(
    changes: &[&Change],
    swept: &[Change],
    options: &Node,
    settings: &Node,
    info: &ComponentInfo,
) -> Result<Vec<Change>, Fault> {
    let last =
        |wanted: &str| changes.iter().rfind(|Change(path, _)| path == wanted).map(|it| &it.1);
    let is_swept = |wanted: &str| swept.iter().any(|Change(path, _)| path == wanted);
    let has = |name: &str| info.is_procedure() && info.config["properties"].get(name).is_some();
    let mut carried = Vec::new();
    let of_run = [
        last("run.temperature").or(options.get("temperature")),
        last("run.model_args.temperature")
            .or(options.get("model_args").and_then(|it| it.get("temperature"))),
    ];

    if let Some(of_run) = of_run.into_iter().flatten().find(|it| !it.is_null()) {
        let number = |node: &Node| {
            node.as_text().and_then(|it| it.parse().ok()).or(node.to_value().as_f64())
        };
        let is_own = |path: &str| {
            !path.starts_with("run.") && path.rsplit('.').next() == Some("temperature")
        };
        let other =
            changes.iter().find(|Change(path, own)| is_own(path) && number(own) != number(of_run));
        if let Some(Change(path, own)) = other.filter(|_| info.is_procedure()) {
            return Err(own.fault(format!(
                "`{path}` would never be sent, since the run's temperature ({}) takes its place; leave one out",
                of_run.place
            )));
        }
        carried.extend(has("temperature").then(|| Change("temperature".into(), of_run.clone())));
    }
    match (last("run.model").filter(|_| has("model")), last("model")) {
        (Some(of_run), Some(_)) if is_swept("run.model") => {
            return Err(of_run.fault(
                "`run.model` would never be sent, since `model` takes its place; leave one out",
            ));
        }
        (Some(of_run), None) if settings.get("model").is_some_and(|own| !own.is_null()) => {
            carried.push(Change("model".into(), of_run.clone()));
        }
        _ => {}
    }
    Ok(carried)
}

/// The value of a setting of this name, without the keys that an address or a model's arguments may hold.
pub(crate) fn storable(name: &str, value: Value) -> Value {
    match value {
        Value::String(address) if name.ends_with("endpoint") => without_secrets(&address).into(),
        Value::String(_) if name.contains("model_args.") && names_a_secret(name) => "…".into(),
        Value::Object(mut fields) if name.ends_with("model_args") => {
            fields.retain(|name, value| !value.is_string() || !names_a_secret(name));
            fields.into()
        }
        other => other,
    }
}

fn check_options(
    is_procedure: bool,
    written: &Node,
    options: &RunOptions,
    used: &[&Entry],
) -> Result<(), Fault> {
    let (model, has_expert_model) = (&options.agent.model, options.expert_model().is_some());
    let is_served = |id: &str| {
        has_expert_model
            && id != options.agent().name()
            && options.expert().is_some_and(|it| it.id == id)
    };
    let needy = used.iter().find(|entry| needs_model(&entry.info) && !is_served(&entry.info.id));
    let needy = needy.map(|entry| &entry.info.id);
    if is_procedure {
        let given = written.as_map().into_iter().flatten().filter(|(_, value)| !value.is_null());
        if let Some((key, value)) =
            given.into_iter().find(|(key, _)| !OF_PROCEDURES.contains(&key.as_str()))
        {
            return Err(value.fault(format!(
                "`run.{key}` is for a scenario that has a world; a procedure's settings are in its `init_config`"
            )));
        }
        if let (Some(id), None, None) = (needy, &model.provider, &model.endpoint) {
            return Err(written.fault(format!(
                "`{id}` asks a model; give --provider or --endpoint, or put one under `run`"
            )));
        }
    } else if let (Some(id), None) = (needy, &model.name) {
        return Err(
            written.fault(format!("`{id}` needs a model; give --model, or put one under `run`"))
        );
    } else if let Some(Entry { info, .. }) =
        used.iter().find(|entry| is_for_procedures(&entry.info))
    {
        return Err(
            written.fault(format!("`{}` is for procedures, and has no part in a world", info.id))
        );
    }
    Ok(())
}

/// An agent or an evaluator that acts on a world offers no interface.
pub(crate) fn is_for_procedures(info: &ComponentInfo) -> bool {
    [group::AGENT, group::EVALUATOR].contains(&&*info.group) && !info.interfaces.is_empty()
}

fn files_digest(folder: &Path) -> Result<String> {
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    Ok(folder_digest(folder))
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

fn at(place: &Place, error: &anyhow::Error) -> Faults {
    Faults(vec![place.fault(format!("{error:#}"))])
}

/// Such as `temperature=0.7, agent=rule-extractor`.
pub(crate) fn label<'a>(setting: impl IntoIterator<Item = (&'a String, &'a Value)>) -> String {
    let pairs = setting.into_iter().map(|(key, value)| format!("{key}={}", shown(value)));
    pairs.collect::<Vec<_>>().join(", ")
}

pub(crate) fn shown(value: &Value) -> String {
    match (value, value["factory_id"].as_str(), value["init_config"].as_object()) {
        (Value::String(text), ..) => text.clone(),
        (_, Some(id), Some(config)) if !config.is_empty() => format!("{id}({})", label(config)),
        (_, Some(id), _) => id.into(),
        _ => value.to_string(),
    }
}
