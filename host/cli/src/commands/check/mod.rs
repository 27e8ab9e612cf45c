//! `check`
//!
//! Each scenario is checked in a process of its own, so that a pack that crashes or hangs is one
//! finding. It is then recorded in a second one, more than a second later, so that a pack that reads
//! the real clock or anything else of its process is caught. Each module has one process too.

mod module;
mod print;
mod scenario;
mod select;

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
pub use module::{check_module, examiner};
use print::print;
pub use scenario::check_one;
use scenario::in_process;
use select::Selection;
use serde::Serialize;
use soundstage_api::Pack;
use soundstage_check::module::Depth;
use soundstage_check::workspace::Kind;
use soundstage_check::{Finding, Severity, add_unrepeatable};
use soundstage_scenarios::registry::{is_library, walk};

use crate::Exit;
use crate::args::{Check, Global};
use crate::console::Console;
use crate::session::Session;

const CLOCK_GAP: Duration = Duration::from_millis(1100);
/// Records are large, so only this many wait for their second run at a time.
const BATCH: usize = 64;

#[derive(Serialize)]
struct Report {
    #[serde(skip)]
    subject: Subject,
    /// Or the name of a module, or the path of a file.
    scenario: String,
    /// No finding is an error.
    ok: bool,
    findings: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Scenario,
    Module,
    /// One that does not build, or is rejected.
    File,
}

pub fn check(
    mut global: Global,
    console: Console,
    built_in: &[Pack],
    args: &Check,
) -> Result<Exit> {
    let mut selection = Selection::build(&global, args);
    // A folder or a library that is named is a source of packs as well, ahead of the others.
    let has_packs = |target: &&String| walk(Path::new(target)).any(|(path, _)| is_library(&path));
    let libraries =
        args.targets.iter().filter(has_packs).flat_map(|target| walk(Path::new(target)));
    let libraries: Vec<_> =
        libraries.map(|(path, _)| path).filter(|path| is_library(path)).collect();
    if !libraries.is_empty() {
        let others = global.plugin_folders().into_iter().filter(|folder| folder.exists());
        global.plugins = libraries.into_iter().chain(others).collect();
    }
    let mut session = Session::open(&global, console, built_in, true)?;
    args.building.open_files()?;
    selection.add(&session, &args.targets)?;
    let Selection { mut reports, scenarios: names, modules, .. } = selection;

    for batch in names.chunks(BATCH) {
        let firsts =
            batch.iter().map(|name| Ok((in_process(&global, args, name, false)?, Instant::now())));
        for (name, (mut first, when)) in batch.iter().zip(firsts.collect::<Result<Vec<_>>>()?) {
            if let Some(record) = first.record {
                thread::sleep(CLOCK_GAP.saturating_sub(when.elapsed()));
                let second = in_process(&global, args, name, true)?;
                first.findings.extend(second.findings);
                if let Some(finding) = second.record.and_then(|again| record.compare(&again)) {
                    add_unrepeatable(&mut first.findings, finding);
                }
            }
            reports.push(Report::new(Subject::Scenario, name, first.findings));
        }
    }
    reports.extend(try_modules(&session, &global, args, modules)?);

    match session.console.json {
        true => session.console.value(&reports)?,
        false => print(&mut session.console, &reports)?,
    }
    let fails = |report: &Report| !report.ok || args.strict && !report.findings.is_empty();
    Ok(if reports.iter().any(fails) { Exit::NotPassed } else { Exit::Done })
}

impl Report {
    fn new(subject: Subject, scenario: &str, findings: Vec<Finding>) -> Self {
        Self {
            subject,
            scenario: scenario.into(),
            ok: findings.iter().all(|finding| finding.severity < Severity::Error),
            findings,
        }
    }
}

/// Environments come first, since agents live in those that pass.
fn try_modules(
    session: &Session,
    global: &Global,
    args: &Check,
    mut modules: Vec<(Kind, String)>,
) -> Result<Vec<Report>> {
    if modules.is_empty() {
        return Ok(Vec::new());
    }
    modules.sort_by_key(|(kind, _)| *kind);
    let examiner = examiner(global, Duration::from_secs(args.timeout), "--timeout");
    let libraries = session.registry.pinned().paths()?;
    let (mut reports, mut sound) = (Vec::new(), Vec::new());
    for (kind, id) in modules {
        let (examination, printed) = examiner.examine(&libraries, &id, &sound, Depth::Behaviour)?;
        if !printed.is_empty() {
            crate::console::complain(&id, printed.trim_end());
        }
        reports.push(Report::new(Subject::Module, &id, examination.findings().cloned().collect()));
        if kind == Kind::EnvModule && examination.passed() && !sound.contains(&id) {
            sound.push(id);
        }
    }
    Ok(reports)
}
