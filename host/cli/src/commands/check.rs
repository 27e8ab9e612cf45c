//! `check`
//!
//! Each scenario is checked in a process of its own, so that a pack that crashes or hangs is one
//! finding. It is then recorded in a second one, more than a second later, so that a pack that reads
//! the real clock or anything else of its process is caught. Each module has one process too.

mod select;

use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use soundstage_api::Pack;
use soundstage_check::module::Depth;
use soundstage_check::{Finding, Record, Severity, add_unrepeatable, build_findings};
use soundstage_judge::Verdict;
use soundstage_registry::{is_library, walk};
use soundstage_text::Relay;
use soundstage_workspace::Kind;

use super::modules::examiner;
use crate::args::{Check, CheckOne, Global};
use crate::console::Console;
use crate::report::{self, counted};
use crate::session::Session;
use crate::{Exit, supervisor};
use select::Selection;

/// A `HashMap` of two entries has its order by luck half the time, so a pack's code runs this often.
const REPEATS: usize = 12;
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

/// What the process that checks one scenario hands back.
#[derive(Default, Serialize, Deserialize)]
struct Checked {
    findings: Vec<Finding>,
    record: Option<Record>,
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
    let libraries = session.registry.pinned_libraries()?;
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

fn in_process(global: &Global, args: &Check, name: &str, record_only: bool) -> Result<Checked> {
    let mut worker = supervisor::worker()?;
    worker.args(global.for_child("check-one")).args(record_only.then_some("--record-only"));
    worker.args(
        args.building.files.iter().flat_map(|folder| ["--files".as_ref(), folder.as_os_str()]),
    );
    worker.args(args.building.seed.map(|seed| format!("--seed={seed}")));
    worker.args(args.building.config.as_ref().map(|config| format!("--config={config}")));
    worker.args(["--", name]).stdin(Stdio::null()).stdout(Stdio::piped());
    let (mut child, _relay) = Relay::spawn(&mut worker).context("cannot start a worker")?;

    let stdout = child.stdout.take().context("the worker has no output")?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(stdout)));
    let Ok(output) = receiver.recv_timeout(Duration::from_secs(args.timeout)) else {
        child.kill()?;
        child.wait()?;
        let message = format!("checking it did not end within {} seconds", args.timeout);
        let cure = "look in the pack's code for an endless loop or a wait, or raise --timeout";
        return Ok(Checked { findings: vec![Finding::error("pack", message, cure)], record: None });
    };
    Ok(match supervisor::decode(child.wait()?) {
        Ok(_) => serde_json::from_str(&output?)
            .with_context(|| format!("checking {name} gave no report"))?,
        Err(broke) => Checked { findings: build_findings(&broke.into()), record: None },
    })
}

pub fn check_one(mut session: Session, args: &CheckOne) -> Result<Exit> {
    let examine = || {
        let source = session.find(&args.scenario)?;
        let build = || {
            source.build(
                &args.building,
                &session.builder(&args.building, &args.building.open_files()?, &[]),
            )
        };
        let scenario = build()?;
        let record = Record::of(&scenario);
        if args.record_only {
            return Ok(Checked { findings: Vec::new(), record: Some(record) });
        }
        let mut findings = soundstage_check::check(&scenario);
        let apps =
            scenario.world().cast().members.iter().map(|app| session.registry.get(app.class.id()));
        let has_own_code =
            scenario.origin.is_some() || apps.flatten().any(|app| app.provider.path.is_some());
        for _ in 0..if has_own_code { REPEATS } else { 0 } {
            if let Some(finding) = record.compare(&Record::of(&build()?)) {
                add_unrepeatable(&mut findings, finding);
                return Ok(Checked { findings, record: None });
            }
        }
        Ok(Checked { findings, record: Some(record) })
    };
    let checked = examine()
        .unwrap_or_else(|error| Checked { findings: build_findings(&error), record: None });
    session.console.value(&checked)?;
    Ok(Exit::Done)
}

fn print(console: &mut Console, reports: &[Report]) -> Result<()> {
    let look = |severity: Option<Severity>| match severity {
        None => (report::style(Verdict::Pass), "ok"),
        Some(Severity::Warning) => (report::style(Verdict::Undecided), "warning"),
        Some(Severity::Error) => (report::style(Verdict::Fail), "error"),
    };
    for report in reports {
        let (style, word) = look(report.findings.iter().map(|finding| finding.severity).max());
        console.styled(style, &format!("{word:<9}"), &report.scenario)?;
        for finding in &report.findings {
            let (style, word) = look(Some(finding.severity));
            let event = finding
                .event
                .as_ref()
                .map(|event| format!("event `{event}`: "))
                .unwrap_or_default();
            let mut lines = finding.message.lines();
            let first = lines.next().unwrap_or_default();
            console.styled(
                style,
                &format!("  {word}"),
                format!(" [{}] {event}{first}", finding.check),
            )?;
            lines.try_for_each(|line| console.line(format!("    | {line}")))?;
            console.line(format!("    cure: {}", finding.cure))?;
        }
    }
    let count = |severity| {
        reports
            .iter()
            .flat_map(|report| &report.findings)
            .filter(|f| f.severity == severity)
            .count()
    };
    let (errors, warnings) =
        (counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"));
    console.line("")?;
    let nouns =
        [(Subject::Scenario, "scenario"), (Subject::Module, "module"), (Subject::File, "file")];
    let subjects = nouns.into_iter().filter_map(|(subject, noun)| {
        let count = reports.iter().filter(|report| report.subject == subject).count();
        (count > 0).then(|| counted(count, noun))
    });
    let subjects = subjects.reduce(|all, more| all + ", " + &more).unwrap_or("nothing".into());
    console.line(format!("{subjects} checked: {errors}, {warnings}"))
}
