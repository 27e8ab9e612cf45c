//! Variants side by side, from any number of run folders.

mod figures;
mod page;
mod plots;
mod samples;
mod sheets;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
pub use figures::{Difference, Figure};
use indexmap::{IndexMap, IndexSet};
use samples::{EFFORT, Measured, Samples, Survey};
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{Object, Verdict};
use soundstage_worker::procedure::{Record, TrialFolder};

use crate::experiment::conclusion::soft_of;
use crate::experiment::plan::{Index, Listed, trial_folder};
use crate::experiment::variant::label;
use crate::report::{Block, Counts, Format, Rate, Render, Settling, Soft, add_plots};
use crate::store::{Outputs, Planned, Row, Run, kind};

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Always `experiment`, which tells this report from those of other kinds of run.
    pub kind: &'static str,
    pub folders: Vec<String>,
    /// The first is the baseline.
    pub variants: Vec<VariantSummary>,
    #[serde(skip)]
    settling: Vec<Settling>,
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
    pub soft: Option<Soft>,
    pub counts: Counts,
    /// Of the trials that were played.
    pub pass_rate: Option<Rate>,
    /// The results, and each tracker's metrics as `TRACKER.METRIC`.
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
    #[serde(skip)]
    key: String,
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
    /// The mean of each tracker's metrics, unless the trial was cut short.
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
            let summaries = index.variants.into_iter().map(|listed| {
                let mut own: Vec<_> =
                    listed.trials.keys().filter_map(|key| episodes.get(&**key).copied()).collect();
                own.sort_by_key(|(planned, _)| planned.run);
                VariantSummary::of(run, listed, &own)
            });
            variants.extend(with_samples(&summaries.collect::<Result<Vec<_>>>()?));
        }
        name(&mut variants);
        let baseline = variants.first().map(|first| first.samples.clone()).unwrap_or_default();
        for (at, variant) in variants.iter_mut().enumerate() {
            let figures = variant.samples.iter().filter_map(|(name, samples)| {
                Some((name.clone(), Figure::of(samples, baseline.get(name).filter(|_| at > 0))?))
            });
            variant.figures = figures.collect();
        }
        let folders = runs.iter().map(|run| run.folder.display().to_string()).collect();
        let settling = runs.iter().flat_map(Settling::of).collect();
        Ok(Self { kind: kind::EXPERIMENT, folders, variants, settling })
    }

    /// Writes the report, three sheets and the plots.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let (mut outputs, mut page) = (Outputs::default(), self.render(Format::Markdown));
        for file in add_plots(&mut outputs, "plots", &self.plots()) {
            page += &format!("\n![]({file})\n");
        }
        outputs.add("trials.csv", self.trials_csv());
        outputs.add("summary.csv", self.summary_csv());
        outputs.add("items.csv", self.items_csv());
        outputs.add("report.md", page);
        match &self.folders[..] {
            [own] if Path::new(own).canonicalize().ok() == folder.canonicalize().ok() => {
                outputs.write_into_own(folder)
            }
            _ => outputs.write(folder),
        }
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
    fn of(
        run: &Run,
        listed: Listed,
        episodes: &[(&Planned, Option<&Row>)],
    ) -> Result<(Self, Vec<Measured>)> {
        let (mut trials, mut measured, mut soft) = (Vec::new(), Vec::new(), Soft::of(run));
        for &(planned, row) in episodes {
            let (folder, seed) = (trial_folder(&planned.key), listed.trials[&planned.key]);
            let files = TrialFolder(run.folder.join(&folder));
            let mut record = Record::read(&files)?;
            soft = soft.or_else(|| soft_of(&files));
            for (name, value) in row.into_iter().flat_map(effort) {
                record.metrics.entry(name).or_insert(value.into());
            }
            if row.is_some_and(|row| row.verdict != Verdict::Error) {
                measured.push(Measured::of(&record, seed));
            } else {
                measured.extend(row.map(|_| Measured::nothing(seed)));
                record.measurements.clear();
            }
            let means = record.measurements.iter().map(|((tracker, metric), series)| {
                let sum: f64 = series.iter().map(|measured| measured.value).sum();
                (format!("{tracker}.{metric}"), sum / series.len() as f64)
            });
            trials.push(TrialSummary {
                key: planned.key.clone(),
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
        let summary = Self {
            label: String::new(),
            folder: run.folder.display().to_string(),
            experiment: listed.experiment,
            scenario: listed.scenario,
            setting: listed.setting,
            soft,
            counts,
            pass_rate: counts.proportion(),
            figures: IndexMap::new(),
            trials,
            origin: String::new(),
            samples: IndexMap::new(),
        };
        Ok((summary, measured))
    }
}

/// What a trial left out shows only beside the other trials of its experiment.
fn with_samples(variants: &[(VariantSummary, Vec<Measured>)]) -> Vec<VariantSummary> {
    let mut surveys = HashMap::<_, Survey>::new();
    for (variant, trials) in variants {
        let survey = surveys.entry(&variant.experiment).or_default();
        trials.iter().for_each(|trial| survey.add(trial));
    }
    let completed = variants.iter().map(|(variant, trials)| VariantSummary {
        samples: surveys[&variant.experiment].samples(trials, &variant.setting),
        ..variant.clone()
    });
    completed.collect()
}

/// The values of [`EFFORT`]. Only an episode has a trace.
fn effort(row: &Row) -> impl Iterator<Item = (&'static str, f64)> {
    let of_episode = |count: u64| row.trace.as_ref().map(|_| count as f64);
    let [tokens, user_tokens] = [row.tokens, row.user_tokens].map(|it| Some(it?.total() as f64));
    let [steps, calls] = [row.steps, row.calls].map(of_episode);
    let values = [steps, calls, tokens, row.cost, user_tokens, row.user_cost];
    EFFORT.into_iter().zip(values).filter_map(|(name, value)| Some((name, value?)))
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
