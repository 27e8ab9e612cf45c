//! `report`

mod gating;
mod list;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use soundstage_formats::files::write_atomically;
use soundstage_runs::report::{Gates, Render, Report};
use soundstage_runs::store::{RUNS, Run, runs_in};
use soundstage_server::gui::{html_report, is_html_report};

use crate::args::{self, Format, Gating};
use crate::console::Console;
use crate::{Exit, invocation};

const HTML_FILE: &str = "report.html";

pub fn report(mut console: Console, args: &args::Report) -> Result<Exit> {
    console.json |= args.format == Format::Json;
    let (folders, html) = match &args.html {
        Some(word) => html_file(word, &args.runs).map(|(folders, file)| (folders, Some(file)))?,
        None => (args.runs.clone(), None),
    };
    if folders.is_empty() {
        ensure!(
            !args.gating.is_given(),
            "name a run's folder, as in `soundstage report runs/first --min-pass 0.8`"
        );
        return list::list(&mut console, &runs_in(RUNS));
    }
    let gates = args.gating.gates(false)?;
    let mut report = Report::gated(Report::runs_in(&folders, args.out.as_deref())?, gates)?;
    report.add_detail(&args.by, args.episodes)?;
    match html {
        Some(file) => write_html(&mut console, &report.runs, file)?,
        None => write_and_print(&mut console, &mut report, args.format, args.out.as_deref())?,
    }
    let is_printed = html.is_none() && !console.json && args.format != Format::Csv;
    let gated = args.gating.conclude(&report, is_printed)?;
    Ok(warn_of_missing_shards(&console, &report.runs).max(gated.unwrap_or(Exit::Done)))
}

/// What `bench` and `experiment run` end with. Returns the gates' exit code, if there are any.
pub fn of_finished(
    console: &mut Console,
    run: &Run,
    gating: &Gating,
    gates: Gates,
) -> Result<Option<Exit>> {
    // A gate that cannot be told is no reason to withhold the figures.
    let (mut report, refusal) = match Report::gated(vec![run.clone()], gates) {
        Ok(report) => (report, Ok(())),
        Err(refusal) => (Report::of(vec![run.clone()])?, Err(refusal)),
    };
    write_and_print(console, &mut report, Format::Table, Some(&run.folder))?;
    let gated = gating.conclude(&report, !console.json)?;
    refusal.map(|()| gated)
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

/// The runs and the file. In `report --html RUN`, a run has taken the place of the file.
fn html_file<'a>(word: &'a Path, others: &[PathBuf]) -> Result<(Vec<PathBuf>, &'a Path)> {
    let is_html = |ending: &OsStr| ["html", "htm"].iter().any(|it| ending.eq_ignore_ascii_case(it));
    let mut after_flag =
        invocation::arguments().into_iter().skip_while(|it| it != "--html").skip(2);
    let leads_runs = others.first().is_none_or(|first| after_flag.any(|it| it == *first));
    ensure!(
        !leads_runs || word.exists() || word.extension().is_some_and(is_html),
        "--html {}: there is no such run folder; if that is the page's name, end it in .html",
        word.display()
    );
    let (folders, file) = match word.is_dir() {
        true => ([&[word.into()], others].concat(), Path::new(HTML_FILE)),
        false => (others.to_vec(), word),
    };
    ensure!(
        !folders.is_empty(),
        "name a run's folder, as in `soundstage report runs/first --html`"
    );
    ensure_replaceable("--html", file, is_html_report).map(|()| (folders, file))
}

fn ensure_replaceable(flag: &str, file: &Path, is_ours: fn(&str) -> bool) -> Result<()> {
    ensure!(!file.is_dir(), "{flag} {}: that is a folder; name a file", file.display());
    let is_taken = fs::metadata(file).is_ok_and(|about| about.is_file() && about.len() > 0);
    ensure!(
        !is_taken || fs::read_to_string(file).is_ok_and(|old| is_ours(&old)),
        "{flag} {}: the file is there, and is no report of soundstage's; name another, or move it away",
        file.display()
    );
    Ok(())
}

fn write_html(console: &mut Console, runs: &[Run], file: &Path) -> Result<()> {
    write_atomically(file, html_report(runs)?.as_bytes())?;
    match console.json {
        true => console.value(&serde_json::json!({"html": file.display().to_string()})),
        false => console.line(format!("Wrote {}", file.display())),
    }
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
