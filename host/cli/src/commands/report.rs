//! `report`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use soundstage_experiment::Comparison;
use soundstage_report::Report;
use soundstage_store::{Run, Shards, write_atomically};

use super::runs::{RUNS, list, runs_in};
use crate::Exit;
use crate::args::{self, Format};
use crate::console::Console;

const HTML_FILE: &str = "report.html";

pub fn report(mut console: Console, args: &args::Report) -> Result<Exit> {
    if let Some(file) = &args.html {
        return write_html(console, &args.runs, file);
    }
    if args.runs.is_empty() {
        console.json |= args.format == Format::Json;
        return list(&mut console, &runs_in(Path::new(RUNS)));
    }
    let runs = args.runs.iter().map(Run::open).collect::<Result<Vec<_>>>()?;
    if runs.iter().any(|run| run.manifest.kind == soundstage_experiment::KIND) {
        let (comparison, folder) = (Comparison::of(&runs)?, args.out.as_deref());
        super::experiment::report(&mut console, &comparison, args.format, folder)?;
        return Ok(Exit::Done);
    }
    if runs.iter().any(|run| run.manifest.kind == soundstage_society_run::KIND) {
        return super::society::report::report(console, args);
    }
    let runs = match &args.out {
        Some(folder) => {
            let merged = Shards::of(runs)?.merge_into(folder)?;
            soundstage_report::write_are_outputs(&merged)?;
            vec![merged]
        }
        None => with_shards_as_one(runs)?,
    };
    print(&mut console, &runs, args.format)?;
    Ok(warn_of_missing_shards(&console, &runs))
}

fn write_html(mut console: Console, folders: &[PathBuf], file: &Path) -> Result<Exit> {
    // In `report --html RUN`, the run has taken the place of the file.
    let (first, file) =
        if file.is_dir() { (Some(file), Path::new(HTML_FILE)) } else { (None, file) };
    let folders = first.into_iter().chain(folders.iter().map(PathBuf::as_path));
    let runs = &with_shards_as_one(folders.map(Run::open).collect::<Result<_>>()?)?;
    ensure!(!runs.is_empty(), "name a run's folder, as in `soundstage report runs/first --html`");
    write_atomically(file, soundstage_gui::html_report(runs)?.as_bytes())?;
    match console.json {
        true => console.value(&serde_json::json!({"html": file.display().to_string()}))?,
        false => console.line(format!("Wrote {}", file.display()))?,
    }
    Ok(warn_of_missing_shards(&console, runs))
}

/// They take the place of the first of them.
fn with_shards_as_one(runs: Vec<Run>) -> Result<Vec<Run>> {
    let is_shard = |run: &Run| run.manifest.shard.is_some();
    let Some(place) = runs.iter().position(is_shard) else { return Ok(runs) };
    let (shards, mut whole): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_shard);
    whole.insert(place, Shards::of(shards)?.view());
    Ok(whole)
}

fn warn_of_missing_shards(console: &Console, runs: &[Run]) -> Exit {
    let missing: Vec<_> =
        runs.iter().flat_map(|run| &run.missing_shards).map(ToString::to_string).collect();
    match &missing[..] {
        [] => return Exit::Done,
        [one] => console.warn(&format!("shard {one} is missing; its episodes count as not run")),
        several => console.warn(&format!(
            "shards {} are missing; their episodes count as not run",
            several.join(", ")
        )),
    }
    Exit::NotPassed
}

pub fn print(console: &mut Console, runs: &[Run], format: Format) -> Result<()> {
    let report = Report::of(runs);
    let Some(format) = format.of_text().filter(|_| !console.json) else {
        return console.value(&report);
    };
    report.render(format).lines().try_for_each(|line| console.line(line))
}
