//! One record for each group of episodes, or for each episode, with unrounded figures.

use indexmap::IndexSet;
use serde_json::{Value, json};
use soundstage_formats::text::printable_line;

use super::Block;
use crate::report::{BenchReport, Breakdown, EpisodeLine, RunReport, Summary};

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

type EpisodeColumn = (&'static str, fn(&RunReport, &EpisodeLine) -> Value);

const EPISODE: &[EpisodeColumn] = &[
    ("folder", |run, _| json!(run.folder)),
    ("agent", |run, _| json!(run.agent)),
    ("model", |run, _| json!(run.model)),
    ("scenario", |_, e| json!(e.scenario)),
    ("seed", |_, e| json!(e.seed)),
    ("run", |_, e| json!(e.run)),
    ("phase", |_, e| json!(e.phase)),
    ("capability", |_, e| json!(e.capability)),
    ("pack", |_, e| json!(e.pack)),
    ("tags", |_, e| json!(e.tags.join("; "))),
    ("verdict", |_, e| json!(e.standing())),
    ("reasons", |_, e| json!(e.reasons.join("; "))),
    ("limit", |_, e| json!(e.limit)),
    ("steps", |_, e| json!(e.steps)),
    ("calls", |_, e| json!(e.calls)),
    ("malformed", |_, e| json!(e.malformed)),
    ("input_tokens", |_, e| json!(e.tokens.map(|it| it.input_tokens))),
    ("output_tokens", |_, e| json!(e.tokens.map(|it| it.output_tokens))),
    ("judge_tokens", |_, e| json!(e.judge_tokens.map(|it| it.total()))),
    ("cost", |_, e| json!(e.cost)),
    ("user_tokens", |_, e| json!(e.user_tokens.map(|it| it.total()))),
    ("user_cost", |_, e| json!(e.user_cost)),
    ("seconds", |_, e| json!(e.seconds)),
    ("trace", |_, e| json!(e.trace)),
    ("soft", |run, _| json!(run.soft)),
    ("only_failed_in", |run, _| json!(run.only_failed.as_ref().map(|of| &of.run))),
];

pub(super) fn render(report: &BenchReport) -> String {
    if report.runs.iter().any(|run| run.episodes.is_some()) {
        return episodes(&report.runs);
    }
    let titles = |columns: &'static [Column]| columns.iter().map(|(title, _)| *title);
    let header = LABELS.into_iter().chain(titles(FIGURES)).chain(["soft"]);
    let header = header.chain(titles(USER_FIGURES)).chain(["group", "only_failed_in"]);
    let together = report.by.iter().flat_map(|breakdown| parts(None, breakdown));
    let records = report.runs.iter().flat_map(records).chain(together);
    write([header.map(String::from).collect()].into_iter().chain(records))
}

/// With a column for each criterion at the end.
fn episodes(runs: &[RunReport]) -> String {
    let all = || runs.iter().flat_map(|run| run.episodes.iter().flatten().map(move |it| (run, it)));
    let criteria = IndexSet::<_>::from_iter(all().flat_map(|(_, it)| it.criteria.keys()));
    let header = EPISODE.iter().map(|(title, _)| (*title).to_owned());
    let header = header.chain(criteria.iter().map(|name| text(&format!("criterion_{name}"))));
    let cell = |value: Value| match value {
        Value::Null => String::new(),
        Value::String(raw) => text(&raw),
        number => number.to_string(),
    };
    let records = all().map(|(run, episode)| {
        let own = EPISODE.iter().map(|(_, value)| value(run, episode));
        own.chain(criteria.iter().map(|name| json!(episode.criteria.get(*name))))
            .map(cell)
            .collect()
    });
    write([header.collect()].into_iter().chain(records))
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
    let mut records = vec![record(Some(run), ["overall", "", "", ""], &run.overall)];
    for (scope, groups) in [("phase", &run.by_phase), ("capability", &run.by_capability)] {
        for group in groups {
            let (phase, capability) = (group.phase.to_string(), group.capability.as_deref());
            let labels = [scope, &phase, capability.unwrap_or_default(), ""];
            records.push(record(Some(run), labels, &group.summary));
        }
    }
    records.extend(run.by.iter().flat_map(|breakdown| parts(Some(run), breakdown)));
    records
}

fn parts(run: Option<&RunReport>, Breakdown { by, groups }: &Breakdown) -> Vec<Vec<String>> {
    let scope = format!("by {by}");
    groups.iter().map(|part| record(run, [&scope, "", "", &part.name], &part.summary)).collect()
}

/// Without a run, it is of several.
fn record(
    run: Option<&RunReport>,
    [scope, phase, capability, group]: [&str; 4],
    summary: &Summary,
) -> Vec<String> {
    let of_run =
        |cell: fn(&RunReport) -> Option<String>| text(&run.and_then(cell).unwrap_or_default());
    let figures = |columns: &'static [Column]| {
        columns.iter().map(|(_, figure)| figure(summary).map_or(String::new(), |x| x.to_string()))
    };
    let labels: [_; LABELS.len()] = [
        of_run(|run| Some(run.folder.clone())),
        of_run(|run| Some(run.agent.clone())),
        of_run(|run| run.model.clone()),
        of_run(|run| run.provider.clone()),
        of_run(|run| Some(run.k.to_string())),
        text(scope),
        phase.into(),
        text(capability),
    ];
    let soft = of_run(|run| json!(run.soft).as_str().map(String::from));
    let last = [text(group), of_run(|run| Some(run.only_failed.as_ref()?.run.clone()))];
    let cells = labels.into_iter().chain(figures(FIGURES)).chain([soft]);
    cells.chain(figures(USER_FIGURES)).chain(last).collect()
}

/// A spreadsheet takes a cell that begins with an apostrophe as text, whatever follows.
fn text(raw: &str) -> String {
    let cell = printable_line(raw);
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
