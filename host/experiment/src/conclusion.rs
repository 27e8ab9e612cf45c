//! What a trial leaves, however it ended: tidy CSV, its result, and a report.

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use serde_json::{Value, json};
use soundstage_api::wire::{Entry, Fact};
use soundstage_plot::figure;
use soundstage_procedure::{Record, TrialFolder};
use soundstage_report::{Block, Format, deviation, mean};
use soundstage_store::{FORMAT, Row, unique_name, write_atomically, write_json};
use soundstage_text::shortened;
use walkdir::WalkDir;

use crate::Trial;
use crate::csv::csv;
use crate::plan::HOST;
use crate::variant::{label, shown};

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
        "started": format!("{started:.0}"),
        "seconds": Timestamp::now().duration_since(started).as_secs_f64(),
        "trace": row.trace,
        "config": trial.as_run(),
        "host": HOST,
        "packs": trial.variant.provenance.packs,
        "datasets": record.datasets,
        "artifacts": artifacts(folder),
    });
    write_json(&folder.result(), &result)?;
    let report = Format::Markdown.render(&page(trial, row, &result, &record));
    write_atomically(&folder.report(), report.as_bytes())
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

fn page(trial: &Trial, row: &Row, result: &Value, record: &Record) -> Vec<Block> {
    let variant = &trial.variant;
    let seconds = figure(result["seconds"].as_f64().unwrap_or(0.0));
    let facts = [variant.description.clone(), record.summary.clone()].into_iter();
    let facts = facts.chain(row.reasons.clone()).chain([
        format!("Repeat {} with seed {}.", trial.planned.run, trial.seed),
        format!("Started at {}, and took {seconds} s.", shown(&result["started"])),
        row.tokens.map(|usage| format!("{} tokens.", usage.total())).unwrap_or_default(),
        row.trace
            .as_ref()
            .map(|path| format!("The run folder has its trace: {path}"))
            .unwrap_or_default(),
    ]);
    let mut page = vec![
        Block::Heading(format!("{}: {}", trial.planned.scenario, row.verdict)),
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
    let made = [format!("soundstage {HOST}")].into_iter().chain(packs).chain(datasets);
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
