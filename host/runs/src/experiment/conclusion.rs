//! What a trial leaves, however it ended: tidy CSV, its result, and a report.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::{Entry, Fact};
use soundstage_formats::HOST;
use soundstage_formats::files::{unique_name, write_atomically, write_json};
use soundstage_formats::text::{figure, read_text, shortened};
use soundstage_worker::procedure::{Record, TrialFolder};
use walkdir::WalkDir;

use crate::experiment::Trial;
use crate::experiment::csv::csv;
use crate::experiment::plan::{Index, trial_folder};
use crate::experiment::variant::{label, shown};
use crate::report::{Block, Format, Soft, deviation, mean};
use crate::store::{FORMAT, Planned, Row, Run};

/// Of a file in a trial's folder, which pack code can write.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The record has them all.
const MOST_OBSERVATIONS: usize = 200;
const LONGEST_TEXT: usize = 400;

pub(crate) fn conclude(
    trial: &Trial,
    row: &Row,
    folder: &TrialFolder,
    started: Timestamp,
) -> Result<()> {
    let record = Record::read(folder)?;
    save_trackers(&record, folder)?;
    let summaries = record.measurements.iter().map(|((tracker, metric), series)| {
        let values: Vec<_> = series.iter().map(|measured| measured.value).collect();
        let extreme = |pick| values.iter().copied().reduce(pick);
        let summary = json!({
            "n": values.len(),
            "mean": mean(&values),
            "std": deviation(&values),
            "min": extreme(f64::min as fn(f64, f64) -> f64),
            "max": extreme(f64::max),
        });
        (format!("{tracker}.{metric}"), summary)
    });
    let result = json!({
        "format": FORMAT,
        "experiment": trial.variant.experiment,
        "setting": trial.variant.setting,
        "repeat": trial.planned.run,
        "verdict": row.verdict,
        "reasons": row.reasons,
        "summary": record.summary,
        "tags": record.tags,
        "metrics": record.metrics,
        "measurements": summaries.collect::<IndexMap<_, _>>(),
        "tokens": row.tokens,
        "cost": row.cost,
        "user_tokens": row.user_tokens,
        "user_cost": row.user_cost,
        "started": format!("{started:.0}"),
        "seconds": Timestamp::now().duration_since(started).as_secs_f64(),
        "trace": row.trace,
        "config": trial.as_run(),
        "host": HOST,
        "packs": trial.variant.provenance.packs,
        "datasets": record.datasets,
        "artifacts": artifacts(folder),
    });
    write(folder, &trial.planned, trial.seed, row, &result, &record)
}

fn write(
    folder: &TrialFolder,
    planned: &Planned,
    seed: u64,
    row: &Row,
    result: &Value,
    record: &Record,
) -> Result<()> {
    write_json(&folder.result(), result)?;
    let report = Format::Markdown.render(&page(planned, seed, row, result, record));
    write_atomically(&folder.report(), report.as_bytes())
}

/// What a trial's `report.md` says.
pub fn trial_page(run: &Run, key: &str) -> Result<Vec<Block>> {
    let (planned, row) = (run.episodes().find(|(planned, _)| planned.key == key))
        .context("the run has no such trial")?;
    let row = row.context("that trial has not ended")?;
    let index = Index::deserialize(&run.manifest.settings)?;
    let seed = index.variants.iter().find_map(|variant| variant.trials.get(key).copied());
    let folder = TrialFolder(run.folder.join(trial_folder(key)));
    Ok(page(planned, seed.unwrap_or(0), row, &read_result(&folder)?, &Record::read(&folder)?))
}

