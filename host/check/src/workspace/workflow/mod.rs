//! A workflow run: the request for a module, its design and its last validation, kept in one folder.

mod markdown;
mod report;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
pub use report::Report;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::wire::Object;
use soundstage_formats::files::write_atomically;

use crate::workspace::records::{read_json, write_json};
use crate::workspace::root::{Refusal, Root};
use crate::workspace::wire::{RunRequest, SCHEMA_VERSION};

const ID_DIGITS: usize = 12;
/// Written last: a folder without it is no run.
const STATE: &str = "run_state.json";
const DESIGN: &str = "design_spec.json";
const REPORT: &str = "validation_report.json";
const LOG: &str = "run.log";

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RunState {
    run_id: String,
    workspace_path: String,
    status: Status,
    stage: WorkflowStage,
    created_at: String,
    updated_at: String,
    request: Request,
    module_path: Option<String>,
    class_name: Option<String>,
    last_error: Option<String>,
    /// The path of each of its files from the workspace's root, by the file's stem.
    artifacts: BTreeMap<String, String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    #[default]
    Active,
    Completed,
    Failed,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum WorkflowStage {
    #[default]
    Intake,
    Design,
    Validate,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
struct Request {
    user_request: String,
    metadata: Object,
}

#[derive(Serialize, JsonSchema)]
pub struct Opened {
    success: bool,
    #[serde(flatten)]
    state: RunState,
    design_spec: Object,
    /// Null until the run has been validated.
    validation_report: Value,
}

#[derive(Serialize, JsonSchema)]
pub struct Validated {
    run_id: String,
    #[serde(flatten)]
    report: Report,
    run_state: RunState,
}

pub struct Run<'a> {
    root: &'a Root,
    state: RunState,
    design: Object,
}

impl<'a> Run<'a> {
    /// Starts a run, or reopens one.
    pub fn open(root: &'a Root, request: RunRequest) -> Result<Opened> {
        let RunRequest { run_id, user_request, metadata, design_spec, .. } = request;
        let user_request = user_request.filter(|text| !text.trim().is_empty());
        ensure!(
            run_id.is_some() || user_request.is_some(),
            Refusal::Malformed(
                "give `user_request` to start a run, or `run_id` to reopen one".into()
            )
        );
        let mut run = run_id.as_ref().map_or_else(|| Self::new(root), |id| Self::read(root, id))?;
        let state = &mut run.state;
        if let Some(text) = user_request.filter(|text| *text != state.request.user_request) {
            (state.request.user_request, state.status) = (text, Status::Active);
        }
        if let Some(metadata) = metadata {
            state.request.metadata = metadata;
        }
        if let Some(design) = design_spec {
            (run.design, state.status, state.stage) =
                (design, Status::Active, WorkflowStage::Design);
        }
        run.save(if run_id.is_some() { "reopened" } else { "started" })?;

        let report = run.path(REPORT)?;
        let validation_report = if report.exists() { read_json(&report)? } else { Value::Null };
        Ok(Opened { success: true, state: run.state, design_spec: run.design, validation_report })
    }

    fn new(root: &'a Root) -> Result<Self> {
        let run_id = soundstage_formats::random_id()?[..ID_DIGITS].into();
        let state = RunState { run_id, created_at: now(), ..RunState::default() };
        Ok(Self { root, state, design: Object::new() })
    }

    pub fn read(root: &'a Root, id: &str) -> Result<Self> {
        let is_id = id.len() == ID_DIGITS && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        ensure!(
            is_id && file(root, id, STATE)?.is_file(),
            Refusal::NotFound(format!("there is no workflow run `{id}`"))
        );
        let read = |name| -> Result<Value> {
            let path = file(root, id, name)?;
            let mut record = read_json(&path)?;
            let version = record.as_object_mut().and_then(|its| its.shift_remove("schema_version"));
            ensure!(
                version.is_none_or(|version| version == SCHEMA_VERSION),
                "{} is of a format that this version cannot read",
                path.display()
            );
            Ok(record)
        };
        let damaged = |name| format!("{name} of the run `{id}` is damaged");
        let state = serde_json::from_value(read(STATE)?).with_context(|| damaged(STATE))?;
        let design = serde_json::from_value(read(DESIGN)?).with_context(|| damaged(DESIGN))?;
        Ok(Self { root, state: RunState { run_id: id.into(), ..state }, design })
    }

    pub fn conclude(mut self, report: Report) -> Result<Validated> {
        write_json(&self.artifact(REPORT)?, &report)?;
        let summary = markdown::validation(&report);
        write_atomically(&self.artifact("validation_summary.md")?, summary.as_bytes())?;
        if let Some(module) = report.module() {
            self.design.insert("as_built".into(), json!(module.metadata));
        }
        let state = &mut self.state;
        state.status = if report.success { Status::Completed } else { Status::Failed };
        state.stage = WorkflowStage::Validate;
        state.module_path = Some(report.module_path.clone());
        state.class_name = Some(report.class_name.clone());
        state.last_error = report.errors.first().cloned();
        self.save(&report.summary)?;
        Ok(Validated { run_id: self.state.run_id.clone(), report, run_state: self.state })
    }

    fn save(&mut self, news: &str) -> Result<()> {
        self.state.workspace_path = self.root.path().display().to_string();
        self.state.updated_at = now();
        write_json(&self.artifact("request.json")?, &self.state.request)?;
        write_json(&self.artifact(DESIGN)?, &self.design)?;
        let summary = markdown::design(&self.state.request.user_request, &self.design);
        write_atomically(&self.artifact("design_summary.md")?, summary.as_bytes())?;

        let path = self.artifact(LOG)?;
        let mut log = fs::read(&path).unwrap_or_default();
        log.extend(format!("{} {}\n", self.state.updated_at, news.escape_debug()).bytes());
        write_atomically(&path, &log)?;
        write_json(&self.path(STATE)?, &self.state)
    }

    fn path(&self, name: &str) -> Result<PathBuf, Refusal> {
        file(self.root, &self.state.run_id, name)
    }

    /// The path of a file that is about to be written, and is listed from now on.
    fn artifact(&mut self, name: &str) -> Result<PathBuf> {
        let (path, stem) = (self.path(name)?, name.split('.').next().unwrap_or(name));
        self.state.artifacts.insert(stem.into(), self.root.relative(&path));
        Ok(path)
    }
}

fn file(root: &Root, run: &str, name: &str) -> Result<PathBuf, Refusal> {
    root.generated(format!("custom_env_skill/runs/{run}/{name}"))
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}
