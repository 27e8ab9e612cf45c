//! One run played in parts, on any number of machines, and the parts put together again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_formats::files::{is_hidden, write_atomically};
use soundstage_formats::first_release;

use crate::store::{Manifest, Run, RunWriter, layout, spending};

const MOST_SHARDS: u32 = 100_000;

/// Part `index` of `count`, from 1. Episodes are dealt out like cards, so the parts are alike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// Whether it has the episode at this place in the whole run's manifest.
    pub fn has(self, place: usize) -> bool {
        place % self.count as usize + 1 == self.index as usize
    }
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.trim().parse().ok();
        let (index, count) = (text.split_once('/'))
            .and_then(|(index, count)| number(index).zip(number(count)))
            .context("expected I/N, such as 1/4")?;
        ensure!((1..=MOST_SHARDS).contains(&count), "there can be 1 to {MOST_SHARDS} shards");
        ensure!((1..=count).contains(&index), "shards go from 1/{count} to {count}/{count}");
        Ok(Self { index, count })
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl TryFrom<String> for Shard {
    type Error = anyhow::Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// Shards that are known to be of one run, each once.
pub struct Shards {
    manifest: Manifest,
    count: u32,
    parts: BTreeMap<u32, Run>,
}

impl Shards {
    pub fn of(runs: impl IntoIterator<Item = Run>) -> Result<Self> {
        let mut shards: Option<Self> = None;
        for run in runs {
            let folder = run.folder.display();
            let Shard { index, count } = (run.manifest.shard)
                .with_context(|| format!("{folder} is a whole run; only shards can be merged"))?;
            let shards = shards.get_or_insert_with(|| Self {
                manifest: Manifest { shard: None, ..run.manifest.clone() },
                count,
                parts: BTreeMap::new(),
            });
            shards.admit(&run, Shard { index, count })?;
            shards.parts.insert(index, run);
        }
        shards.context("there are no shards to merge")
    }

    /// These runs, with the [`Self::view`] of the shards among them in place of the first.
    pub fn as_one(runs: Vec<Run>) -> Result<Vec<Run>> {
        let is_shard = |run: &Run| run.manifest.shard.is_some();
        let Some(place) = runs.iter().position(is_shard) else { return Ok(runs) };
        let (shards, mut whole): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_shard);
        whole.insert(place, Self::of(shards)?.view());
        Ok(whole)
    }

    fn admit(&self, run: &Run, shard: Shard) -> Result<()> {
        let Some(first) = self.parts.values().next() else { return Ok(()) };
        let (one, other) = (first.folder.display(), run.folder.display());
        if let Some(what) = difference(&self.manifest, &run.manifest) {
            bail!(
                "{one} and {other} are shards of different benchmarks: they differ in {what}; to compare two benchmarks, first merge each with --out"
            );
        }
        ensure!(
            shard.count == self.count,
            "{one} is one of {} shards, but {other} is one of {}; name the shards of one split",
            self.count,
            shard.count
        );
        match self.parts.get(&shard.index) {
            Some(twin) => {
                bail!("{} and {other} are both shard {shard}; leave one out", twin.folder.display())
            }
            None => Ok(()),
        }
    }

    fn missing(&self) -> Vec<Shard> {
        let absent = (1..=self.count).filter(|index| !self.parts.contains_key(index));
        absent.map(|index| Shard { index, count: self.count }).collect()
    }

    /// The whole run, as if it lay in the folder that holds the shards. The episodes of a missing shard
    /// have not run.
    pub fn view(&self) -> Run {
        let folder = common_folder(self.parts.values().map(|part| part.folder.as_path()));
        let rows = self.parts.values().flat_map(|part| {
            let within = part.folder.strip_prefix(&folder).map(PathBuf::from);
            let within = within.or_else(|_| std::path::absolute(&part.folder)).unwrap_or_default();
            part.episodes().filter_map(|(_, row)| row.cloned()).map(move |mut row| {
                row.trace = row.trace.map(|trace| within.join(trace).display().to_string());
                (row.key.clone(), row)
            })
        });
        let (manifest, rows) = (self.manifest.clone(), rows.collect());
        Run { folder, manifest, missing_shards: self.missing(), rows }
    }

    /// Writes the folder that one process would have, which can be resumed like any other.
    pub fn merge_into(&self, folder: &Path) -> Result<Run> {
        let writer = RunWriter::create(folder)?;
        let (mut spent, _) = spending::open::<Value>(folder)?;
        for part in self.parts.values() {
            let (_, charges) = spending::open::<Value>(&part.folder)?;
            charges.iter().try_for_each(|charge| spent.append(charge))?;
            for kind in [layout::WORLDS, layout::TRACES, layout::JOURNALS] {
                copy_files(&part.folder.join(kind), &folder.join(kind))?;
            }
            part.episodes().filter_map(|(_, row)| row).try_for_each(|row| writer.add_row(row))?;
        }
        // Last, so that a merge that is cut short is no run at all.
        writer.set_manifest(&self.manifest)?;
        Ok(Run { missing_shards: self.missing(), ..Run::open(folder)? })
    }
}

/// Where a scenario lay is no difference, as each machine has its own paths.
fn difference(one: &Manifest, other: &Manifest) -> Option<String> {
    if (one.host == first_release()) != (other.host == first_release()) {
        return Some("their version of soundstage (resume the older one with this version)".into());
    }
    let is_edited = |(path, digest): &(&String, &String)| {
        other.agent_files.get(*path).is_some_and(|its| its != *digest)
    };
    if let Some((path, _)) =
        one.agent_files.iter().filter(|(path, _)| Path::new(path).is_relative()).find(is_edited)
    {
        return Some(format!("the agent's file {path}"));
    }
    let settings = one.settings.as_object().into_iter().flatten();
    let mut changed = settings.filter(|(name, value)| other.settings[name] != **value);
    if let Some((name, _)) = changed.next() {
        return Some(format!("the setting `{name}`"));
    }
    if one.episodes.len() != other.episodes.len() {
        let (one, other) = (one.episodes.len(), other.episodes.len());
        return Some(format!("their number of episodes, {one} and {other}"));
    }
    let (first, second) = one.episodes.iter().zip(&other.episodes).find(|(a, b)| a.key != b.key)?;
    Some(match one.differences(other, &first.scenario).into_iter().next() {
        _ if first.scenario != second.scenario => {
            format!("their scenarios, such as `{}` and `{}`", first.scenario, second.scenario)
        }
        Some(difference) => difference,
        None => format!("the contents or the packs of `{}`", first.scenario),
    })
}

fn common_folder<'a>(folders: impl Iterator<Item = &'a Path>) -> PathBuf {
    let shared = folders.reduce(|common, folder| {
        common.ancestors().find(|ancestor| folder.starts_with(ancestor)).unwrap_or(Path::new(""))
    });
    shared.filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).into()
}

/// Names stand for contents, so a file that is there already is the same. Hidden ones are half written.
fn copy_files(from: &Path, to: &Path) -> Result<()> {
    if !from.exists() {
        return Ok(());
    }
    let cannot_read = |path: &Path| format!("cannot read {}", path.display());
    for entry in fs::read_dir(from).with_context(|| cannot_read(from))? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        if !is_hidden(&name) && !to.join(&name).exists() {
            write_atomically(
                &to.join(name),
                &fs::read(&path).with_context(|| cannot_read(&path))?,
            )?;
        }
    }
    Ok(())
}
