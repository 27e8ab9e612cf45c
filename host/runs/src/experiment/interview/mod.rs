//! Builds an experiment by asking. The questions follow from the schemas, and from nothing else.

mod dialogue;
mod fields;

use std::path::Path;

use anyhow::{Result, bail};
use dialogue::{Back, Dialogue};
pub use dialogue::{Question, Respondent};
use serde_json::{Value, json};
use soundstage_api::wire::{ComponentInfo, group};
use soundstage_engine::needs_model;
use soundstage_formats::config::{Checker, Node, Place, Schema, Shape};
use soundstage_scenarios::registry::Registry;
use soundstage_worker::options::RunOptions;

use crate::experiment::datasets::Inventory;
use crate::experiment::trial::without_blanks;
use crate::experiment::variant::{OF_PROCEDURES, shown};
use crate::experiment::{Change, Experiment, Plan};

pub struct Interview<'a> {
    registry: &'a Registry,
    /// Where the file will be.
    path: &'a Path,
    inventory: Inventory<'a>,
    dialogue: Dialogue<'a>,
    /// The experiment that it starts from, whose values are the defaults.
    earlier: Value,
    /// Whether a component that was chosen asks a model.
    needs_model: bool,
}

impl<'a> Interview<'a> {
    pub fn new(
        registry: &'a Registry,
        path: &'a Path,
        earlier: Option<&Experiment>,
        respondent: &'a mut dyn Respondent,
    ) -> Result<Self> {
        let datasets = earlier.map(|its| its.datasets.clone()).unwrap_or_default();
        let inventory = Inventory::new(registry, &path.with_file_name(""), &datasets)?;
        let earlier = earlier.map(|its| as_value(its, registry)).unwrap_or_default();
        let dialogue = Dialogue::new(respondent);
        Ok(Self { registry, path, inventory, dialogue, earlier, needs_model: false })
    }

    /// The contents of the file.
    pub fn conduct(mut self) -> Result<Value> {
        loop {
            match self.experiment() {
                Err(error) if error.is::<Back>() => self.dialogue.start_again(),
                ended => return ended,
            }
        }
    }

    fn experiment(&mut self) -> Result<Value> {
        let (earlier, registry) = (self.earlier.clone(), self.registry);
        self.needs_model = false;
        let about =
            json!({"type": ["string", "null"], "description": "What is the experiment for?"});
        let description =
            self.value(Schema::new(&about), "description", earlier.get("description"))?;

        let scenarios = registry.infos().filter(|info| info.group == group::SCENARIO);
        let mut scenarios: Vec<_> = scenarios.collect();
        scenarios.sort_by_key(|info| !info.is_procedure());
        let id = earlier["factory_id"].as_str().filter(|id| registry.get(id).is_none());
        let file = id.map(|id| ComponentInfo { id: id.into(), ..ComponentInfo::default() });
        scenarios.extend(&file);
        let question = Question::new("factory_id", "Which scenario does it run?");
        let mut chosen = self.component(question, &scenarios, false, Some(&earlier), "")?;
        let is_procedure =
            scenarios.iter().any(|its| its.id == chosen["factory_id"] && its.is_procedure());

        let mut file = json!({
            "description": description,
            "factory_id": chosen["factory_id"].take(),
            "init_config": chosen["init_config"].take(),
            "run": self.options(is_procedure, &earlier["run"])?,
            "datasets": earlier["datasets"],
        });
        self.sweep(&mut file, &earlier["sweep"])?;
        let repeats = json!({
            "type": "integer", "minimum": 1, "maximum": 10_000, "default": 1,
            "description": "How often is each variant run?\n\nEach repeat has its own seed.",
        });
        file["repeats"] = self.value(Schema::new(&repeats), "repeats", earlier.get("repeats"))?;
        file["seed"] = earlier["seed"].clone();
        Ok(without_blanks(file))
    }

    /// Asks for the few that this experiment cannot do without, and keeps the others.
    fn options(&mut self, is_procedure: bool, earlier: &Value) -> Result<Value> {
        let (schema, mut options) =
            (RunOptions::schema(), earlier.as_object().cloned().unwrap_or_default());
        let Shape::Mapping(fields, _) = Schema::new(&schema).shape() else { bail!("no options") };
        if is_procedure {
            options.retain(|key, _| OF_PROCEDURES.contains(&key.as_str()));
        }
        for field in fields {
            let is_asked = match field.name {
                "agent" => !is_procedure,
                "model" | "provider" | "endpoint" => self.needs_model,
                _ => false,
            };
            if is_asked {
                let path = format!("run.{}", field.name);
                options.insert(
                    field.name.into(),
                    self.value(field.schema, &path, earlier.get(field.name))?,
                );
            }
        }
        Ok(without_blanks(options.into()))
    }

    fn sweep(&mut self, file: &mut Value, earlier: &Value) -> Result<()> {
        let mut earlier = earlier.as_object().into_iter().flatten();
        loop {
            let question = Question {
                hint: "As in `temperature=0,0.5,1` or `agent.depth=2,4`. `none` ends the list."
                    .into(),
                default: Some(
                    earlier.next().map_or("none".into(), |(key, values)| format!("{key}={values}")),
                ),
                ..Question::new("sweep", "Is there a setting to sweep?")
            };
            let (registry, folder) = (self.registry, self.path.with_file_name(""));
            let widened = self.dialogue.ask(&question, |answer| {
                if answer.trim() == "none" {
                    return Ok(None);
                }
                let (Change(key, values), mut file) =
                    (Change::parse_list("sweep", answer)?, file.clone());
                file["sweep"][key] = values.to_value();
                // The model can be named when it is run.
                let mut whole = file.clone();
                for option in ["model", "provider"] {
                    whole["run"][option] = "any".into();
                }
                let experiment =
                    Experiment::of("", folder.clone(), &Node::of(&whole, &Place::of("sweep")))?;
                Plan::new(vec![experiment], registry).map(|_| Some(file))
            })?;
            let Some(widened) = widened else { return Ok(()) };
            *file = widened;
        }
    }

    fn note_needs(&mut self, chosen: &ComponentInfo) {
        self.needs_model |= needs_model(chosen);
    }
}

/// In the shape that is written. What is wrong in it is kept, and is refused when its turn comes.
fn as_value(experiment: &Experiment, registry: &Registry) -> Value {
    let id = shown(&experiment.scenario.to_value());
    let checked = registry.get(&id).and_then(|entry| {
        Checker::new(registry.infos()).check_settings(&experiment.settings, &entry.info).ok()
    });
    let sweep = experiment
        .sweep
        .iter()
        .map(|(key, values)| (key, values.iter().map(Node::to_value).collect::<Value>()));
    without_blanks(json!({
        "description": experiment.description,
        "factory_id": id,
        "init_config": checked.unwrap_or_else(|| experiment.settings.to_value()),
        "run": experiment.options.to_value(),
        "datasets": Value::from_iter(experiment.datasets.iter().map(|(id, path)| (id, path.to_value()))),
        "sweep": Value::from_iter(sweep),
        "repeats": experiment.repeats,
        "seed": experiment.seed,
    }))
}
