//! The report of any kind of run. Only here does a run's kind decide what is made of it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::report::render::junit;
use crate::report::{
    BenchReport, Block, Counts, EpisodeLine, Gate, Gates, Render, Soft, write_are_outputs,
};
use crate::society::SocietyFolder;
use crate::store::{Run, Shards, kind};
use crate::{experiment, society};

#[derive(Serialize)]
pub struct Report {
    /// A baseline is the first.
    #[serde(skip)]
    pub runs: Vec<Run>,
    #[serde(flatten)]
    pub(super) figures: Figures,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gates: Vec<Gate>,
    #[serde(skip)]
    has_baseline: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Figures {
    Bench(Box<BenchReport>),
    Experiment(experiment::Report),
    Society(society::Report),
}

impl Report {
    /// Shards count as one run. With `out`, a benchmark's are merged there.
    pub fn runs_in(folders: &[PathBuf], out: Option<&Path>) -> Result<Vec<Run>> {
        let runs = folders.iter().map(Run::open).collect::<Result<Vec<_>>>()?;
        match (kind_of(&runs)?, out) {
            (kind::BENCH, Some(out)) => Ok(vec![Shards::of(runs)?.merge_into(out)?]),
            _ => Shards::as_one(runs),
        }
    }

    /// With how each run fares at the gates, and compared with their baseline.
    pub fn gated(runs: Vec<Run>, gates: Gates) -> Result<Self> {
        let has_baseline = gates.baseline.is_some();
        ensure!(
            !has_baseline || runs.len() == 1,
            "--baseline is for one run, or for the shards of one"
        );
        let results = runs.iter().map(|run| gates.apply(run)).collect::<Result<Vec<_>>>()?;
        let report = Self::of(gates.baseline.into_iter().chain(runs).collect())?;
        Ok(Self { gates: results.concat(), has_baseline, ..report })
    }

    /// Adds a [`Breakdown`](crate::report::Breakdown) by each of these, and perhaps every episode.
    pub fn add_detail(&mut self, by: &[String], episodes: bool) -> Result<()> {
        let Figures::Bench(report) = &mut self.figures else {
            ensure!(
                by.is_empty() && !episodes,
                "--by and --episodes are for benchmarks; an experiment's report is by variant, and its CSV by trial"
            );
            return Ok(());
        };
        by.iter().try_for_each(|by| report.break_down(&self.runs, by))?;
        for (its, run) in report.runs.iter_mut().zip(&self.runs) {
            its.episodes = episodes.then(|| EpisodeLine::all(run));
        }
        Ok(())
    }

    /// A test for each gate, and for each episode that is not the baseline's.
    pub fn junit(&self) -> String {
        junit::render(&self.gates, self.own_runs())
    }

    fn own_runs(&self) -> &[Run] {
        &self.runs[usize::from(self.has_baseline)..]
    }

    /// Of runs of one kind, as they stand.
    pub fn of(runs: Vec<Run>) -> Result<Self> {
        let figures = match kind_of(&runs)? {
            kind::EXPERIMENT => Figures::Experiment(experiment::Report::of(&runs)?),
            kind::SOCIETY => Figures::Society(society::Report::of(&runs)?),
            _ => Figures::Bench(BenchReport::of(&runs).into()),
        };
        Ok(Self { runs, figures, gates: Vec::new(), has_baseline: false })
    }

    /// Writes its files into `out`, which for a benchmark is the run's own folder. Without one, only
    /// a society's plots are written. Returns a line that says where, if the report itself does not.
    pub fn write(&mut self, out: Option<&Path>) -> Result<Option<String>> {
        match (&mut self.figures, out) {
            (Figures::Society(report), _) => report.draw(out).map(|()| None),
            (_, None) => Ok(None),
            (Figures::Bench(_), _) => {
                self.own_runs().iter().try_for_each(write_are_outputs).map(|()| None)
            }
            (Figures::Experiment(report), Some(out)) => {
                report.write(out)?;
                Ok(Some(format!("The report, sheets and plots are in {}", out.display())))
            }
        }
    }

    fn rendered(&self) -> &dyn Render {
        match &self.figures {
            Figures::Bench(report) => &**report,
            Figures::Experiment(report) => report,
            Figures::Society(report) => report,
        }
    }
}

impl Render for Report {
    fn page(&self) -> Vec<Block> {
        let mut page = self.rendered().page();
        if !self.gates.is_empty() {
            let lines = self.gates.iter().map(Gate::line).collect();
            page.extend([Block::Heading("Gates".into()), Block::Lines(lines)]);
        }
        page
    }

    fn csv(&self) -> String {
        self.rendered().csv()
    }
}

/// How a run stands, in a few words.
pub fn results_line(run: &Run) -> String {
    if run.manifest.kind == kind::SOCIETY {
        return match SocietyFolder::open(&run.folder).map(|run| run.summary) {
            Ok(summary) if !summary.finished => format!("unfinished, at step {}", summary.steps),
            Ok(summary) => summary.standing().to_lowercase(),
            Err(_) => "unreadable".into(),
        };
    }
    let parts = [
        Some(Counts::of(&Vec::from_iter(run.episodes())).in_words()),
        Soft::of(run).map(|soft| soft.flag().into()),
        run.manifest.shard.map(|shard| format!("shard {shard}")),
        run.manifest.only_failed.as_ref().map(|of| format!("only what failed in {}", of.run)),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// The one [`kind`] whose report has all of these runs. Episodes are scored alike, whoever played them.
pub(super) fn kind_of(runs: &[Run]) -> Result<&'static str> {
    let kind_of = |run: &Run| {
        let own =
            [kind::EXPERIMENT, kind::SOCIETY].into_iter().find(|own| *own == run.manifest.kind);
        own.unwrap_or(kind::BENCH)
    };
    let Some(first) = runs.first() else { return Ok(kind::BENCH) };
    match runs.iter().find(|run| kind_of(run) != kind_of(first)) {
        None => Ok(kind_of(first)),
        Some(other) => bail!(
            "{} holds a run of `{}`, and {} one of `{}`; report them apart",
            first.folder.display(),
            first.manifest.kind,
            other.folder.display(),
            other.manifest.kind
        ),
    }
}
