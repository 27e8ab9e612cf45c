//! Variants side by side, from any number of run folders.

mod figures;
mod page;
mod plots;
mod sheets;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{Object, Verdict};
use soundstage_procedure::{Record, TrialFolder};
use soundstage_report::{Block, Counts, Estimate, Format, Render, proportion, write_plots};
use soundstage_store::{Planned, Row, Run, kind, write_atomically};

use crate::plan::{Index, Listed, trial_folder};
use crate::variant::label;
use figures::Samples;
pub use figures::{Difference, Figure};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Always `experiment`, which tells this report from those of other kinds of run.
    pub kind: &'static str,
    pub folders: Vec<String>,
    /// The first is the baseline.
    pub variants: Vec<VariantSummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct VariantSummary {
    /// Unique in the report.
    pub label: String,
    pub folder: String,
    pub experiment: String,
    pub scenario: String,
    /// The swept settings.
    pub setting: Object,
    pub counts: Counts,
    /// Of the trials that passed or failed.
    pub pass_rate: Option<Estimate>,
    /// The results, and each tracker's metrics as `TRACKER.METRIC`. No `error` counts towards them.
    pub figures: IndexMap<String, Figure>,
    pub trials: Vec<TrialSummary>,
    /// What tells it from the others beside its setting: its folder, its experiment, both or neither.
    #[serde(skip)]
    origin: String,
    #[serde(skip)]
    samples: IndexMap<String, Samples>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TrialSummary {
    /// Relative to the run folder.
    pub folder: String,
    pub repeat: u32,
    pub seed: u64,
    /// `None` if it has not ended.
    pub verdict: Option<Verdict>,
    pub reasons: Vec<String>,
    pub summary: String,
    pub tags: IndexMap<String, String>,
    pub metrics: Object,
    /// The mean of each tracker's metrics.
    pub measurements: IndexMap<String, f64>,
    pub seconds: Option<f64>,
}

impl Report {
    /// Of these runs of experiments as they stand. They may still be being written.
    pub fn of(runs: &[Run]) -> Result<Self> {
        let mut variants = Vec::new();
        for run in runs {
            let folder = run.folder.display();
            let index = Index::deserialize(&run.manifest.settings)
                .with_context(|| format!("the manifest in {folder} is damaged"))?;
            let episodes: HashMap<_, _> = run.episodes().map(|its| (&*its.0.key, its)).collect();
            for listed in index.variants {
                let mut own: Vec<_> =
                    listed.trials.keys().filter_map(|key| episodes.get(&**key).copied()).collect();
                own.sort_by_key(|(planned, _)| planned.run);
                variants.push(VariantSummary::of(run, listed, &own)?);
            }
        }
        name(&mut variants);
        let baseline = variants.first().map(|first| first.samples.clone()).unwrap_or_default();
        for (at, variant) in variants.iter_mut().enumerate() {
            let figures = variant.samples.iter().filter_map(|(name, samples)| {
                Some((name.clone(), samples.figure(baseline.get(name).filter(|_| at > 0))?))
            });
            variant.figures = figures.collect();
        }
        let folders = runs.iter().map(|run| run.folder.display().to_string()).collect();
        Ok(Self { kind: kind::EXPERIMENT, folders, variants })
    }

    /// Writes the report, three sheets and the plots.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut page = self.render(Format::Markdown);
        for file in write_plots(&folder.join("plots"), &self.plots())? {
            page += &format!("\n![](plots/{file})\n");
        }
        let files = [
            ("trials.csv", self.trials_csv()),
            ("summary.csv", self.summary_csv()),
            ("items.csv", self.items_csv()),
            ("report.md", page),
        ];
        files
            .iter()
            .try_for_each(|(path, text)| write_atomically(&folder.join(path), text.as_bytes()))
    }

    fn figure_names(&self) -> IndexSet<&String> {
        self.variants.iter().flat_map(|variant| variant.figures.keys()).collect()
    }
}

impl Render for Report {
    fn page(&self) -> Vec<Block> {
        self.blocks()
    }

    fn csv(&self) -> String {
        self.trials_csv()
    }
}

impl VariantSummary {
    fn of(run: &Run, listed: Listed, episodes: &[(&Planned, Option<&Row>)]) -> Result<Self> {
        let (mut trials, mut samples) = (Vec::new(), IndexMap::<String, Samples>::new());
        for &(planned, row) in episodes {
            let (folder, seed) = (trial_folder(&planned.key), listed.trials[&planned.key]);
            let mut record = Record::read(&TrialFolder(run.folder.join(&folder)))?;
            for (name, value) in row.into_iter().flat_map(effort) {
                record.metrics.entry(name).or_insert(value.into());
            }
            if row.is_some_and(|row| row.verdict != Verdict::Error) {
                figures::gather(&mut samples, &record, seed);
            }
            let means = record.measurements.iter().map(|((tracker, metric), series)| {
                let sum: f64 = series.iter().map(|measured| measured.value).sum();
                (format!("{tracker}.{metric}"), sum / series.len() as f64)
            });
            trials.push(TrialSummary {
                folder,
                repeat: planned.run,
                seed,
                verdict: row.map(|row| row.verdict),
                reasons: row.map(|row| row.reasons.clone()).unwrap_or_default(),
                measurements: means.collect(),
                summary: record.summary,
                tags: record.tags,
                metrics: record.metrics,
                seconds: row.map(|row| row.seconds.total()),
            });
        }
        let counts = Counts::of(episodes);
        Ok(Self {
            label: String::new(),
            folder: run.folder.display().to_string(),
            experiment: listed.experiment,
            scenario: listed.scenario,
            setting: listed.setting,
            counts,
            pass_rate: proportion(counts.pass, counts.judged()),
            figures: IndexMap::new(),
            trials,
            origin: String::new(),
            samples,
        })
    }
}

/// The figures that the host counts. Only an episode has a trace.
fn effort(row: &Row) -> impl Iterator<Item = (&'static str, f64)> {
    let of_episode = |count: u64| row.trace.as_ref().map(|_| count as f64);
    let tokens = row.tokens.map(|usage| usage.total() as f64);
    [
        ("steps", of_episode(row.steps)),
        ("calls", of_episode(row.calls)),
        ("tokens", tokens),
        ("cost", row.cost),
    ]
    .into_iter()
    .filter_map(|(name, value)| Some((name, value?)))
}

/// A label names the folder and the experiment only where they are needed.
fn name(variants: &mut [VariantSummary]) {
    let distinct = |of: &dyn Fn(&VariantSummary) -> String| {
        variants.iter().map(of).collect::<HashSet<_>>().len()
    };
    let experiments = distinct(&|variant| variant.experiment.clone());
    let names_folder =
        distinct(&|variant| format!("{}\n{}", variant.folder, variant.experiment)) > experiments;
    for variant in variants {
        let (folder, experiment) = (&variant.folder, &variant.experiment);
        variant.origin = match (names_folder, experiments > 1) {
            (true, true) => format!("{folder} {experiment}"),
            (true, false) => folder.clone(),
            (false, true) => experiment.clone(),
            (false, false) => String::new(),
        };
        variant.label = joined(&variant.origin, &label(&variant.setting));
        if variant.label.is_empty() {
            variant.label = experiment.clone();
        }
    }
}

fn joined(origin: &str, setting: &str) -> String {
    let gap = if origin.is_empty() || setting.is_empty() { "" } else { ": " };
    format!("{origin}{gap}{setting}")
}
