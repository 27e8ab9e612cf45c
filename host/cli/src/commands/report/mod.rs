//! `report`

mod list;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use soundstage_formats::files::write_atomically;
use soundstage_runs::report::{Render, Report};
use soundstage_runs::store::{RUNS, Run, Shards, runs_in};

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
    let mut report = Report::open(&args.runs, args.out.as_deref())?;
    write_and_print(&mut console, &mut report, args.format, args.out.as_deref())?;
    Ok(warn_of_missing_shards(&console, &report.runs))
}

/// What `bench` and `experiment run` end with.
pub fn of_finished(console: &mut Console, run: &Run) -> Result<()> {
    write_and_print(console, &mut Report::of(vec![run.clone()])?, Format::Table, Some(&run.folder))
}

/// The figures are printed even if the files cannot be written.
fn write_and_print(
    console: &mut Console,
    report: &mut Report,
    format: Format,
    out: Option<&Path>,
) -> Result<()> {
    let written = report.write(out);
    match format.of_text().filter(|_| !console.json) {
        Some(format) => report.render(format).lines().try_for_each(|line| console.line(line))?,
        None => console.value(report)?,
    }
    match written {
        Ok(Some(place)) if format == Format::Table && !console.json => {
            console.line("").and_then(|()| console.line(place))
        }
        // Files that nobody asked for are no reason to fail.
        Err(error) if out.is_none() => {
            console.warn(&format!("{error:#}"));
            Ok(())
        }
        written => written.map(drop),
    }
}

fn write_html(mut console: Console, folders: &[PathBuf], file: &Path) -> Result<Exit> {
    // In `report --html RUN`, the run has taken the place of the file.
    let (first, file) =
        if file.is_dir() { (Some(file), Path::new(HTML_FILE)) } else { (None, file) };
    let folders = first.into_iter().chain(folders.iter().map(PathBuf::as_path));
    let runs = &Shards::as_one(folders.map(Run::open).collect::<Result<_>>()?)?;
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
