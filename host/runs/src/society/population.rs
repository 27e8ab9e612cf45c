//! Agents from a config's entries: one each, a count of them, or one for each row of a CSV file.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use soundstage_api::suggest;
use soundstage_api::wire::{AgentId, Object};
use soundstage_engine::Component;
use soundstage_episode::society::Society;
use soundstage_formats::config::{Place, Schema};
use soundstage_formats::sheet::Sheet;

use crate::society::config::{MAX_AGENTS, MAX_ID, Population, ReadProfiles};

/// What a profile may hold for any type of agent.
const OWN_KEYS: [&str; 3] = ["agent_id", "id", "name"];

pub struct PopulationBuilder<'a> {
    folder: &'a Path,
    read_profiles: &'a ReadProfiles,
    beat: &'a dyn Fn(),
    entries: Vec<Entry>,
    next_id: AgentId,
    warnings: BTreeSet<String>,
}

struct Entry {
    id: AgentId,
    kind: Arc<Component>,
    profile: Arc<RawValue>,
    place: Place,
}

impl<'a> PopulationBuilder<'a> {
    pub fn new(folder: &'a Path, read_profiles: &'a ReadProfiles, beat: &'a dyn Fn()) -> Self {
        let (entries, warnings) = (Vec::new(), BTreeSet::new());
        Self { folder, read_profiles, beat, entries, next_id: 1, warnings }
    }

    pub fn take(
        &mut self,
        population: &Population,
        kind: Arc<Component>,
        place: Place,
    ) -> Result<()> {
        let Population { agent_id, count, profiles, kwargs, .. } = population;
        let mut shared = kwargs.clone().unwrap_or_default().into();
        Schema::new(&kind.info.config).unquote(&mut shared, "");
        let mut shared: Object = serde_json::from_value(shared)?;
        self.note_near_misses(shared.keys(), &kind);
        let own_id = id_in(&mut shared).context(place.clone())?;
        let fault = match (count, profiles) {
            (Some(_), Some(_)) => Some("give `count` or `profiles`, not both"),
            (Some(_), _) | (_, Some(_)) if own_id.is_some() => {
                Some("many agents cannot share one `id`; give the first as `agent_id`")
            }
            _ if agent_id.zip(own_id).is_some_and(|(one, other)| one != other) => {
                Some("`agent_id` and the id in `kwargs` differ")
            }
            _ => None,
        };
        fault.map_or(Ok(()), |fault| Err(place.fault(fault)))?;

        let first = agent_id.or(own_id).unwrap_or(self.next_id);
        if let Some(file) = profiles {
            return self.take_rows(&self.folder.join(file), first, &kind, &shared);
        }
        let profile: Arc<RawValue> = to_raw_value(&shared)?.into();
        (first..=AgentId::MAX).take(count.unwrap_or(1)).try_for_each(|id| {
            self.push(Entry {
                id,
                kind: kind.clone(),
                profile: profile.clone(),
                place: place.clone(),
            })
        })
    }

    fn take_rows(
        &mut self,
        path: &Path,
        first: AgentId,
        kind: &Arc<Component>,
        shared: &Object,
    ) -> Result<()> {
        let (text, file) = ((self.read_profiles)(path)?, Place::of(&path.display().to_string()));
        let mut sheet = Sheet::open(&file.source, &text, &kind.info.config, &OWN_KEYS)?;
        let names = sheet.columns().iter().map(|column| &column.name);
        self.note_near_misses(names, kind);
        let untyped = sheet.columns().iter().filter(|it| it.schema.is_none() && it.name != "name");
        let untyped: BTreeSet<_> = untyped.map(|column| column.name.clone()).collect();

        let (mut ids, before) = (first..=AgentId::MAX, self.entries.len());
        while let Some(row) = sheet.next() {
            let ((place, row), mut profile) = (row?, shared.clone());
            for (column, cell) in row {
                let value = match cell.as_str().map(str::trim) {
                    Some("") => continue,
                    Some(text) if untyped.contains(&column) => sheet.spelt(&column, text),
                    Some(text) => text.into(),
                    None => cell,
                };
                profile.insert(column, value);
            }
            let id = id_in(&mut profile).context(place.clone())?.or(ids.next()).unwrap_or(first);
            self.push(Entry {
                id,
                kind: kind.clone(),
                profile: to_raw_value(&profile)?.into(),
                place,
            })?;
        }
        ensure!(self.entries.len() > before, "{file} has no rows below its column names");
        Ok(())
    }

    fn push(&mut self, entry: Entry) -> Result<()> {
        let place = &entry.place;
        ensure!(
            self.entries.len() < MAX_AGENTS,
            "{place}: a society has at most {MAX_AGENTS} agents"
        );
        ensure!(entry.id <= MAX_ID, "{place}: an agent's id is at most {MAX_ID}");
        self.next_id = self.next_id.max(entry.id + 1);
        self.entries.push(entry);
        (self.beat)();
        Ok(())
    }

    /// A profile may hold anything, so a misspelt field would otherwise pass in silence.
    fn note_near_misses<'k>(
        &mut self,
        keys: impl Iterator<Item = &'k String> + Clone,
        kind: &Component,
    ) {
        let Some(fields) = kind.info.config["properties"].as_object() else { return };
        let unset = || fields.keys().filter(|field| !keys.clone().any(|key| key == *field));
        for key in keys.clone().filter(|key| !fields.contains_key(*key)) {
            if let Some(field) = suggest::nearest(key, unset().map(String::as_str)) {
                self.warnings.insert(format!(
                    "`{}` has no field `{key}`, so that is only kept in the profile; did you mean `{field}`?",
                    kind.info.id
                ));
            }
        }
    }

    /// Adds the agents, and returns the warnings.
    pub fn settle(mut self, society: &mut Society) -> Result<Vec<String>> {
        self.entries.sort_by_key(|entry| entry.id);
        for Entry { id, kind, profile, place } in self.entries {
            society.add(id, &kind, profile).context(place)?;
            (self.beat)();
        }
        Ok(self.warnings.into_iter().collect())
    }
}

/// Leaves the id in the profile as a whole number, though it be written `"7"` or `7.0`.
fn id_in(profile: &mut Object) -> Result<Option<AgentId>> {
    static WHOLE: LazyLock<Value> = LazyLock::new(|| json!({"type": "integer"}));
    let key = if profile.contains_key("agent_id") { "agent_id" } else { "id" };
    let Some(id) = profile.get_mut(key) else { return Ok(None) };
    Schema::new(&WHOLE).unquote(id, key);
    let whole = id.as_u64();
    whole.map(Some).with_context(|| format!("the id {id} is not a whole number of 0 or more"))
}
