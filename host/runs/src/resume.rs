//! Which of a folder's earlier results a run keeps. None that was paid for is played again unasked.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Result, bail};
use soundstage_engine::FileSource;
use soundstage_formats::files::is_whole_gzip;
use soundstage_formats::text::counted;
use soundstage_formats::{HOST, digest, first_release};
use soundstage_models::Charge;
use soundstage_scenarios::trace::SuppliedFiles;
use soundstage_worker::{Task, tokens_in};

use crate::store::{Manifest, Planned, Row, kind};
use crate::{Batch, Work};

const MOST_NAMED: usize = 5;
const TRACE_LOST: &str = "its trace was lost, and it has yet to be played again";
const TO_BE_PLAYED: &str = "its inputs have changed, and it has yet to be played again";

/// What becomes of results that were made under other conditions.
#[derive(Clone, Copy, PartialEq)]
pub enum OnChange {
    /// If any of them was paid for. The others are played again.
    Stop,
    Rerun,
    Keep,
}

/// An episode that was begun or finished under other conditions.
struct Changed<'a, W> {
    job: &'a W,
    /// What it is stored under.
    key: String,
    differences: Vec<String>,
}

/// What an earlier run holds that does not simply count as it stands.
struct Sorted<'a, W> {
    changed: Vec<Changed<'a, W>>,
    /// Each with the key that the first release stored it under.
    upgraded: Vec<(&'a W, &'a str)>,
    /// Keys of results that lacked a file which is now supplied.
    outdated: Vec<&'a str>,
    /// How many begun episodes are no longer planned.
    unplanned: usize,
}

/// What is read or built only once, for all the rows that depend on it.
#[derive(Default)]
struct CurrentInputs {
    files: HashMap<(Option<PathBuf>, String), Option<String>>,
    /// By the scenario and its earlier world.
    is_same_world: HashMap<(String, String), bool>,
}

impl CurrentInputs {
    fn file(&mut self, task: &Task, path: &str) -> Option<&String> {
        let read = || {
            SuppliedFiles::new(task.files.as_deref()).ok()?.read(path).ok()?.map(|it| digest(&*it))
        };
        self.files.entry((task.files.clone(), path.into())).or_insert_with(read).as_ref()
    }
}

impl<'a, W: Work> Batch<'a, W> {
    /// Leaves under the work's keys exactly what still counts, and has the budget count all that the
    /// folder has cost. Returns warnings. After an `Err` of a change, every result is as it was.
    pub(crate) fn resume(&self, earlier: Option<&Manifest>) -> Result<Vec<String>> {
        self.writer
            .track_spending(&self.services.budget, || self.first_release_charges(earlier))?;
        let Some(earlier) = earlier else { return Ok(Vec::new()) };
        self.withdraw_damaged()?;
        let rows = self.writer.rows();
        let Sorted { changed, upgraded, mut outdated, unplanned } = self.sort(earlier, &rows);

        let mut warnings = Vec::from_iter(self.settle(&changed, &rows)?);
        for (job, former) in upgraded {
            self.take_over(job, former, rows.get(former).cloned())?;
        }
        // Keys do not stand for the agent's files, so a result that is not planned now would count again later.
        let has_same_keys = changed.iter().any(|it| it.key == it.job.planned().key);
        let is_edited = !self.agent_differences(earlier).is_empty();
        if is_edited && has_same_keys && self.on_change == OnChange::Rerun {
            let mut settled = self.planned_keys();
            settled.extend(changed.iter().map(|it| &*it.key));
            let done = rows.values().filter(|row| row.is_done()).map(|row| &*row.key);
            outdated.extend(done.filter(|key| !settled.contains(key)));
        }
        for key in outdated {
            self.writer.add_row(&rows[key].withdrawn(TO_BE_PLAYED))?;
        }
        if unplanned > 0 && earlier.shard == self.manifest.shard {
            warnings.push(format!(
                "this command plans fewer episodes, so {} will not count; they are kept, and count again \
                 once they are planned",
                counted(unplanned, "earlier result")
            ));
        }
        warnings.extend(self.other_versions());
        Ok(warnings)
    }

    /// A result that cost nothing did not wait for the disk, so a power cut may have taken its trace.
    fn withdraw_damaged(&self) -> Result<()> {
        let is_damaged = |trace: &String| !is_whole_gzip(&self.writer.folder().join(trace));
        let rows = self.writer.rows();
        let free = rows.values().filter(|row| !row.was_paid());
        free.filter(|row| row.trace.as_ref().is_some_and(is_damaged))
            .try_for_each(|row| self.writer.add_row(&row.withdrawn(TRACE_LOST)))
    }

