//! The process in which one scenario is checked.

use std::process::Stdio;
use std::sync::mpsc;
use std::time::Duration;
use std::{io, thread};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use soundstage_check::{Finding, REPEATS, Record, add_unrepeatable, build_findings};
use soundstage_formats::text::Relay;

use crate::args::{Check, CheckOne, Global};
use crate::session::Session;
use crate::{Exit, supervisor};

/// What the process that checks one scenario hands back.
#[derive(Default, Serialize, Deserialize)]
pub struct Checked {
    pub findings: Vec<Finding>,
    pub record: Option<Record>,
}

pub fn in_process(global: &Global, args: &Check, name: &str, record_only: bool) -> Result<Checked> {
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
