//! From the sources that the user names to the scenarios that pass the filters.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use soundstage_api::wire::group;
use soundstage_datasets::{Record, capability, is_source};
use soundstage_registry::{Cache, Registry, digest};
use soundstage_runner::Locator;

use super::keepers::{Keep, Keepers};
use crate::args::Selection;

/// Of scenarios that cannot be read, or that repeat an id. Each is kept, to be a row of the results.
const MAX_UNPLAYABLE: usize = 10_000;

pub struct Item {
    pub id: String,
    pub source: String,
    pub capability: Option<String>,
    pub found: Result<Found, String>,
}

pub struct Found {
    pub locator: Locator,
    /// That of the file, for a scenario that is one.
    pub digest: Option<String>,
    /// The components whose code it runs; `None` if that is known only once it is built.
    pub classes: Option<Vec<String>>,
}

struct Gatherer<'a> {
    selection: &'a Selection,
    keepers: &'a Keepers,
    items: Vec<Item>,
    /// Where each id was first seen.
    firsts: HashMap<String, String>,
    passed_over: usize,
}

/// A file that cannot be read, or whose id came before, is an item too, so that it is counted.
pub fn gather(
    registry: &Registry,
    selection: &Selection,
    sources: &[String],
    keep: Keep,
) -> Result<Vec<Item>> {
    let (mut items, copies) =
        Keepers::work(keep, |keepers| find(registry, selection, sources, keepers))?;
    for (item, copy) in copies {
        if let Ok(found) = &mut items[item].found {
            found.locator = Locator::File(copy);
        }
    }
    Ok(items)
}

fn find(
    registry: &Registry,
    selection: &Selection,
    sources: &[String],
    keepers: &Keepers,
) -> Result<Vec<Item>> {
    let mut gatherer =
        Gatherer { selection, keepers, items: Vec::new(), firsts: HashMap::new(), passed_over: 0 };
    for source in sources {
        let entry = match registry.get(source) {
            None if is_source(source) => None,
            _ => Some(registry.find(group::SCENARIO, source)?),
        };
        match entry {
            _ if gatherer.is_full() => {}
            Some(entry) if entry.provider.pack.is_some() => {
                let found = || {
                    Ok(Found {
                        locator: Locator::Pack(source.clone()),
                        digest: None,
                        classes: None,
                    })
                };
                gatherer.offer(source, entry.provider.describe(), &entry.info.tags, None, found)?;
            }
            _ => {
                let path = entry
                    .and_then(|entry| entry.provider.path.as_ref())
                    .map(|path| path.display().to_string());
                gatherer.read(path.as_ref().unwrap_or(source))?;
            }
        }
    }
    let passed_over = gatherer.passed_over;
    ensure!(
        passed_over == 0 || !gatherer.firsts.is_empty(),
        "none of the {passed_over} scenarios matches --capability and --tags; `bench --dry-run` without them shows what there is"
    );
    Ok(gatherer.items)
}

impl Gatherer<'_> {
    fn is_full(&self) -> bool {
        self.selection.limit.is_some_and(|limit| self.firsts.len() >= limit as usize)
    }

    fn read(&mut self, source: &str) -> Result<()> {
        let mut kept = Ok(());
        soundstage_datasets::read(source, &Cache::downloads(), &mut |record| {
            kept = self.add(record).and_then(|()| self.check_unplayable());
            if kept.is_err() || self.is_full() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        kept
    }

    fn check_unplayable(&self) -> Result<()> {
        if self.items.len() - self.firsts.len() <= MAX_UNPLAYABLE {
            return Ok(());
        }
        let first = self.items.iter().find_map(|item| item.found.as_ref().err());
        let first = first.cloned().unwrap_or_default();
        bail!("more than the limit of {MAX_UNPLAYABLE} scenarios cannot be played; first, {first}")
    }

    fn add(&mut self, Record { source, capability, bytes }: Record) -> Result<()> {
        let (document, bytes) =
            match bytes.and_then(|bytes| Ok((soundstage_are::decode(&bytes)?, bytes))) {
                Ok(read) => read,
                Err(error) => {
                    let found = Err(format!("{source}: {error:#}"));
                    self.items.push(Item { id: source.clone(), source, capability, found });
                    return Ok(());
                }
            };
        let (keepers, item) = (self.keepers, self.items.len());
        self.offer(document.id(), source, &document.metadata.definition.tags, capability, || {
            let digest = digest(&bytes);
            let is_data = document
                .soundstage
                .as_ref()
                .is_none_or(|ours| !ours.needs_pack && ours.plan.is_none());
            let classes = is_data.then(|| document.classes().map(String::from).collect());
            keepers.hand_over(item, digest.clone(), bytes)?;
            Ok(Found {
                // Known once the file has been kept.
                locator: Locator::File(PathBuf::new()),
                digest: Some(digest),
                classes,
            })
        })
    }

    fn offer(
        &mut self,
        id: &str,
        source: String,
        tags: &[String],
        placed: Option<String>,
        found: impl FnOnce() -> Result<Found>,
    ) -> Result<()> {
        let own = placed.or_else(|| tags.iter().find_map(|tag| capability(tag)).map(String::from));
        let Selection { capabilities, tags: wanted, .. } = self.selection;
        let is_same = |tag: &String, wanted: &String| {
            tag.eq_ignore_ascii_case(wanted.trim())
                || capability(tag).is_some_and(|its| Some(its) == capability(wanted))
        };
        let matches = (capabilities.is_empty()
            || own.as_deref().is_some_and(|own| capabilities.contains(&own)))
            && wanted.iter().all(|wanted| tags.iter().any(|tag| is_same(tag, wanted)));
        if !matches {
            self.passed_over += 1;
            return Ok(());
        }
        let found = match self.firsts.get(id) {
            Some(first) => Err(format!(
                "duplicate id `{id}`: {source} repeats the id of {first}; rename or remove one"
            )),
            None => {
                self.firsts.insert(id.into(), source.clone());
                Ok(found()?)
            }
        };
        self.items.push(Item { id: id.into(), source, capability: own, found });
        Ok(())
    }
}
