//! `judge --out`: a run under another judge. The first is left as it is.
//!
//! Going on with one judges every trace again, which the stored rulings make free. So it also takes in
//! whatever the first run has played since.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_episode::judge::Verdict;
use soundstage_formats::digest;
use soundstage_formats::files::Survives;
use soundstage_scenarios::are::{Document, read_alone};
use soundstage_worker::Journal;

use super::Judged;
use crate::experiment::TrialCopier;
use crate::report::Report;
use crate::store::{EpisodeResult, Manifest, Planned, Row, Run, RunWriter, is_run_folder, kind};

/// The journal of `[key, digest]` for each trace that was judged. Runs with equal settings have equal
/// keys, and only their traces tell them apart.
const SOURCES: &str = "judged-traces";

pub struct Rejudged {
    pub first: Run,
    pub writer: Arc<RunWriter>,
    judge: Value,
    trials: Option<TrialCopier>,
    sources: Mutex<Journal>,
}

impl Rejudged {
    pub fn open(first: Run, out: &Path, judge: Value) -> Result<Self> {
        ensure!(
            first.manifest.kind != kind::SOCIETY,
            "{} holds a society, which has no traces to judge",
            first.folder.display()
        );
        let trials = (first.manifest.kind == kind::EXPERIMENT)
            .then(|| TrialCopier::new(&first, |key| new_key(key, &judge)))
            .transpose()?;
        let mut manifest = first.manifest.clone();
        for planned in &mut manifest.episodes {
            planned.key = new_key(&planned.key, &judge);
        }
        if let Some(trials) = &trials {
            manifest.settings = trials.settings.clone();
        }
        if let Some(settings) = manifest.settings.as_object_mut() {
            settings
                .extend([("judge".into(), judge.clone()), ("judged_again".into(), true.into())]);
        }

        let writer = RunWriter::resume(out)?;
        if is_run_folder(out) {
            check_same(&Run::open(out)?, &manifest, &first)?;
        }
        writer.set_manifest(&manifest)?;
        let sources = writer.journal(SOURCES)?.into();
        Ok(Self { first, writer: writer.into(), judge, trials, sources })
    }

    /// `planned` and `earlier` are the episode in the first run.
    pub fn add(&self, planned: &Planned, earlier: &Row, judged: &Judged) -> Result<()> {
        let renamed = Planned { key: new_key(&planned.key, &self.judge), ..planned.clone() };
        let (mut row, mut trace) = (Row { key: renamed.key.clone(), ..earlier.clone() }, None);
        if let Some(path) = &earlier.trace {
            let Row { verdict, reasons, criteria, host, missing_files, .. } =
                Row::of("", &judged.outcome);
            row = Row { verdict, reasons, criteria, host, missing_files, ..row };
            if let Some(record) = &judged.record {
                trace = Some(with_record(&self.first.folder.join(path), record, &mut row)?);
            }
            if let Some(usage) = judged.spent.judge_tokens {
                *row.judge_tokens.get_or_insert_default() += usage;
            }
            row.seconds.judge += judged.spent.judge_seconds;
        }
        let json = trace.as_ref().map(serde_json::to_vec).transpose()?;
        let world = trace.as_ref().and_then(|trace| trace.soundstage.as_ref()?.world.as_deref());
        let world = world.map(|digest| (digest, Box::new(|| self.first.world(digest)) as _));
        let other_files = |row: &Row| {
            if self.writer.has_row(row) {
                return Ok(());
            }
            // An error may yet be played again, and then has another trace.
            let digest = trace_digest(&self.first, earlier);
            if let Some(digest) = digest.filter(|_| earlier.verdict != Verdict::Error) {
                self.sources.lock().append(json!([planned.key, digest]))?;
            }
            let folders = [&self.first.folder, self.writer.folder()];
            self.trials.iter().try_for_each(|it| it.copy(folders, planned, row, &self.judge))
        };
        let result = EpisodeResult { row, trace: json.as_deref(), world };
        self.writer.add_with(&renamed, result, Survives::PowerCut, other_files).map(drop)
    }

    pub fn finish(self) -> Result<()> {
        let folder = self.writer.folder();
        Report::of(vec![Run::open(folder)?])?.write(Some(folder)).map(drop)
    }
}

/// The trace at `path`, with `record` as its new `soundstage.run`.
fn with_record(path: &Path, record: &Value, row: &mut Row) -> Result<Document> {
    let mut document = read_alone(path)?;
    let ours = document.soundstage.get_or_insert_default();
    // What the first judge spent is part of this run only if an answer of its still stands.
    let answers = |run: &Value| run["answers"].as_array().cloned().unwrap_or_default();
    let (old, new) = (ours.run.as_ref().map(answers).unwrap_or_default(), answers(record));
    if row.judge_tokens.is_some() && !old.iter().any(|answer| new.contains(answer)) {
        (row.judge_tokens, row.seconds.judge, row.cost) = (None, 0.0, None);
    }
    ours.run = Some(record.clone());
    document.set_verdict(row.verdict);
    Ok(document)
}

fn new_key(key: &str, judge: &Value) -> String {
    digest(json!([key, judge]).to_string())
}

fn trace_digest(run: &Run, row: &Row) -> Option<String> {
    fs::read(run.folder.join(row.trace.as_ref()?)).ok().map(digest)
}

/// Refuses a folder that holds anything but the same judge's verdicts on the same run.
fn check_same(held: &Run, next: &Manifest, first: &Run) -> Result<()> {
    let (out, settings) = (held.folder.display(), &held.manifest.settings);
    ensure!(
        settings["judged_again"] == true,
        "{out} holds a run that `judge` did not write; choose another --out"
    );
    let mut judge = next.settings["judge"].as_object().into_iter().flatten();
    if let Some((name, _)) = judge.find(|(name, value)| settings["judge"][name] != **value) {
        bail!(
            "{out} holds the verdicts of a judge that differs in `{name}`; give the same flags to go on with it, or choose another --out"
        );
    }

    let keys: HashSet<_> = next.episodes.iter().map(|planned| &planned.key).collect();
    let rows: HashMap<_, _> = first.episodes().map(|(planned, row)| (&planned.key, row)).collect();
    let mut is_same = held.manifest.shard == next.shard
        && held.episodes().all(|(planned, row)| row.is_none() || keys.contains(&planned.key));
    for entry in held.journal(SOURCES)? {
        let (key, digest) = <(String, String)>::deserialize(entry)
            .with_context(|| format!("{out} is damaged; choose another --out"))?;
        let row = rows.get(&key).copied().flatten();
        is_same &= row.and_then(|row| trace_digest(first, row)) == Some(digest);
    }
    ensure!(
        is_same,
        "{out} holds verdicts on another run than {}; choose another --out",
        first.folder.display()
    );
    Ok(())
}
