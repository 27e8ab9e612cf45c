//! Whether a run is good enough to release. Whatever is unscored or not run counts against it.

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use soundstage_formats::text::counted;

use crate::report::counts::share;
use crate::report::pairs::pairs;
use crate::report::render::page::percent;
use crate::report::statistics::fall_p_value;
use crate::report::{Counts, Soft};
use crate::store::{Manifest, Run, kind};

/// How seldom chance must give a fall, for it to be real.
const SIGNIFICANCE: f64 = 0.05;

/// What a run must meet.
#[derive(Default)]
pub struct Gates {
    /// From 0 to 1.
    pub min_pass: Option<f64>,
    pub baseline: Option<Run>,
}

/// How one run fared at one of them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gate {
    /// `min-pass` or `baseline`.
    pub gate: &'static str,
    pub folder: String,
    pub passed: bool,
    /// The share of passes, with all that is unscored or not run as failures.
    pub rate: f64,
    /// The least rate; or the baseline's, with all that is unscored or not run as passes.
    pub against: f64,
    /// How often chance gives so great a fall.
    pub p_value: Option<f64>,
    pub reason: String,
}

impl Gates {
    pub fn are_set(&self) -> bool {
        self.min_pass.is_some() || self.baseline.is_some()
    }

    /// Refuses a baseline that no run can be held against.
    pub fn check(&self) -> Result<()> {
        let Some(baseline) = &self.baseline else { return Ok(()) };
        let folder = baseline.folder.display();
        ensure!(
            baseline.manifest.kind != kind::SOCIETY,
            "{folder} is a society, which cannot be a baseline"
        );
        ensure_whole(baseline)
    }

    /// The same, for a benchmark that has yet to be paid for.
    pub fn check_plan(&self, manifest: &Manifest) -> Result<()> {
        let Some(baseline) = &self.baseline else { return Ok(()) };
        let (folder, manifest, rows) = ("this run".into(), manifest.clone(), Default::default());
        let planned = Run { folder, manifest, missing_shards: Vec::new(), rows };
        shared_tasks(baseline, &planned).map(drop)
    }

    pub fn apply(&self, run: &Run) -> Result<Vec<Gate>> {
        if self.are_set() {
            ensure_whole(run).and_then(|()| self.check())?;
        }
        let mut gates = Vec::from_iter(self.min_pass.map(|least| min_pass(run, least)));
        gates.extend(self.baseline.as_ref().map(|baseline| no_fall(baseline, run)).transpose()?);
        if Soft::of(run) == Some(Soft::Accept) {
            let notice = format!(" It was judged with {}.", Soft::Accept.notice());
            gates.iter_mut().for_each(|gate| gate.reason += &notice);
        }
        Ok(gates)
    }
}

impl Gate {
    pub fn line(&self) -> String {
        let word = if self.passed { "PASS" } else { "FAIL" };
        format!("{word} --{} for {}: {}", self.gate, self.folder, self.reason)
    }
}

fn ensure_whole(run: &Run) -> Result<()> {
    let folder = run.folder.display();
    if let Some(of) = &run.manifest.only_failed {
        bail!(
            "{folder} has only what failed in {}, so it is no score to gate by; play the whole suite",
            of.run
        );
    }
    ensure!(
        run.manifest.shard.is_none(),
        "{folder} is one shard; merge them all with `soundstage report --out`"
    );
    Ok(())
}

fn min_pass(run: &Run, least: f64) -> Gate {
    let counts = Counts::of(&Vec::from_iter(run.episodes()));
    let rate = share(counts.pass, counts.planned).unwrap_or(0.0);
    // Rounding must not ask for 8 of 10 and a bit.
    let needed = (least * counts.planned as f64 - 1e-9).ceil().max(0.0) as usize;
    let reason = format!(
        "{} of {} passed ({}), and {} takes {needed}.{}",
        counts.pass,
        counted(counts.planned, "episode"),
        percent(rate),
        percent(least),
        unsettled(counts, "Counted as failures")
    );
    let (passed, folder) =
        (counts.pass >= needed && rate + 1e-9 >= least, run.folder.display().to_string());
    Gate { gate: "min-pass", folder, passed, rate, against: least, p_value: None, reason }
}

