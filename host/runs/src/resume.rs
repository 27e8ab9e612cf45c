//! Which of a folder's earlier results a run keeps. None that was paid for is played again unasked.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Result, bail};
use soundstage_engine::FileSource;
use soundstage_formats::{HOST, digest, first_release};
use soundstage_models::Charge;
use soundstage_scenarios::trace::SuppliedFiles;
use soundstage_worker::{Pool, Services, Task, tokens_in};

use crate::Work;
use crate::store::{Manifest, Planned, Row, Spending, Store, kind};

const MOST_NAMED: usize = 5;
const TO_BE_PLAYED: &str = "its inputs have changed, and it has yet to be played again";

/// What becomes of results that were made under other conditions.
#[derive(Clone, Copy, PartialEq)]
pub enum OnChange {
    /// If any of them was paid for. The others are played again.
    Stop,
    Rerun,
    Keep,
}

/// A run that is about to be played into a store.
pub struct Resumption<'a, W> {
    pub work: &'a [W],
    /// That of the run in the store, if there is one.
    pub earlier: Option<&'a Manifest>,
    pub next: &'a Manifest,
    pub store: &'a Store,
    pub pool: &'a Pool,
    pub services: &'a Services,
}

/// An episode that was begun or finished under other conditions.
struct Changed<'a, W> {
    job: &'a W,
    /// What it is stored under.
    key: String,
    differences: Vec<String>,
}

/// What is read or built only once, for all the rows that depend on it.
#[derive(Default)]
struct Present {
    files: HashMap<(Option<PathBuf>, String), Option<String>>,
    /// By the scenario and its earlier world.
    is_same_world: HashMap<(String, String), bool>,
}

impl Present {
    fn file(&mut self, task: &Task, path: &str) -> Option<&String> {
        let read = || {
            SuppliedFiles::new(task.files.as_deref()).ok()?.read(path).ok()?.map(|it| digest(&*it))
        };
        self.files.entry((task.files.clone(), path.into())).or_insert_with(read).as_ref()
    }
}

impl<'a, W: Work> Resumption<'a, W> {
    /// Leaves under the work's keys exactly what still counts, and has the budget count all that the
    /// folder has cost. Returns warnings. After an `Err` of a change, every result is as it was.
    pub fn prepare(&self, on_change: OnChange) -> Result<Vec<String>> {
        self.resume_budget()?;
        let Some(earlier) = self.earlier else { return Ok(Vec::new()) };
        let rows = self.store.rows();
        let is_begun =
            |key: &str| rows.get(key).is_some_and(Row::is_done) || self.store.has_journal(key);
        let begun = earlier.episodes.iter().filter(|planned| is_begun(&planned.key));
        let mut unplanned: HashMap<_, _> =
            begun.map(|planned| (place(planned), &*planned.key)).collect();
        let planned: BTreeSet<_> = self.next.episodes.iter().map(|planned| &*planned.key).collect();
        unplanned.retain(|_, key| !planned.contains(key));

        let (mut changed, mut upgraded, mut outdated) = (Vec::new(), Vec::new(), Vec::new());
        let mut fresh = Vec::new();
        let (mut present, agent_files) = (Present::default(), self.agent_differences(earlier));
        for job in self.work {
            let (key, other) = (&job.planned().key, unplanned.remove(&place(job.planned())));
            if let Some(row) = rows.get(key).filter(|row| row.is_done()) {
                let task = job.episode();
                let is_supplied =
                    |task| row.missing_files.iter().any(|it| present.file(task, it).is_some());
                if task.as_ref().is_some_and(is_supplied) {
                    outdated.push(row);
                    continue;
                }
                let mut differences = agent_files.clone();
                differences.extend(job.changed_input(self.store));
                differences
                    .extend(task.and_then(|task| self.changed_input(&task, row, &mut present)));
                if !differences.is_empty() {
                    changed.push(Changed { job, key: key.clone(), differences });
                }
            } else if is_begun(key) {
                // It goes on from its journal.
            } else if let Some(former) = job.former_key().filter(|former| is_begun(former)) {
                upgraded.push((job, former));
            } else if let Some(other) = other {
                let differences =
                    [agent_files.clone(), self.differences(earlier, job.planned())].concat();
                changed.push(Changed { job, key: other.into(), differences });
            } else {
                fresh.push(job);
            }
        }

        // Another phase, or another name for an experiment, moves an episode that is still the same one.
        let mut moved = HashMap::new();
        for planned in earlier.episodes.iter().filter(|it| unplanned.contains_key(&place(it))) {
            moved.insert(content(earlier, planned), planned);
        }
        for job in fresh {
            if let Some(then) = moved.remove(&content(self.next, job.planned())) {
                unplanned.remove(&place(then));
                let differences =
                    [agent_files.clone(), self.differences(earlier, job.planned())].concat();
                changed.push(Changed { job, key: then.key.clone(), differences });
            }
        }

        let mut warnings = Vec::from_iter(self.settle(&changed, &rows, on_change)?);
        for (job, former) in upgraded {
            self.take_over(job, former, rows.get(former).cloned())?;
        }
        // Keys do not stand for these files, so a result that is not planned now would count again later.
        let has_same_keys = changed.iter().any(|it| it.key == it.job.planned().key);
        if !agent_files.is_empty() && has_same_keys && on_change == OnChange::Rerun {
            let others = rows.values().filter(|row| row.is_done() && !planned.contains(&*row.key));
            outdated.extend(others.filter(|row| changed.iter().all(|it| it.key != row.key)));
        }
        for row in outdated {
            self.store.add_row(&Row::error(&row.key, TO_BE_PLAYED))?;
        }
        if !unplanned.is_empty() && earlier.shard == self.next.shard {
            warnings.push(format!(
                "this command plans fewer episodes, so {} will not count; they are kept, and count again \
                 once they are planned",
                results(unplanned.len())
            ));
        }
        warnings.extend(self.other_versions());
        Ok(warnings)
    }