fn read_result(folder: &TrialFolder) -> Result<Value> {
    let path = folder.result();
    let read =
        || anyhow::Ok(Value::Object(serde_json::from_str(&read_text(&path, MAX_FILE_BYTES)?)?));
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// That of the judge who gave a concluded trial its verdict.
pub(crate) fn soft_of(folder: &TrialFolder) -> Option<Soft> {
    soft_in(&read_result(folder).ok()?)
}

fn soft_in(result: &Value) -> Option<Soft> {
    Soft::deserialize(&result.get("judge").unwrap_or(&result["config"]["run"])["soft"]).ok()
}

/// The trials of an experiment's run, on their way into a run under another judge.
pub struct TrialCopier {
    /// By the key in the first run.
    seeds: HashMap<String, u64>,
    /// Those of the second run's manifest.
    pub settings: Value,
}

impl TrialCopier {
    pub fn new(first: &Run, new_key: impl Fn(&str) -> String) -> Result<Self> {
        let mut index = Index::deserialize(&first.manifest.settings)
            .with_context(|| format!("the manifest in {} is damaged", first.folder.display()))?;
        let mut seeds = HashMap::new();
        for listed in &mut index.variants {
            let trials = std::mem::take(&mut listed.trials);
            listed.trials = trials.iter().map(|(key, seed)| (new_key(key), *seed)).collect();
            seeds.extend(trials);
        }
        Ok(Self { seeds, settings: json!(index) })
    }

    /// Copies a trial's folder from one run's into the other's, and concludes it with its new row.
    pub fn copy(
        &self,
        [from, to]: [&Path; 2],
        planned: &Planned,
        row: &Row,
        judge: &Value,
    ) -> Result<()> {
        let from = TrialFolder(from.join(trial_folder(&planned.key)));
        let to = TrialFolder(to.join(trial_folder(&row.key)));
        for entry in WalkDir::new(&from.0) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let path = entry.path();
                ensure!(
                    entry.metadata()?.len() <= MAX_FILE_BYTES,
                    "{} is over the limit of 1 GiB; move it away",
                    path.display()
                );
                let bytes =
                    fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
                write_atomically(&to.0.join(path.strip_prefix(&from.0)?), &bytes)?;
            }
        }
        let mut result = read_result(&from)?;
        (result["verdict"], result["reasons"]) = (json!(row.verdict), json!(row.reasons));
        (result["trace"], result["cost"]) = (json!(row.trace), json!(row.cost));
        result["judge"] = judge.clone();
        let seed = self.seeds.get(&planned.key).copied().unwrap_or_default();
        write(&to, planned, seed, row, &result, &Record::read(&to)?)
    }
}

fn save_trackers(record: &Record, folder: &TrialFolder) -> Result<()> {
    let mut files = IndexMap::<_, Vec<_>>::new();
    for ((tracker, metric), series) in &record.measurements {
        let rows = series.iter().enumerate().map(|(step, its)| {
            vec![json!(metric), json!(step), json!(its.item), json!(its.value), json!(its.seconds)]
        });
        files.entry(tracker).or_default().extend(rows);
    }
    files.into_iter().try_for_each(|(tracker, rows)| {
        let path = folder.folders().metrics.join(unique_name(tracker) + ".csv");
        write_atomically(
            &path,
            csv(&["metric", "step", "item", "value", "seconds"], rows).as_bytes(),
        )
    })
}

/// The size of each file in the trial's folders.
fn artifacts(folder: &TrialFolder) -> IndexMap<String, u64> {
    let files = WalkDir::new(&folder.0).min_depth(2).sort_by_file_name().into_iter().flatten();
    let files = files
        .filter(|file| ![folder.result(), folder.report()].iter().any(|ours| ours == file.path()));
    let sizes = files.filter_map(|file| {
        let name = file.path().strip_prefix(&folder.0).ok()?.to_string_lossy().replace('\\', "/");
        Some((name, file.metadata().ok().filter(|about| about.is_file())?.len()))
    });
    sizes.collect()
}

