//! `--by`: the figures of each tag, pack or criterion, or of each value of a setting.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;
use soundstage_api::suggest;
use soundstage_api::wire::Verdict;

use crate::report::{Episode, Summary};
use crate::store::{Manifest, Planned, Row, Run};

pub(super) const CRITERION: &str = "criterion";
/// The group of the episodes that have no value.
pub(super) const NONE: &str = "(none)";
const USUAL: [&str; 11] = [
    "tag",
    "pack",
    "scenario",
    "capability",
    CRITERION,
    "phase",
    "seed",
    "run",
    "agent",
    "model",
    "provider",
];
/// A tag such as `language=fr` gives the setting `language` a value.
const TAG_SIGNS: [char; 2] = ['=', ':'];

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Breakdown {
    pub by: String,
    /// An episode counts for each of its tags and criteria.
    pub groups: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Part {
    pub name: String,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Breakdown {
    /// Of the runs' episodes together.
    pub(super) fn of(runs: &[&Run], by: &str, k: usize) -> Self {
        if by == CRITERION {
            let episodes = Vec::from_iter(runs.iter().flat_map(|run| run.episodes()));
            return Self { by: by.into(), groups: criteria(&episodes, k) };
        }
        let mut groups = BTreeMap::<String, Vec<Episode>>::new();
        for run in runs {
            let usual = setting(&run.manifest, by);
            let is_config = run.episodes().any(|(planned, _)| config(planned, by).is_some());
            for episode in run.episodes() {
                let mut names = own_values(episode.0, by);
                if names.is_empty() {
                    names.insert(if is_config {
                        "(default)".into()
                    } else {
                        usual.clone().unwrap_or(NONE.into())
                    });
                }
                names.into_iter().for_each(|name| groups.entry(name).or_default().push(episode));
            }
        }
        let part =
            |(name, episodes): (_, Vec<_>)| Part { name, summary: Summary::of(&episodes, k) };
        let mut groups = Vec::from_iter(groups.into_iter().map(part));
        // Numbers by their size, then words as they stand, and those in brackets last.
        let place =
            |part: &Part| (part.name.starts_with('('), part.name.parse().unwrap_or(f64::MAX));
        groups.sort_by(|a, b| place(a).0.cmp(&place(b).0).then(place(a).1.total_cmp(&place(b).1)));
        Self { by: by.into(), groups }
    }

    /// Refuses a name that none of the runs knows.
    pub(super) fn check(runs: &[Run], by: &str) -> Result<()> {
        let has = |run: &Run| {
            setting(&run.manifest, by).is_some()
                || run.episodes().any(|it| !own_values(it.0, by).is_empty())
        };
        if USUAL.contains(&by) || runs.iter().any(has) {
            return Ok(());
        }
        let mut known = BTreeSet::from_iter(USUAL);
        for (planned, _) in runs.iter().flat_map(Run::episodes) {
            known.extend(planned.config.keys().map(String::as_str));
            known.extend(planned.tags.iter().filter_map(|tag| Some(tag.split_once(TAG_SIGNS)?.0)));
        }
        let nearest = suggest::nearest(by, known.iter().copied());
        bail!(
            "--by {by}: no episode has such a setting, unless at its default; {}give one of {}, or a key under `settings` in manifest.json",
            nearest.map(|it| format!("did you mean `{it}`? Or ")).unwrap_or_default(),
            Vec::from_iter(known).join(", ")
        )
    }
}

/// What the episode has for itself, as opposed to a setting of its run.
fn own_values(planned: &Planned, by: &str) -> BTreeSet<String> {
    let one = match by {
        "tag" => return planned.tags.iter().cloned().collect(),
        "pack" => planned.pack.clone(),
        "scenario" => Some(planned.scenario.clone()),
        "capability" => planned.capability.clone(),
        "phase" => Some(planned.phase.to_string()),
        "seed" => planned.seed.map(|seed| seed.to_string()),
        "run" => Some(planned.run.to_string()),
        _ => config(planned, by),
    };
    let tagged = planned.tags.iter().filter_map(|tag| tag.split_once(TAG_SIGNS));
    let tagged = tagged.filter(|(name, _)| name.trim() == by).map(|(_, value)| value.trim().into());
    one.map_or_else(|| tagged.collect(), |one| [one].into())
}

fn config(planned: &Planned, by: &str) -> Option<String> {
    let mut path = by.strip_prefix("config.").unwrap_or(by).split('.');
    let top = planned.config.get(path.next()?)?;
    path.try_fold(top, |value, key| value.get(key)).map(shown)
}

/// The shallowest whose path ends so.
fn setting(manifest: &Manifest, by: &str) -> Option<String> {
    match by {
        "agent" => return Some(manifest.agent.clone()),
        "model" => return manifest.model.clone(),
        "provider" => return manifest.provider.clone(),
        _ => {}
    }
    let pointer = format!("/{}", by.replace('.', "/").replace('-', "_"));
    let mut level = vec![&manifest.settings];
    while !level.is_empty() {
        if let Some(found) = level.iter().find_map(|value| value.pointer(&pointer)) {
            return Some(if found.is_null() { NONE.into() } else { shown(found) });
        }
        level = level.iter().filter_map(|it| it.as_object()).flat_map(|it| it.values()).collect();
    }
    None
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Each episode's verdict under each criterion.
pub(super) struct Criteria<'a> {
    by_scenario: BTreeMap<&'a str, IndexSet<&'a str>>,
    /// Those of every episode that was judged to its end: of each pack or suite, and under `None` of all.
    universal: BTreeMap<Option<&'a str>, Vec<&'a str>>,
}

impl<'a> Criteria<'a> {
    pub fn of(episodes: &[Episode<'a>]) -> Self {
        let (mut by_scenario, mut universal) =
            (BTreeMap::<_, IndexSet<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for (planned, row) in episodes.iter().filter_map(|&(planned, row)| Some((planned, row?))) {
            let names = || row.criteria.keys().map(String::as_str);
            by_scenario.entry(&*planned.scenario).or_default().extend(names());
            for pack in [None, planned.pack.as_deref()]
                .into_iter()
                .filter(|_| row.verdict != Verdict::Error)
            {
                let all = universal.entry(pack).or_insert_with(|| names().collect());
                all.retain(|name| row.criteria.contains_key(*name));
            }
        }
        Self { by_scenario, universal }
    }

    /// An `error` stays in the denominator of each criterion that it would have had.
    pub fn verdicts<'b>(&'b self, planned: &Planned, row: &'b Row) -> IndexMap<&'b str, Verdict> {
        let mut verdicts =
            IndexMap::from_iter(row.criteria.iter().map(|(name, its)| (&**name, *its)));
        if row.verdict == Verdict::Error {
            let own = self.by_scenario.get(&*planned.scenario).into_iter().flatten();
            let is_its = |pack: &Option<&str>| pack.is_none() || *pack == planned.pack.as_deref();
            let shared =
                self.universal.iter().filter(|(pack, _)| is_its(pack)).flat_map(|(_, all)| all);
            for name in own.chain(shared) {
                verdicts.entry(*name).or_insert(Verdict::Error);
            }
        }
        verdicts
    }
}

/// Those that failed most often come first.
fn criteria(episodes: &[Episode], k: usize) -> Vec<Part> {
    let (known, mut groups) = (Criteria::of(episodes), IndexMap::<_, Vec<_>>::new());
    for (planned, row) in episodes.iter().filter_map(|&(planned, row)| Some((planned, row?))) {
        for (name, verdict) in known.verdicts(planned, row) {
            groups.entry(name).or_default().push((planned, row, verdict));
        }
    }
    let mut parts = Vec::from_iter(groups.into_iter().map(|(name, its)| {
        let rows =
            Vec::from_iter(its.iter().map(|&(_, row, verdict)| match verdict == row.verdict {
                true => Cow::Borrowed(row),
                false => Cow::Owned(Row { verdict, ..row.clone() }),
            }));
        let episodes = Vec::from_iter(its.iter().zip(&rows).map(|(it, row)| (it.0, Some(&**row))));
        Part { name: name.into(), summary: Summary::of(&episodes, k) }
    }));
    parts.sort_by_key(|part| std::cmp::Reverse(part.summary.counts.fail));
    parts
}
