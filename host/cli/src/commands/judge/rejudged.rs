//! `judge --out`: a run under another judge. The first is left as it is.
//!
//! Going on with one judges every trace again, which the stored rulings make free. So it also takes in
//! whatever the first run has played since.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_episode::judge::Verdict;
use soundstage_formats::{HOST, digest};
use soundstage_runs::experiment::TrialCopier;
use soundstage_runs::store::{Manifest, Planned, Row, Run, Store, is_run_folder, kind};
use soundstage_worker::Journal;

use super::Judged;
use crate::args::Judging;

/// The journal of `[key, digest]` for each trace that was judged. Runs with equal settings have equal
/// keys, and only their traces tell them apart.
const SOURCES: &str = "judged-traces";

pub struct Rejudged {
    pub first: Run,
    pub store: Arc<Store>,
    judge: Value,
    trials: Option<TrialCopier>,
    sources: Journal,
    /// What an earlier command stored.
    stored: HashMap<String, Row>,
}

impl Rejudged {
    pub fn open(first: Run, out: &Path, judging: &Judging) -> Result<Self> {
        ensure!(
            first.manifest.kind != kind::SOCIETY,
            "{} holds a society, which has no traces to judge",
            first.folder.display()
        );
        let judge = judging.settings();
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

        let store = Store::resume(out)?;
        if is_run_folder(out) {
            check_same(&Run::open(out)?, &manifest, &first)?;
        }
        store.set_manifest(&manifest)?;
        let (sources, stored) = (store.journal(SOURCES)?, store.rows());
        Ok(Self { first, store: store.into(), judge, trials, sources, stored })
    }

    /// `planned` and `earlier` are the episode in the first run.
    pub fn add(&mut self, planned: &Planned, earlier: &Row, judged: &mut Judged) -> Result<()> {
        let key = new_key(&planned.key, &self.judge);
        let mut row = Row { key: key.clone(), ..earlier.clone() };
        if let Some(path) = &earlier.trace {
            (row.verdict, row.reasons) = (judged.outcome.verdict, judged.outcome.reasons.clone());
            row.trace = None;
            (row.host, row.missing_files) =
                (HOST.into(), soundstage_runs::row(&key, &judged.outcome).missing_files);
            if let Some(record) = judged.record.take() {
                let name = Planned { key, ..planned.clone() }.trace_name();
                self.copy_trace(&self.first.folder.join(path), &name, record, &mut row)?;
            }
            if let Some(usage) = judged.spent.judge_tokens {
                *row.judge_tokens.get_or_insert_default() += usage;
            }
            row.seconds.judge += judged.spent.judge_seconds;
        }
        if self.stored.get(&row.key) == Some(&row) {
            return Ok(());
        }
        // An error may yet be played again, and then has another trace.
        if let Some(digest) =
            trace_digest(&self.first, earlier).filter(|_| earlier.verdict != Verdict::Error)
        {
            self.sources.append(json!([planned.key, digest]))?;
        }
        if let Some(trials) = &self.trials {
            trials.copy([&self.first.folder, self.store.folder()], planned, &row, &self.judge)?;
        }
        self.store.add_row(&row)
    }

    /// `record` is the trace's new `soundstage.run`.
    fn copy_trace(&self, path: &Path, name: &str, record: Value, row: &mut Row) -> Result<()> {
        let mut document = soundstage_scenarios::are::read_alone(path)?;
        let ours = document.soundstage.get_or_insert_default();
        // What the first judge spent is part of this run only if an answer of its still stands.
        let answers = |run: &Value| run["answers"].as_array().cloned().unwrap_or_default();
        let (old, new) = (ours.run.as_ref().map(answers).unwrap_or_default(), answers(&record));
        if row.judge_tokens.is_some() && !old.iter().any(|answer| new.contains(answer)) {
            (row.judge_tokens, row.seconds.judge, row.cost) = (None, 0.0, None);
        }
        ours.run = Some(record);
        if let Some(digest) = &ours.world {
            self.store.copy_world(digest, &self.first.folder)?;
        }
        document.set_verdict(row.verdict);
        row.trace = Some(self.store.put_trace(name, &serde_json::to_vec(&document)?)?);
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let run = Run::open(self.store.folder())?;
        match self.trials {
            Some(_) => soundstage_runs::experiment::Report::of(std::slice::from_ref(&run))?
                .write(&run.folder),
            None => soundstage_runs::report::write_are_outputs(&run),
        }
    }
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