    fn planned_keys(&self) -> BTreeSet<&str> {
        self.manifest.episodes.iter().map(|planned| &*planned.key).collect()
    }

    /// Finds what the folder holds of each piece of work. It writes nothing.
    fn sort(&self, earlier: &Manifest, rows: &HashMap<String, Row>) -> Sorted<'a, W> {
        let done = |key: &str| rows.get(key).filter(|row| row.is_done());
        let is_begun = |key: &str| done(key).is_some() || self.writer.has_journal(key);
        let begun = earlier.episodes.iter().filter(|planned| is_begun(&planned.key));
        let mut unplanned: HashMap<_, _> = begun.map(|then| (place(then), then)).collect();
        let planned = self.planned_keys();
        unplanned.retain(|_, then| !planned.contains(&*then.key));

        let (mut current, agent_files) =
            (CurrentInputs::default(), self.agent_differences(earlier));
        let rekeyed = |job: &'a W, then: &Planned| {
            let differences = [agent_files.clone(), self.differences(earlier, job.planned())];
            Changed { job, key: then.key.clone(), differences: differences.concat() }
        };
        let (mut changed, mut upgraded, mut outdated, mut fresh) = (vec![], vec![], vec![], vec![]);
        for job in self.work {
            let (key, other) = (&*job.planned().key, unplanned.remove(&place(job.planned())));
            if let Some(row) = done(key) {
                let task = job.episode();
                let is_supplied =
                    |task| row.missing_files.iter().any(|it| current.file(task, it).is_some());
                if task.as_ref().is_some_and(is_supplied) {
                    outdated.push(key);
                    continue;
                }
                let mut differences = agent_files.clone();
                differences.extend(job.changed_input(self.writer));
                differences
                    .extend(task.and_then(|task| self.changed_input(&task, row, &mut current)));
                if !differences.is_empty() {
                    changed.push(Changed { job, key: key.into(), differences });
                }
            } else if is_begun(key) {
                // It goes on from its journal.
            } else if let Some(former) = job.former_key().filter(|former| is_begun(former)) {
                upgraded.push((job, former));
            } else if let Some(then) = other {
                changed.push(rekeyed(job, then));
            } else {
                fresh.push(job);
            }
        }

        // Another phase or `--seed`, or another name for an experiment, moves an episode that is still
        // the same one. Among several seeds, each is an episode of its own.
        let has_seeds = [earlier, &self.manifest].iter().any(|it| it.mixes(|planned| planned.seed));
        let content = |manifest, planned: &Planned| {
            (content(manifest, planned), planned.seed.filter(|_| has_seeds))
        };
        let left = earlier.episodes.iter().filter(|then| unplanned.contains_key(&place(then)));
        let mut moved: HashMap<_, _> = left.map(|then| (content(earlier, then), then)).collect();
        for job in fresh {
            if let Some(then) = moved.remove(&content(&self.manifest, job.planned())) {
                unplanned.remove(&place(then));
                changed.push(rekeyed(job, then));
            }
        }
        Sorted { changed, upgraded, outdated, unplanned: unplanned.len() }
    }

    /// A folder of the first release has its spending only in its rows and journals.
    fn first_release_charges(&self, earlier: Option<&Manifest>) -> Result<Vec<Charge>> {
        let Some(earlier) = earlier.filter(|it| it.host == first_release()) else {
            return Ok(Vec::new());
        };
        let (mut rows, mut tokens) = (self.writer.rows(), Vec::new());
        for planned in earlier.episodes.iter().filter(|it| self.writer.has_journal(&it.key)) {
            rows.remove(&planned.key);
            tokens.extend(tokens_in(&self.writer.journal(&planned.key)?));
        }
        tokens.extend(rows.values().map(|row| (row.tokens, row.judge_tokens)));
        let charges = |(agent, judge)| self.services.charges(agent, judge);
        Ok(tokens.into_iter().flat_map(charges).collect())
    }

    /// Does as the user wishes with what has changed, and says so.
    fn settle(
        &self,
        changed: &[Changed<W>],
        rows: &HashMap<String, Row>,
    ) -> Result<Option<String>> {
        if changed.is_empty() {
            return Ok(None);
        }
        let was_paid = |Changed { key, .. }: &Changed<W>| {
            rows.get(key).is_some_and(Row::was_paid) || self.writer.has_journal(key)
        };
        let differences = BTreeSet::from_iter(changed.iter().flat_map(|it| &it.differences));
        let mut lines: String =
            differences.iter().take(MOST_NAMED).map(|it| format!("\n- {it}")).collect();
        if differences.len() > MOST_NAMED {
            lines += &format!("\n- and {} more", differences.len() - MOST_NAMED);
        }
        let (count, folder) =
            (counted(changed.len(), "earlier result"), self.writer.folder().display());
        if self.on_change == OnChange::Stop && changed.iter().any(was_paid) {
            let is_judge = differences.iter().all(|difference| difference.starts_with("`judge."));
            let judge = format!(
                "To judge them anew and ask the agent nothing, use `soundstage judge {folder} --out DIR`.\n"
            );
            bail!(
                "{count} in {folder} would be paid for again, because of what has changed:{lines}\n{}\
                 Undo the change or choose another --out; or give `--on-change rerun` to play them again, \
                 or `--on-change keep` if the change makes no difference to them",
                if is_judge { &judge } else { "" }
            );
        }
        for Changed { job, key, .. } in changed {
            let (row, own) = (rows.get(key).cloned(), &job.planned().key);
            if self.on_change == OnChange::Keep {
                let (world, files) = Default::default();
                self.take_over(job, key, row.map(|row| Row { world, files, ..row }))?;
            } else if key == own {
                self.writer.add_row(&Row::error(own, TO_BE_PLAYED).named(job.planned()))?;
            }
        }
        let fate = if self.on_change == OnChange::Keep {
            "count in spite of"
        } else {
            "will be played again, because of"
        };
        Ok(Some(format!("{count} {fate} what has changed:{lines}")))
    }

    /// The row comes last, so that a kill leaves this to be done again.
    fn take_over(&self, job: &W, key: &str, row: Option<Row>) -> Result<()> {
        let own = &job.planned().key;
        job.take_over(key, self.writer)?;
        self.writer.move_journal(key, own)?;
        row.map_or(Ok(()), |row| self.writer.add_row(&row.named(job.planned())))
    }

    fn agent_differences(&self, earlier: &Manifest) -> Vec<String> {
        let files = self.manifest.agent_files.iter();
        let edited = files
            .filter(|(path, now)| earlier.agent_files.get(*path).is_some_and(|then| then != *now));
        edited.map(|(path, _)| format!("the agent's file {path}")).collect()
    }

    /// A supplied file that the episode read, or the data that a pack built its world from.
    fn changed_input(&self, task: &Task, row: &Row, current: &mut CurrentInputs) -> Option<String> {
        if let Some((path, _)) =
            row.files.iter().find(|(path, then)| current.file(task, path) != Some(then))
        {
            return Some(format!("{path} under --files"));
        }
        // Another version may save the same world otherwise.
        let then = row.world.as_ref().filter(|_| row.host == HOST)?;
        let build = || {
            self.pool.survey(task.clone()).and_then(|it| it.world).is_none_or(|now| now == *then)
        };
        let is_same =
            *current.is_same_world.entry((task.name.clone(), then.clone())).or_insert_with(build);
        (!is_same).then(|| format!("the data from which `{}` is built", task.name))
    }

    fn differences(&self, earlier: &Manifest, Planned { scenario, .. }: &Planned) -> Vec<String> {
        if earlier.host == first_release() {
            let host = &earlier.host;
            return vec![format!(
                "a flag, a scenario or a pack, since soundstage {host} began the run"
            )];
        }
        let found = earlier.differences(&self.manifest, scenario);
        if found.is_empty() {
            vec![format!("the name, the seed or the phase of `{scenario}`")]
        } else {
            found
        }
    }

    fn other_versions(&self) -> Option<String> {
        let rows = self.writer.rows();
        let kept = self.work.iter().filter_map(|job| rows.get(&job.planned().key));
        let hosts = Vec::from_iter(
            kept.filter(|row| row.is_done() && row.host != HOST).map(|row| &*row.host),
        );
        let (count, folder) =
            (counted(hosts.len(), "earlier result"), self.writer.folder().display());
        let versions = Vec::from_iter(BTreeSet::from_iter(hosts)).join(" and ");
        (!versions.is_empty()).then(|| {
            format!(
                "the run keeps {count} of soundstage {versions}, whose built-in agents, apps and judge may differ from \
                 those of {HOST}; `soundstage judge {folder} --out DIR` judges all alike"
            )
        })
    }
}

/// What makes two episodes the same one to a user, whatever their keys.
fn place(planned: &Planned) -> impl std::hash::Hash + Eq + use<> {
    (planned.scenario.clone(), planned.phase, planned.seed, planned.run)
}

fn content(manifest: &Manifest, planned: &Planned) -> (String, u32) {
    let inputs =
        manifest.inputs.get(&planned.scenario).filter(|_| manifest.kind == kind::EXPERIMENT);
    (inputs.map_or(planned.scenario.clone(), ToString::to_string), planned.run)
}