    /// A folder of the first release has its spending only in its rows and journals.
    fn resume_budget(&self) -> Result<()> {
        let (mut spending, mut charges) = Spending::open::<Charge>(self.store.folder())?;
        if let Some(earlier) =
            self.earlier.filter(|it| it.host == first_release() && charges.is_empty())
        {
            let mut rows = self.store.rows();
            let mut tokens = Vec::new();
            for Planned { key, .. } in
                earlier.episodes.iter().filter(|it| self.store.has_journal(&it.key))
            {
                rows.remove(key);
                tokens.extend(tokens_in(&self.store.journal(key)?));
            }
            tokens.extend(rows.values().map(|row| (row.tokens, row.judge_tokens)));
            charges.extend(
                tokens.into_iter().flat_map(|(agent, judge)| self.services.charges(agent, judge)),
            );
            charges.iter().try_for_each(|charge| spending.add(charge))?;
        }
        self.services.budget.resume(charges, move |charge| spending.add(charge));
        Ok(())
    }

    /// Does as the user wishes with what has changed, and says so.
    fn settle(
        &self,
        changed: &[Changed<W>],
        rows: &HashMap<String, Row>,
        on_change: OnChange,
    ) -> Result<Option<String>> {
        if changed.is_empty() {
            return Ok(None);
        }
        let was_paid = |Changed { key, .. }: &Changed<W>| {
            let is_costly =
                |row: &Row| row.seconds.model + row.seconds.judge > 0.0 || row.tokens.is_some();
            rows.get(key).is_some_and(is_costly) || self.store.has_journal(key)
        };
        let differences = BTreeSet::from_iter(changed.iter().flat_map(|it| &it.differences));
        let mut lines: String =
            differences.iter().take(MOST_NAMED).map(|it| format!("\n- {it}")).collect();
        if differences.len() > MOST_NAMED {
            lines += &format!("\n- and {} more", differences.len() - MOST_NAMED);
        }
        let (count, folder) = (results(changed.len()), self.store.folder().display());
        if on_change == OnChange::Stop && changed.iter().any(was_paid) {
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
            if on_change == OnChange::Keep {
                let (world, files) = Default::default();
                self.take_over(job, key, row.map(|row| Row { world, files, ..row }))?;
            } else if key == own {
                self.store.add_row(&Row::error(own, TO_BE_PLAYED))?;
            }
        }
        let fate = if on_change == OnChange::Keep {
            "count in spite of"
        } else {
            "will be played again, because of"
        };
        Ok(Some(format!("{count} {fate} what has changed:{lines}")))
    }

    /// The row comes last, so that a kill leaves this to be done again.
    fn take_over(&self, job: &W, key: &str, row: Option<Row>) -> Result<()> {
        let own = &job.planned().key;
        job.take_over(key, self.store)?;
        self.store.move_journal(key, own)?;
        row.map_or(Ok(()), |row| self.store.add_row(&Row { key: own.clone(), ..row }))
    }

    fn agent_differences(&self, earlier: &Manifest) -> Vec<String> {
        let files = self.next.agent_files.iter();
        let edited = files
            .filter(|(path, now)| earlier.agent_files.get(*path).is_some_and(|then| then != *now));
        edited.map(|(path, _)| format!("the agent's file {path}")).collect()
    }

    /// A supplied file that the episode read, or the data that a pack built its world from.
    fn changed_input(&self, task: &Task, row: &Row, present: &mut Present) -> Option<String> {
        if let Some((path, _)) =
            row.files.iter().find(|(path, then)| present.file(task, path) != Some(then))
        {
            return Some(format!("{path} under --files"));
        }
        // Another version may save the same world otherwise.
        let then = row.world.as_ref().filter(|_| row.host == HOST)?;
        let build =
            || self.pool.survey(task).and_then(|it| it.world).is_none_or(|now| now == *then);
        let is_same =
            *present.is_same_world.entry((task.name.clone(), then.clone())).or_insert_with(build);
        (!is_same).then(|| format!("the data from which `{}` is built", task.name))
    }

    fn differences(&self, earlier: &Manifest, Planned { scenario, .. }: &Planned) -> Vec<String> {
        if earlier.host == first_release() {
            let host = &earlier.host;
            return vec![format!(
                "a flag, a scenario or a pack, since soundstage {host} began the run"
            )];
        }
        let found = earlier.differences(self.next, scenario);
        if found.is_empty() {
            vec![format!("the name, the seed or the phase of `{scenario}`")]
        } else {
            found
        }
    }

    fn other_versions(&self) -> Option<String> {
        let rows = self.store.rows();
        let kept = self.work.iter().filter_map(|job| rows.get(&job.planned().key));
        let hosts = Vec::from_iter(
            kept.filter(|row| row.is_done() && row.host != HOST).map(|row| &*row.host),
        );
        let (count, folder) = (results(hosts.len()), self.store.folder().display());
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
    (planned.scenario.clone(), planned.phase, planned.run)
}

fn content(manifest: &Manifest, planned: &Planned) -> (String, u32) {
    let inputs =
        manifest.inputs.get(&planned.scenario).filter(|_| manifest.kind == kind::EXPERIMENT);
    (inputs.map_or(planned.scenario.clone(), ToString::to_string), planned.run)
}

fn results(count: usize) -> String {
    format!("{count} earlier result{}", if count == 1 { "" } else { "s" })
}
