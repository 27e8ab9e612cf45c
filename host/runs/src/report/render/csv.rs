//! One record for each group of episodes, with unrounded figures.

use serde_json::json;
use soundstage_formats::text::printable_line;

use super::Block;
use crate::report::{BenchReport, RunReport, Summary};

/// A column's title, and how to fill it. An unknown figure is an empty cell.
type Column = (&'static str, fn(&Summary) -> Option<f64>);

const LABELS: [&str; 8] =
    ["folder", "agent", "model", "provider", "k", "scope", "phase", "capability"];

const FIGURES: &[Column] = &[
    ("planned", |s| Some(s.counts.planned as f64)),
    ("pass", |s| Some(s.counts.pass as f64)),
    ("fail", |s| Some(s.counts.fail as f64)),
    ("undecided", |s| Some(s.counts.undecided as f64)),
    ("error", |s| Some(s.counts.error as f64)),
    ("not_run", |s| Some(s.counts.not_run as f64)),
    ("pass_at_1", |s| Some(s.pass_at_1?.value)),
    ("pass_at_1_low", |s| Some(s.pass_at_1?.low)),
    ("pass_at_1_high", |s| Some(s.pass_at_1?.high)),
    ("passed_of_planned", |s| s.passed_of_planned),
    ("scenarios", |s| Some(s.scenarios as f64)),
    ("complete_scenarios", |s| Some(s.complete_scenarios as f64)),
    ("pass_at_k", |s| s.pass_at_k),
    ("pass_hat_k", |s| s.pass_hat_k),
    ("steps", |s| Some(s.steps as f64)),
    ("calls", |s| Some(s.calls as f64)),
    ("malformed", |s| Some(s.malformed as f64)),
    ("ended_by_limit", |s| Some(s.limits.values().sum::<usize>() as f64)),
    ("input_tokens", |s| Some(s.tokens?.total.input_tokens as f64)),
    ("output_tokens", |s| Some(s.tokens?.total.output_tokens as f64)),
    ("judge_input_tokens", |s| Some(s.judge_tokens?.total.input_tokens as f64)),
    ("judge_output_tokens", |s| Some(s.judge_tokens?.total.output_tokens as f64)),
    ("cost", |s| Some(s.cost?.total)),
    ("model_seconds", |s| Some(s.seconds.model)),
    ("judge_seconds", |s| Some(s.seconds.judge)),
    ("simulation_seconds", |s| Some(s.seconds.simulation)),
    ("unscored", |s| Some(s.counts.unscored as f64)),
    ("pass_at_1_upper", |s| Some(s.pass_at_1?.upper)),
    ("pass_at_k_upper", |s| s.pass_at_k_upper),
    ("pass_hat_k_upper", |s| s.pass_hat_k_upper),
];

/// After `soft`, since programs may read columns by their place.
const USER_FIGURES: &[Column] = &[
    ("user_input_tokens", |s| Some(s.user_tokens?.total.input_tokens as f64)),
    ("user_output_tokens", |s| Some(s.user_tokens?.total.output_tokens as f64)),
    ("user_cost", |s| Some(s.user_cost?.total)),
];

pub(super) fn render(report: &BenchReport) -> String {
    let titles = |columns: &'static [Column]| columns.iter().map(|(title, _)| *title);
    let header =
        LABELS.into_iter().chain(titles(FIGURES)).chain(["soft"]).chain(titles(USER_FIGURES));
    write(
        [header.map(String::from).collect()]
            .into_iter()
            .chain(report.runs.iter().flat_map(records)),
    )
}

pub(super) fn tables(page: &[Block]) -> String {
    let rows =
        page.iter().flat_map(|block| if let Block::Table(rows) = block { &rows[..] } else { &[] });
    let cell =
        |raw: &String| if raw.parse().is_ok_and(f64::is_finite) { raw.clone() } else { text(raw) };
    write(rows.map(|row| row.iter().map(cell).collect()))
}

fn write(records: impl Iterator<Item = Vec<String>>) -> String {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for record in records {
        writer.write_record(record).expect("records go to memory");
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes every write")).into_owned()
}

fn records(run: &RunReport) -> Vec<Vec<String>> {
    let soft = json!(run.soft).as_str().unwrap_or_default().to_owned();
    let record = |scope, phase: &str, capability: &Option<String>, summary: &Summary| {
        let [model, provider, capability] =
            [&run.model, &run.provider, capability].map(|name| name.as_deref().unwrap_or_default());
        let k = run.k.to_string();
        let labels: [&str; LABELS.len()] =
            [&run.folder, &run.agent, model, provider, &k, scope, phase, capability];
        let figures = |columns: &'static [Column]| {
            columns
                .iter()
                .map(|(_, figure)| figure(summary).map_or(String::new(), |x| x.to_string()))
        };
        let cells = labels.into_iter().map(text).chain(figures(FIGURES));
        cells.chain([soft.clone()]).chain(figures(USER_FIGURES)).collect()
    };
    let mut records = vec![record("overall", "", &None, &run.overall)];
    for (scope, groups) in [("phase", &run.by_phase), ("capability", &run.by_capability)] {
        for group in groups {
            records.push(record(
                scope,
                &group.phase.to_string(),
                &group.capability,
                &group.summary,
            ));
        }
    }
    records
}

/// A spreadsheet takes a cell that begins with an apostrophe as text, whatever follows.
fn text(raw: &str) -> String {
    let cell = printable_line(raw);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
