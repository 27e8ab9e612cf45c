//! Runs the requests of a procedure, and of the components that it calls.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::{Value, json};
use soundstage_api::experiment::Prompt;
use soundstage_api::model::Reply;
use soundstage_api::wire::{Criterion, DATASET, Entry, Fact, LabRequest, Trial, Verdict, group};
use soundstage_engine::{Broke, Catalog, Component, PackCallable};
use soundstage_episode::{Effort, Interrupt, Outcome, Timed};

use crate::procedure::{Procedure, Record, Table};

const MAX_NESTING: usize = 64;

/// The way to a model.
pub type Ask<'a> = &'a dyn Fn(Prompt) -> Result<Timed<Reply>, Interrupt>;

/// `None` if the run is stopping, so that the trial has no verdict yet.
pub fn run(
    procedure: &Procedure,
    config: &Value,
    seed: u64,
    catalog: &dyn Catalog,
    ask: Ask,
) -> Result<Option<Outcome>> {
    let Procedure { id, folder, .. } = procedure;
    folder.clear().with_context(|| format!("cannot prepare {}", folder.0.display()))?;
    let mut runner = ProcedureRunner {
        procedure,
        seed,
        catalog,
        ask,
        instances: Vec::new(),
        began: Instant::now(),
        skew: 0.0,
        effort: Effort::default(),
    };
    let root = runner.build(catalog.component(group::SCENARIO, id)?, config)?;
    let error = |reason| vec![Criterion::new(id, Verdict::Error, reason)];
    let criteria = match runner.call(root, Value::Null, 0) {
        Ok(_) => Record::read(folder)?.into_criteria(id),
        Err(
            Failure::Own(reason)
            | Failure::Final(Interrupt::Failed(reason) | Interrupt::ContextFull(reason)),
        ) => error(reason),
        Err(Failure::Final(Interrupt::Paused)) => return Ok(None),
    };
    Ok(Some(Outcome { effort: runner.effort, ..Outcome::new(id, seed, criteria) }))
}

enum Failure {
    /// The caller is told, and may go on.
    Own(String),
    /// A panic or a failed provider ends the trial, so that neither can be scored as a wrong answer.
    Final(Interrupt),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        match error.downcast_ref::<Broke>() {
            Some(_) => Self::Final(Interrupt::Failed(format!("{error:#}"))),
            None => Self::Own(format!("{error:#}")),
        }
    }
}

struct ProcedureRunner<'a> {
    procedure: &'a Procedure,
    seed: u64,
    catalog: &'a dyn Catalog,
    ask: Ask<'a>,
    instances: Vec<Rc<PackCallable>>,
    began: Instant,
    /// The seconds that models took, less those that were spent waiting for them.
    skew: f64,
    effort: Effort,
}

impl ProcedureRunner<'_> {
    fn clock(&self) -> f64 {
        self.began.elapsed().as_secs_f64() + self.skew
    }

    fn build(&mut self, component: Arc<Component>, config: &Value) -> Result<usize> {
        let (number, folder, seed) = (self.instances.len(), &self.procedure.folder, self.seed);
        let hash = blake3::hash(format!("{seed} {number}").as_bytes());
        let stream = u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]));
        let trial = Trial { seed, stream, folders: folder.folders(), record: folder.record() };
        let id = component.info.id.clone();
        let built = PackCallable::new(component, config, trial);
        self.instances.push(built.with_context(|| format!("cannot build `{id}`"))?.into());
        Ok(number)
    }

    fn call(&mut self, instance: usize, input: Value, depth: usize) -> Result<Value, Failure> {
        let callable = self.instances.get(instance).context("no such component was built")?.clone();
        if depth > MAX_NESTING {
            let reason = format!("components call each other more than {MAX_NESTING} deep");
            return Err(Failure::Final(Interrupt::Failed(reason)));
        }
        let mut next = callable.invoke(input, self.clock());
        loop {
            let request = next.map_err(|error| match Failure::from(error) {
                Failure::Own(reason) if depth > 0 => {
                    Failure::Own(format!("`{}` failed: {reason}", callable.id()))
                }
                other => other,
            })?;
            let answer = match request {
                LabRequest::Return(output) => return Ok(output),
                LabRequest::Call { instance, input } => self.call(instance, input, depth + 1),
                LabRequest::Ask(prompt) => self.ask(callable.id(), prompt),
                LabRequest::Load { id, schema } => {
                    self.load(callable.id(), id, &schema).map_err(Into::into)
                }
                LabRequest::Build { group, interface, id, config } => {
                    self.nest(&group, &interface, &id, &config).map_err(Into::into)
                }
            };
            next = match answer {
                Ok(value) => callable.proceed(Ok(value), self.clock()),
                Err(Failure::Own(reason)) => callable.proceed(Err(reason), self.clock()),
                Err(last) => return Err(last),
            };
        }
    }

    fn nest(&mut self, group: &str, interface: &str, id: &str, config: &Value) -> Result<Value> {
        let component = self.catalog.component(group, id)?;
        let is_offered = component.info.interfaces.iter().any(|its| its == interface);
        ensure!(is_offered, "the {group} `{id}` does not offer `{interface}`");
        Ok(self.build(component, config)?.into())
    }

    fn ask(&mut self, asker: &str, prompt: Prompt) -> Result<Value, Failure> {
        let asked = Instant::now();
        let Timed { value: reply, seconds } = match (self.ask)(prompt.clone()) {
            // A later prompt is of the procedure's own making, so it may shorten it or score it.
            Err(Interrupt::ContextFull(why)) if self.effort.steps > 0 => {
                return Err(Failure::Own(why));
            }
            answer => answer.map_err(Failure::Final)?,
        };
        self.skew += seconds - asked.elapsed().as_secs_f64();
        self.effort.steps += 1;
        self.effort.cut += u64::from(reply.cut_short);
        if let Some(usage) = reply.usage {
            *self.effort.tokens.get_or_insert_default() += usage;
        }
        let line = json!({"component": asker, "prompt": prompt, "reply": reply, "took": seconds});
        append(&self.procedure.folder.conversations(), &line)?;
        Ok(json!(reply))
    }

    fn load(&self, reader: &str, id: String, schema: &Value) -> Result<Value> {
        let table = match self.procedure.datasets.get(&id) {
            Some(path) => Table::read(path)?,
            None => {
                let (name, text) = self.catalog.component(DATASET, &id)?.contents()?;
                Table::parse(name, &text)?
            }
        };
        let (source, blake3) = (table.source.clone(), table.digest.clone());
        let rows = table.into_rows(schema)?;
        let fact = Fact::Dataset { id, source, blake3, rows: rows.len() };
        let entry =
            Entry { seconds: self.clock(), component: reader.into(), tags: Vec::new(), fact };
        append(&self.procedure.folder.record(), &entry)?;
        Ok(rows.into())
    }
}

fn append(path: &Path, value: &impl Serialize) -> Result<()> {
    let line = serde_json::to_string(value)? + "\n";
    let file = File::options().create(true).append(true).open(path);
    (file.and_then(|mut file| file.write_all(line.as_bytes())))
        .with_context(|| Broke(format!("cannot write {}", path.display())))
}