/// The counts of each task that both have planned, and how many others there are.
fn shared_tasks(baseline: &Run, run: &Run) -> Result<(Vec<[Counts; 2]>, usize)> {
    let (name, folder, pairs) =
        (baseline.folder.display(), run.folder.display(), pairs([baseline, run]));
    let counts = pairs.values().map(|both| both.each_ref().map(|its| Counts::of(its)));
    let (shared, others): (Vec<_>, Vec<_>) =
        counts.partition(|both| both.iter().all(|it| it.planned > 0));
    ensure!(
        !shared.is_empty(),
        "{name} and {folder} have no task in common; play the same scenarios and seeds in both"
    );
    // Fewer tasks, or easier ones, must not open the gate.
    for (task, [before, after]) in &pairs {
        let (Some((before, _)), scenario) = (before.first(), task.scenario) else { continue };
        let seed = task.seed.map(|seed| format!(" with seed {seed}")).unwrap_or_default();
        let Some((after, _)) = after.first() else {
            bail!(
                "{folder} lacks `{scenario}`{seed}, which {name} has; play it too, or replace the baseline"
            );
        };
        ensure!(
            before.config == after.config,
            "{name} and {folder} give `{scenario}` different configs; give the same --config, or replace the baseline"
        );
    }
    Ok((shared, others.len()))
}

fn no_fall(baseline: &Run, run: &Run) -> Result<Gate> {
    let (name, folder) = (baseline.folder.display(), run.folder.display().to_string());
    let (shared, others) = shared_tasks(baseline, run)?;
    let tasks = Vec::from_iter(shared.iter().map(|[before, after]| {
        [(before.planned - before.fail, before.planned), (after.pass, after.planned)]
    }));
    let [against, rate] = [0, 1].map(|side| {
        let rates = tasks.iter().map(|task| task[side].0 as f64 / task[side].1 as f64);
        rates.sum::<f64>() / tasks.len() as f64
    });
    let (p, has_fallen) = (fall_p_value(&tasks), rate + 1e-9 < against);
    let all_failed = Vec::from_iter(tasks.iter().map(|&[before, (_, after)]| [before, (0, after)]));
    let is_too_small = fall_p_value(&all_failed) > SIGNIFICANCE;

    let passed = !has_fallen || p > SIGNIFICANCE && !is_too_small;
    let chance = if p < 0.001 { "under 0.1%".into() } else { percent(p) };
    let finding = match (has_fallen, passed) {
        (false, _) => "That is no fall".into(),
        _ if is_too_small => "These episodes are too few to tell any fall from chance; play more with --seeds or --runs".into(),
        (true, true) => {
            format!("Chance alone gives such a fall {chance} of the time, so it may be none")
        }
        (true, false) => {
            format!("Chance alone gives such a fall {chance} of the time, so it is real")
        }
    };
    let [before, after] = [0, 1].map(|side| {
        let mut sum = Counts::default();
        shared.iter().for_each(|both| sum += both[side]);
        sum
    });
    let mut reason = format!(
        "{} against {} in {name}, on {}. {finding}.{}{}",
        percent(rate),
        percent(against),
        counted(tasks.len(), "task"),
        unsettled(after, "Counted as failures"),
        unsettled(before, "Counted as passes of the baseline"),
    );
    if others > 0 {
        reason += &format!(" Left out: {} that the baseline lacks.", counted(others, "task"));
    }
    Ok(Gate { gate: "baseline", folder, passed, rate, against, p_value: Some(p), reason })
}

fn unsettled(counts: Counts, fate: &str) -> String {
    let words = Counts { pass: 0, fail: 0, ..counts }.in_words();
    if words.is_empty() { words } else { format!(" {fate}: {words}.") }
}
