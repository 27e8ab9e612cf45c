//! `report`

mod list;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use soundstage_formats::files::write_atomically;
use soundstage_runs::report::{Render, Report, kind_of};
use soundstage_runs::store::{RUNS, Run, Shards, kind, runs_in};

use crate::Exit;
use crate::args::{self, Format};
use crate::console::Console;

const HTML_FILE: &str = "report.html";

pub fn report(mut console: Console, args: &args::Report) -> Result<Exit> {
    if let Some(file) = &args.html {
        return write_html(console, &args.runs, file);
    }
    console.json |= args.format == Format::Json;
    if args.runs.is_empty() {
        return list::list(&mut console, &runs_in(RUNS));
    }
    let runs = args.runs.iter().map(Run::open).collect::<Result<Vec<_>>>()?;
    let (console, format, out) = (&mut console, args.format, args.out.as_deref());
    match kind_of(&runs)? {
        kind::EXPERIMENT => of_experiments(console, &runs, format, out).map(|()| Exit::Done),
        kind::SOCIETY => of_societies(console, &runs, format, out).map(|()| Exit::Done),
        _ => of_benchmarks(console, runs, format, out),
    }
}

pub fn print(console: &mut Console, report: &impl Render, format: Format) -> Result<()> {
    match format.of_text().filter(|_| !console.json) {
        Some(format) => report.render(format).lines().try_for_each(|line| console.line(line)),
        None => console.value(report),
    }
}

/// The figures are printed even if `out` cannot be written to.
pub fn of_experiments(
    console: &mut Console,
    runs: &[Run],
    format: Format,
    out: Option<&Path>,
) -> Result<()> {
    let report = soundstage_runs::experiment::Report::of(runs)?;
    let written = out.map_or(Ok(()), |folder| report.write(folder));
    print(console, &report, format).and(written)?;
    if let Some(folder) = out.filter(|_| format == Format::Table && !console.json) {
        console.line("")?;
        console.line(format!("The report, sheets and plots are in {}", folder.display()))?;
    }
    Ok(())
}

/// Plots that nobody asked for are no reason to fail.
fn of_societies(
    console: &mut Console,
    runs: &[Run],
    format: Format,
    out: Option<&Path>,
) -> Result<()> {
    let mut report = soundstage_runs::society::Report::of(runs)?;
    let drawn = report.draw(out);
    print(console, &report, format)?;
    if let (Err(error), None) = (&drawn, out) {
        console.warn(&format!("{error:#}"));
        return Ok(());
    }
    drawn
}

fn of_benchmarks(
    console: &mut Console,
    runs: Vec<Run>,
    format: Format,
    out: Option<&Path>,
) -> Result<Exit> {
    let runs = match out {
        Some(folder) => {
            let merged = Shards::of(runs)?.merge_into(folder)?;
            soundstage_runs::report::write_are_outputs(&merged)?;
            vec![merged]
        }
        None => with_shards_as_one(runs)?,
    };
    print(console, &Report::of(&runs), format)?;
    Ok(warn_of_missing_shards(console, &runs))
}

fn write_html(mut console: Console, folders: &[PathBuf], file: &Path) -> Result<Exit> {
    // In `report --html RUN`, the run has taken the place of the file.
    let (first, file) =
        if file.is_dir() { (Some(file), Path::new(HTML_FILE)) } else { (None, file) };
    let folders = first.into_iter().chain(folders.iter().map(PathBuf::as_path));
    let runs = &with_shards_as_one(folders.map(Run::open).collect::<Result<_>>()?)?;
    ensure!(!runs.is_empty(), "name a run's folder, as in `soundstage report runs/first --html`");
    let is_taken = fs::metadata(file).is_ok_and(|about| about.is_file() && about.len() > 0);
    ensure!(
        !is_taken
            || fs::read_to_string(file)
                .is_ok_and(|old| soundstage_server::gui::is_html_report(&old)),
        "--html {}: the file is there, and is no report of soundstage's; name another, or move it away",
        file.display()
    );
    write_atomically(file, soundstage_server::gui::html_report(runs)?.as_bytes())?;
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
