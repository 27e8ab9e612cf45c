//! `check`

mod cheats;
mod print;
mod select;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use print::print;
use select::Selection;
use serde::Serialize;
use soundstage_api::Pack;
use soundstage_check::cheats::Score;
use soundstage_check::module::{Depth, Examiner};
use soundstage_check::workspace::Kind;
use soundstage_check::{Checker, Finding, Severity};
use soundstage_scenarios::gather::{self, Gatherer};
use soundstage_scenarios::registry::{is_pack, walk};
use soundstage_worker::WorkerLimits;

use crate::args::{Check, Global};
use crate::console::Console;
use crate::session::Session;
use crate::{Exit, workers};

#[derive(Serialize)]
struct Report {
    #[serde(skip)]
    subject: Subject,
    /// Or the name of a module, or the path of a file.
    scenario: String,
    /// No finding is an error.
    ok: bool,
    findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    policies: Vec<Score>,
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Scenario,
    /// As a whole, which only the hunt for cheats looks at.
    Suite,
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
    let found = args.targets.iter().flat_map(|target| walk(Path::new(target)));
    global.named = found.map(|(path, _)| path).filter(|path| is_pack(path)).collect();
    let mut session = Session::open(&global, console, built_in, true)?;
    soundstage_scenarios::trace::SuppliedFiles::new(args.building.files.as_deref())?;
    selection.add(&session, &args.targets)?;
    let Selection { mut reports, scenarios, suites, modules, .. } = selection;
    let copies = tempfile::tempdir().context("cannot make a temporary folder")?;
    let filters = gather::Selection { split: args.split.clone(), ..Default::default() };
    let tasks = Gatherer::new(&session.registry, filters).gather_into(&suites, copies.path())?;
    let tasks = tasks.into_iter().map(|item| (item.source, item.found.ok().map(|it| it.source)));
    let subjects = Vec::from_iter(scenarios.into_iter().map(|name| (name, None)).chain(tasks));

    let limits = WorkerLimits { time: Duration::from_secs(args.timeout), memory: u64::MAX };
    let checker = Checker {
        registry: &session.registry,
        pool: workers::pool(&global, &session.registry, workers::cores(), limits)?,
        time_limit: limits.time,
        build: args.building.build(),
        files: args.building.files.clone(),
    };
    let checked = subjects.iter().zip(checker.check(&subjects)?);
    let checked =
        checked.map(|((name, _), findings)| Report::new(Subject::Scenario, name, findings));
    let mut checked = Vec::from_iter(checked);
    if args.cheats {
        cheats::hunt(&checker, &subjects, args.seeds, &mut checked)?;
    }
    reports.extend(checked);
    let examiner = Examiner { launcher: workers::launcher(&global)?, limits, flag: "--timeout" };
    reports.extend(try_modules(&session, &examiner, modules)?);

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
            policies: Vec::new(),
        }
    }
}

/// Environments come first, since agents live in those that pass.
fn try_modules(
    session: &Session,
    examiner: &Examiner,
    mut modules: Vec<(Kind, String)>,
) -> Result<Vec<Report>> {
    modules.sort_by_key(|(kind, _)| *kind);
    let libraries = session.registry.pinned();
    let (mut reports, mut sound) = (Vec::new(), Vec::new());
    for (kind, id) in modules {
        let (examination, printed) = examiner.examine(libraries, &id, &sound, Depth::Behaviour)?;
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
