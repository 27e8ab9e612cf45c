//! `report` on societies: their statistics over time, as tables and as plots.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
pub use soundstage_plot::figure;
use soundstage_report::Block;
use soundstage_society_run::{Chronicle, Figure, Statistics, Summary, plots};
use soundstage_store::{unique_name, write_atomically};

use super::{about, error_lines, standing};
use crate::Exit;
use crate::args::{self, Format};
use crate::console::Console;

const MOST_PLOTS: usize = 100;

struct Run {
    name: String,
    summary: Summary,
    statistics: Statistics,
}

pub fn report(mut console: Console, args: &args::Report) -> Result<Exit> {
    ensure!(args.out.is_none(), "--out merges the shards of a benchmark, and a society has none");
    let mut runs = Vec::new();
    for folder in &args.runs {
        let chronicle = Chronicle::open(folder)?;
        let (name, statistics) = (folder.display().to_string(), chronicle.statistics()?);
        runs.push(Run { name, summary: chronicle.summary, statistics });
    }
    // The figures are worth printing even if the folder cannot be written to.
    let drawn = draw(&console, &runs).unwrap_or_else(|error| {
        console.warn(&format!("{error:#}"));
        Vec::new()
    });
    let (format, page) = match if console.json { Format::Json } else { args.format } {
        Format::Json => {
            let runs = runs
                .iter()
                .map(|run| json!({"outcome": run.summary, "statistics": run.statistics}));
            console.value(&json!({"runs": runs.collect::<Vec<_>>(), "plots": drawn}))?;
            return Ok(Exit::Done);
        }
        Format::Csv => (soundstage_report::Format::Csv, vec![every_figure(&runs)]),
        Format::Table => (soundstage_report::Format::Table, page(&runs, &drawn)),
        Format::Markdown => (soundstage_report::Format::Markdown, page(&runs, &drawn)),
    };
    format.render(&page).lines().try_for_each(|line| console.line(line))?;
    Ok(Exit::Done)
}

/// Into the last run's folder, where a comparison does not replace that run's own plots.
fn draw(console: &Console, runs: &[Run]) -> Result<Vec<PathBuf>> {
    let Some(last) = runs.last() else { return Ok(Vec::new()) };
    let folder = last.summary.folder.join(if runs.len() == 1 { "plots" } else { "plots/compared" });
    let lines: Vec<_> = runs.iter().map(|run| (run.name.as_str(), &run.statistics)).collect();
    let mut paths = Vec::<PathBuf>::new();
    for (name, svg) in plots(&lines) {
        if paths.len() == MOST_PLOTS {
            console.warn(&format!("only the first {MOST_PLOTS} statistics are plotted"));
            break;
        }
        let is_plain = name.len() <= 100
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let plain = folder.join(format!("{name}.svg"));
        let is_taken = paths.iter().any(|path| path.as_os_str().eq_ignore_ascii_case(&plain));
        let path =
            if is_plain && !is_taken { plain } else { folder.join(unique_name(name) + ".svg") };
        write_atomically(&path, svg.as_bytes())?;
        paths.push(path);
    }
    Ok(paths)
}

fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Block {
    Block::Table([header.map(String::from)].into_iter().chain(rows).map(Vec::from).collect())
}

fn page(runs: &[Run], drawn: &[PathBuf]) -> Vec<Block> {
    let mut page = Vec::new();
    for Run { name, summary, statistics } in runs {
        let lines = [about(summary), standing(summary)].into_iter().chain(summary.reasons.clone());
        page.push(Block::Heading(name.clone()));
        page.push(Block::Lines(lines.chain(error_lines(summary)).collect()));
        let rows = statistics.iter().map(|(name, figures)| {
            let values = || figures.iter().map(|figure| figure.value);
            let ends = [
                values().next(),
                values().next_back(),
                values().reduce(f64::min),
                values().reduce(f64::max),
            ];
            let [first, last, least, most] =
                ends.map(|value| value.map(figure).unwrap_or_default());
            [name.clone(), first, last, least, most]
        });
        page.push(table(["statistic", "first", "last", "lowest", "highest"], rows));
    }
    if let [first, second] = runs {
        page.extend(comparison(first, second));
    }
    if !drawn.is_empty() {
        page.push(Block::Heading("Plots".into()));
        page.push(Block::Lines(drawn.iter().map(|path| path.display().to_string()).collect()));
    }
    page
}

/// At the last step that both have reached.
fn comparison(first: &Run, second: &Run) -> [Block; 2] {
    let step = first.summary.steps.min(second.summary.steps);
    let at = |figures: &Vec<Figure>| figures.iter().find(|it| it.step == step).map(|it| it.value);
    let rows = first.statistics.iter().filter_map(|(name, figures)| {
        let (one, other) = (at(figures)?, at(second.statistics.get(name)?)?);
        Some([name.clone(), figure(one), figure(other), figure(other - one)])
    });
    [
        Block::Heading(format!("{} against {} at step {step}", second.name, first.name)),
        table(["statistic", "first run", "second run", "difference"], rows),
    ]
}

fn every_figure(runs: &[Run]) -> Block {
    let series = runs.iter().flat_map(|run| run.statistics.iter().map(move |its| (run, its)));
    let rows = series.flat_map(|(run, (name, figures))| {
        figures.iter().map(|Figure { step, time, value }| {
            [run.name.clone(), name.clone(), step.to_string(), time.to_string(), value.to_string()]
        })
    });
    table(["folder", "statistic", "step", "time", "value"], rows)
}
