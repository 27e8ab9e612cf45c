//! `export`: the episodes of runs as data for fine-tuning, a JSON line each.

mod job;
mod pairs;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
pub use job::JOB;
use job::{Chat, ReadChat};
use serde::Serialize;
use serde_json::{Map, Value};
use soundstage_episode::judge::Verdict;
use soundstage_formats::files::{draft, persist};
use soundstage_formats::{digest, side_by_side};
pub use soundstage_models::Shape;
use soundstage_scenarios::{ScenarioFile, datasets};
use soundstage_worker::{Mode, Pool};

use crate::store::{Phase, Planned, Row, Run, kind};

/// The tag of a scenario that is kept for testing what was learnt on others.
const HELD_OUT: &str = "held_out";
/// How the id of each of Gaia2's scenarios begins, wherever its file was copied to.
const GAIA2_ID: &str = "scenario_universe_";

pub struct ChatExport<'a> {
    pub runs: &'a [PathBuf],
    /// With none, every episode.
    pub verdicts: &'a [Verdict],
    pub shape: Shape,
    pub pairs: bool,
    pub test_sets: TestSets,
    pub out: &'a Path,
}

/// What becomes of episodes that no model should be trained on.
#[derive(Clone, Copy, PartialEq)]
pub enum TestSets {
    Refuse,
    Skip,
    Include,
}

#[derive(Default, Serialize)]
pub struct Exported {
    pub lines: usize,
    /// Of the episodes that were read.
    pub verdicts: BTreeMap<String, usize>,
    /// By the reason, the scenario of each episode that was left out.
    pub left_out: BTreeMap<String, Vec<String>>,
}

type Record = Map<String, Value>;

/// The conversations of one task.
#[derive(Default)]
struct Attempts {
    about: Record,
    passing: Vec<Record>,
    failing: Vec<Record>,
}

