//! Societies side by side: their statistics over time, as tables and as plots.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;
use soundstage_api::time;
use soundstage_formats::text::{counted, figure};

use crate::plot::{Picture, Plot, Point, Series};
use crate::report::{Block, Format, MOST_PLOTS, Render, Settling, add_plots, sum};
use crate::society::{Branch, Figure, SocietyFolder, Statistics, Summary};
use crate::store::{Outputs, Run, kind};

#[derive(Serialize)]
pub struct Report {
    /// Always `society`, which tells this report from those of other kinds of run.
    kind: &'static str,
    pub(crate) runs: Vec<RunReport>,
    /// The files that [`Self::draw`] wrote.
    plots: Vec<PathBuf>,
}

#[derive(Serialize)]
pub(crate) struct RunReport {
    pub outcome: Summary,
    statistics: Statistics,
    #[serde(skip)]
    settling: Vec<Settling>,
}

impl Report {
    /// Of these runs of societies, each as of its latest checkpoint.
    pub fn of(runs: &[Run]) -> Result<Self> {
        let read = |run: &Run| {
            let (settling, run) = (Settling::of(run), SocietyFolder::open(&run.folder)?);
            Ok(RunReport { statistics: run.statistics()?, outcome: run.summary, settling })
        };
        let runs = runs.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { kind: kind::SOCIETY, runs, plots: Vec::new() })
    }

    /// A picture of each statistic, with a line for each run.
    pub fn plots(&self) -> Vec<Picture> {
        let picture = |name: &String| {
            let lines = self.runs.iter().map(|run| {
                let figures = run.statistics.get(name).into_iter().flatten();
                let points = figures.map(|figure| Point::new(figure.step as f64, figure.value));
                Series { name: run.name(), points: points.collect() }
            });
            let (plot, lines) =
                (Plot { title: name, x_label: "step", ..Plot::default() }, Vec::from_iter(lines));
            Picture::of(plot, |plot| plot.lines(&lines))
        };
        self.statistic_names().into_iter().take(MOST_PLOTS).map(picture).collect()
    }

    /// Writes the plots under `out`, or else under the last run's folder, where those of several runs do
    /// not replace that run's own.
    pub fn draw(&mut self, out: Option<&Path>) -> Result<()> {
        let (folder, within) = match (out, &self.runs[..]) {
            (Some(out), _) => (out, "plots"),
            (None, []) => return Ok(()),
            (None, [only]) => (&*only.outcome.folder, "plots"),
            (None, [.., last]) => (&*last.outcome.folder, "plots/compared"),
        };
        let mut outputs = Outputs::default();
        let files = add_plots(&mut outputs, within, &self.plots());
        if out.is_some() { outputs.write(folder) } else { outputs.write_into_own(folder) }?;
        self.plots = files.iter().map(|file| folder.join(file)).collect();
        Ok(())
    }

    /// Of exactly two.
    pub(crate) fn comparison(&self) -> Option<[Block; 2]> {
        let [first, second] = &self.runs[..] else { return None };
        Some(comparison(first, second))
    }

    fn statistic_names(&self) -> IndexSet<&String> {
        self.runs.iter().flat_map(|run| run.statistics.keys()).collect()
    }
}

impl Render for Report {
    fn page(&self) -> Vec<Block> {
        let mut page: Vec<_> = self.runs.iter().flat_map(RunReport::blocks).collect();
        page.extend(self.comparison().into_iter().flatten());
        if !self.plots.is_empty() {
            let paths = self.plots.iter().map(|path| path.display().to_string());
            let rest = (self.statistic_names().len() > MOST_PLOTS)
                .then(|| format!("Only the first {MOST_PLOTS} statistics are plotted."));
            page.extend([
                Block::Heading("Plots".into()),
                Block::Lines(paths.chain(rest).collect()),
            ]);
        }
        page
    }

    /// A row for each value of each statistic.
    fn csv(&self) -> String {
        let series =
            self.runs.iter().flat_map(|run| run.statistics.iter().map(move |its| (run, its)));
        let rows = series.flat_map(|(run, (name, figures))| {
            figures.iter().map(|Figure { step, time, value }| {
                [run.name(), name.clone(), step.to_string(), time.to_string(), value.to_string()]
            })
        });
        Format::Csv.render(&[Block::table(["folder", "statistic", "step", "time", "value"], rows)])
    }
}

impl RunReport {
    fn name(&self) -> String {
        self.outcome.folder.display().to_string()
    }

    fn blocks(&self) -> Vec<Block> {
        let Self { outcome, settling, .. } = self;
        let lines =
            [outcome.about(), outcome.standing()].into_iter().chain(outcome.reasons.clone());
        let about = [
            Block::Heading(self.name()),
            Block::Lines(lines.chain(outcome.error_lines()).collect()),
        ];
        about
            .into_iter()
            .chain(settling.iter().map(Settling::block))
            .chain([self.table()])
            .collect()
    }

    pub fn table(&self) -> Block {
        let rows = self.statistics.iter().map(|(name, figures)| {
            let values = || figures.iter().map(|figure| figure.value);
            let ends = [
                values().next(),
                values().next_back(),
                values().reduce(f64::min),
                values().reduce(f64::max),
            ];
            [name.clone()].into_iter().chain(ends.map(|end| end.map(figure).unwrap_or_default()))
        });
        Block::table(["statistic", "first", "last", "lowest", "highest"], rows)
    }
}

/// At the last step that both have reached.
fn comparison(first: &RunReport, second: &RunReport) -> [Block; 2] {
    let step = first.outcome.steps.min(second.outcome.steps);
    let at = |figures: &Vec<Figure>| figures.iter().find(|it| it.step == step).map(|it| it.value);
    let rows = first.statistics.iter().filter_map(|(name, figures)| {
        let (one, other) = (at(figures)?, at(second.statistics.get(name)?)?);
        Some([name.clone(), figure(one), figure(other), figure(sum(&[other, -one]))])
    });
    [
        Block::Heading(format!("{} against {} at step {step}", second.name(), first.name())),
        Block::table(["statistic", "first run", "second run", "difference"], rows),
    ]
}

impl Summary {
    /// Its size, its seed and its origin, in a line.
    pub fn about(&self) -> String {
        let (agents, steps) = (counted(self.agents, "agent"), counted(self.steps as usize, "step"));
        let (seed, until) = (self.seed, time::format(self.time));
        let branch = self.from.as_ref().map(|Branch { run, step }| {
            format!(", a branch of {} at step {}", run.display(), step.unwrap_or_default())
        });
        format!("{agents}, {steps}, seed {seed}, until {until} UTC{}", branch.unwrap_or_default())
    }

    /// Its verdict, or what stands for one, in a word.
    pub fn standing(&self) -> String {
        match (self.finished, self.verdict) {
            (_, Some(verdict)) => verdict.to_string().to_uppercase(),
            (true, None) => "DONE".into(),
            (false, None) => "UNFINISHED".into(),
        }
    }

    /// The first of its agents' errors.
    pub fn error_lines(&self) -> Vec<String> {
        let first = self.errors.first.iter();
        let mut lines: Vec<_> = first
            .map(|it| format!("agent {} in step {}: {}", it.agent, it.step, it.message))
            .collect();
        let more = self.errors.count.saturating_sub(lines.len() as u64);
        lines.extend((more > 0).then(|| format!("and {more} more, in replay/acts")));
        lines
    }
}