fn page(planned: &Planned, seed: u64, row: &Row, result: &Value, record: &Record) -> Vec<Block> {
    let description = result["config"]["description"].as_str().unwrap_or_default();
    let seconds = figure(result["seconds"].as_f64().unwrap_or(0.0));
    let soft = soft_in(result).map(|soft| format!("Judged with {}.", soft.notice()));
    let facts = [soft.unwrap_or_default(), description.into(), record.summary.clone()].into_iter();
    let facts = facts.chain(row.reasons.clone()).chain([
        format!("Repeat {} with seed {seed}.", planned.run),
        format!("Started at {}, and took {seconds} s.", shown(&result["started"])),
        row.tokens.map(|usage| format!("{} tokens.", usage.total())).unwrap_or_default(),
        (row.user_tokens.map(|usage| format!("The user's model took {} tokens.", usage.total())))
            .unwrap_or_default(),
        row.trace
            .as_ref()
            .map(|path| format!("The run folder has its trace: {path}"))
            .unwrap_or_default(),
    ]);
    let mut page = vec![
        Block::Heading(format!("{}: {}", planned.scenario, row.verdict)),
        Block::Lines(facts.filter(|line| !line.is_empty()).collect()),
    ];

    let cell = |value: &Value| value.as_f64().map_or_else(|| shown(value), figure);
    let entries = |key: &str| result[key].as_object().into_iter().flatten();
    let mut table = |title: &str, header: &[&str], rows: Vec<Vec<String>>| {
        if !rows.is_empty() {
            page.extend([Block::Heading(title.into()), Block::table(header, rows)]);
        }
    };
    let pairs = |key| entries(key).map(|(name, value)| vec![name.clone(), cell(value)]).collect();
    table("Results", &["metric", "value"], pairs("metrics"));
    table("Tags", &["tag", "value"], pairs("tags"));
    let columns = ["metric", "n", "mean", "std", "min", "max"];
    let summaries = entries("measurements").map(|(name, its)| {
        [name.clone()].into_iter().chain(columns[1..].iter().map(|key| cell(&its[key]))).collect()
    });
    table("Measurements", &columns, summaries.collect());
    table("Files", &["path", "bytes"], pairs("artifacts"));

    let mut observations: Vec<_> =
        record.observations.iter().take(MOST_OBSERVATIONS).map(observation).collect();
    if let Some(more @ 1..) = record.observations.len().checked_sub(MOST_OBSERVATIONS) {
        observations.push(format!("{more} more are in record.jsonl."));
    }
    let packs =
        entries("packs").map(|(name, its)| format!("The pack {name} {}", shown(&its["version"])));
    let datasets = record.datasets.iter().filter_map(|fact| match fact {
        Fact::Dataset { id, source, blake3, rows } => {
            Some(format!("The data set {id}: {rows} rows from {source}, BLAKE3 {blake3}"))
        }
        _ => None,
    });
    let made =
        [format!("soundstage {}", shown(&result["host"]))].into_iter().chain(packs).chain(datasets);
    let config = result["config"].as_object().into_iter().flatten();
    let config = config.flat_map(|(key, value)| match value.as_object() {
        Some(section) if key == "init_config" => section.iter().map(|pair| label([pair])).collect(),
        Some(section) => section.iter().map(|pair| format!("{key}.{}", label([pair]))).collect(),
        None => vec![label([(key, value)])],
    });
    for (title, lines) in [
        ("Observations", observations),
        ("Configuration", config.collect()),
        ("Made with", made.collect()),
    ] {
        if !lines.is_empty() {
            page.extend([Block::Heading(title.into()), Block::Lines(lines)]);
        }
    }
    page
}

fn observation(Entry { seconds, component, tags, fact }: &Entry) -> String {
    let short = |text: &str| shortened(text, LONGEST_TEXT);
    let text = match fact {
        Fact::Note { message } => short(message),
        Fact::Warn { message } => format!("Warning: {}", short(message)),
        Fact::ConfigNote { parameter, value, rationale } => {
            format!("{parameter} is {value}. {rationale}")
        }
        Fact::AgentTurn(turn) => format!("{} → {}", short(&turn.prompt), short(&turn.response)),
        _ => String::new(),
    };
    let tags: String = tags.iter().map(|tag| format!(", {}", short(tag))).collect();
    format!("{seconds:.3} s, {component}{tags}: {text}")
}