impl ChatExport<'_> {
    pub fn write(&self, pool: &Pool, at_once: usize) -> Result<Exported> {
        let out = self.out.display();
        ensure!(
            std::fs::symlink_metadata(self.out).is_err(),
            "--out {out}: that is there already; name another file, or move it away"
        );
        let mut named = BTreeSet::new();
        let runs = self
            .runs
            .iter()
            .filter(|it| named.insert(it.canonicalize().unwrap_or(it.to_path_buf())));
        let runs = runs.map(|folder| open(folder)).collect::<Result<Vec<_>>>()?;
        let episodes = self.chosen(&runs)?;
        let folder = self.out.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        let cannot_write = || format!("--out {out}: cannot write it");
        std::fs::create_dir_all(folder).with_context(cannot_write)?;
        let mut file = BufWriter::new(draft(folder).with_context(cannot_write)?);
        let (mut exported, mut lines) = (Exported::default(), 0);
        let mut write_line = |record: Record| {
            lines += 1;
            writeln!(file, "{}", Value::Object(record)).with_context(cannot_write)
        };

        let (mut tasks, mut held_out) = (BTreeMap::<_, Attempts>::new(), BTreeSet::new());
        let read = |(run, planned, row): &(&Run, &Planned, &Row)| read(pool, run, planned, row);
        side_by_side(&episodes, at_once, read, |(_, planned, row), chat| {
            let Chat { seed, tags, mut conversation } = chat?;
            if is_gaia2(planned) || tags.iter().any(|tag| tag == HELD_OUT) {
                match self.test_sets {
                    TestSets::Include => {}
                    TestSets::Skip => conversation = Err("it is held out".into()),
                    TestSets::Refuse => drop(held_out.insert(&planned.scenario)),
                }
            }
            let mut record = match conversation {
                Ok(conversation) => self.shape.of(conversation),
                Err(why) => {
                    exported.left_out.entry(why).or_default().push(planned.scenario.clone());
                    return Ok(());
                }
            };
            *exported.verdicts.entry(row.verdict.to_string()).or_default() += 1;
            let mut about = Record::new();
            // OpenAI refuses a line with any other key.
            if self.shape == Shape::ChatTemplate {
                about.insert("scenario".into(), planned.scenario.clone().into());
                about.insert("seed".into(), seed.into());
            }
            if self.pairs {
                let task = (&planned.scenario, seed, digest(pairs::opening(&record).to_string()));
                let attempts =
                    tasks.entry(task).or_insert(Attempts { about, ..Attempts::default() });
                let is_pass = row.verdict == Verdict::Pass;
                if is_pass { &mut attempts.passing } else { &mut attempts.failing }.push(record);
                return Ok(());
            } else if !about.is_empty() {
                about.insert("verdict".into(), row.verdict.to_string().into());
            }
            record.extend(about);
            write_line(record)
        })?;
        if let Some(first) = held_out.first() {
            let others = match held_out.len() - 1 {
                0 => " is".into(),
                more => format!(" and {more} more are"),
            };
            bail!(
                "`{first}`{others} tagged `{HELD_OUT}`, and a model has no meaningful score on what \
                 it was trained on; give --skip-held-out, or --force to export all"
            );
        }

        for Attempts { about, passing, failing } in tasks.into_values() {
            let each = failing.iter().zip(passing.iter().cycle());
            for mut pair in each.filter_map(|(bad, good)| pairs::pair(self.shape, good, bad)) {
                pair.extend(about.clone());
                write_line(pair)?;
            }
        }
        if lines == 0 {
            return Err(self.nothing(&exported));
        }
        persist(
            file.into_inner().map_err(|it| it.into_error()).with_context(cannot_write)?,
            self.out,
        )?;
        Ok(Exported { lines, ..exported })
    }

    fn chosen<'r>(&self, runs: &'r [Run]) -> Result<Vec<(&'r Run, &'r Planned, &'r Row)>> {
        let verdicts = if self.pairs { &[Verdict::Pass, Verdict::Fail] } else { self.verdicts };
        let played = runs.iter().flat_map(|run| {
            run.episodes().filter_map(move |(planned, row)| Some((run, planned, row?)))
        });
        let is_chosen = |row: &Row| verdicts.is_empty() || verdicts.contains(&row.verdict);
        let chosen: Vec<_> = played.filter(|(.., row)| is_chosen(row)).collect();
        let of_gaia2 = chosen.iter().find(|(_, planned, _)| is_gaia2(planned));
        if let Some((_, planned, _)) = of_gaia2.filter(|_| self.test_sets == TestSets::Refuse) {
            bail!(
                "`{}` is one of Gaia2's scenarios, whose authors ask that no model be trained on them; \
                 give --skip-held-out, or --force if the file is for something else",
                planned.scenario
            );
        }
        Ok(chosen)
    }

    fn nothing(&self, exported: &Exported) -> anyhow::Error {
        let why = match exported.left_out.iter().max_by_key(|(_, its)| its.len()) {
            Some((why, _)) if exported.verdicts.is_empty() => {
                format!("every episode was left out, most of them because {why}")
            }
            _ if self.pairs => "no task has both a passing and a failing episode that part at a \
                reply; play each more often with `bench --runs N`, or add a run of `bench --oracle`"
                .into(),
            _ if self.verdicts.is_empty() => "no episode has ended".into(),
            _ => "no episode has that verdict; `soundstage report` counts them".into(),
        };
        anyhow::anyhow!("there is nothing to export: {why}")
    }
}

fn open(folder: &Path) -> Result<Run> {
    let run = Run::open(folder)?;
    ensure!(
        run.manifest.kind != kind::SOCIETY,
        "{} holds a society, which has no episodes to export",
        folder.display()
    );
    Ok(run)
}

fn is_gaia2(planned: &Planned) -> bool {
    planned.scenario.starts_with(GAIA2_ID) || datasets::default_files(&planned.source).is_some()
}

fn read(pool: &Pool, run: &Run, planned: &Planned, row: &Row) -> Result<Chat> {
    let Some(trace) = &row.trace else {
        return Ok(Chat { seed: 0, tags: Vec::new(), conversation: Err("it has no trace".into()) });
    };
    let path = run.folder.join(trace);
    let job = ReadChat {
        trace: ScenarioFile::read(&path)?,
        system_prompt: run.manifest.settings["agent"]["system_prompt"].as_str().map(String::from),
        has_experts: planned.phase == Phase::Agent2Agent,
    };
    let chat = pool.run(&job, None, Mode::Batch).map_err(anyhow::Error::from);
    chat.with_context(|| path.display().to_string())
}
