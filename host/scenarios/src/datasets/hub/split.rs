//! The scenarios in one split of a data set on the hub.

use std::collections::BTreeSet;
use std::fs::File;
use std::ops::ControlFlow;

use anyhow::{Context, Result, bail, ensure};

use super::listing::HubFile;
use super::{Address, Hub};
use crate::datasets::table::Table;
use crate::datasets::{Record, capability};

const FORM: &str = "scenarios on the hub are written \
    hf://datasets/OWNER/NAME[@REVISION]/CONFIG/SPLIT[/SCENARIO_ID], \
    as in hf://datasets/meta-agents-research-environments/gaia2/mini/validation";

impl Hub {
    pub fn read(
        &self,
        source: &str,
        each: &mut dyn FnMut(Record) -> ControlFlow<()>,
    ) -> Result<()> {
        let address = Address::parse(source).context(FORM)?;
        let (config, split, id) = match address.parts.as_slice() {
            [config, split] => (config, split, None),
            [config, split, id] => (config, split, Some(id)),
            _ => bail!(FORM),
        };
        let source = source.trim_end_matches('/');
        // A translation's config is such as `spa_Latn_search`.
        let capability = capability(config).or_else(|| capability(config.rsplit_once('_')?.1));
        let record = |row: usize, bytes| Record {
            source: format!("{source}#{}", row + 1),
            capability: capability.map(str::to_owned),
            bytes,
        };
        let files = self.list(&address, &[])?;
        let mut first_row = 0;
        for shard in shards(&files, config, split)? {
            let path = self.download(&address, shard)?;
            // Without a shard the number of scenarios is unknown, so no row can stand in for it.
            let place = || format!("{} (cached as {})", shard.path, path.display());
            let table = Table::open(File::open(&path).with_context(place)?).with_context(place)?;
            let rows = table.rows();
            let picked = match id {
                None => 0..rows,
                Some(id) => table.find(id).with_context(place)?.map_or(0..0, |row| row..row + 1),
            };
            let scenarios = table.scenarios().with_context(place)?.enumerate();
            for (row, bytes) in scenarios.take(picked.end).skip(picked.start) {
                if each(record(first_row + row, bytes)).is_break() || id.is_some() {
                    return Ok(());
                }
            }
            first_row += rows;
        }
        if let Some(id) = id {
            bail!("none of the {first_row} scenarios in {config}/{split} has the id {id:?}");
        }
        ensure!(first_row > 0, "it holds no scenarios");
        Ok(())
    }
}

fn shards<'a>(files: &'a [HubFile], config: &str, split: &str) -> Result<Vec<&'a HubFile>> {
    let is_wanted = |file: &&HubFile| {
        // A split of the config `default` may have a dash in its name, too.
        config_and_split(&file.path).is_some_and(|(its_config, its_split)| {
            (its_config, its_split) == (config, split)
                || config == "default" && split.rsplit_once('-') == Some((its_config, its_split))
        })
    };
    let shards: Vec<_> = files.iter().filter(is_wanted).collect();
    if shards.is_empty() {
        let splits = files.iter().filter_map(|file| config_and_split(&file.path));
        let splits: BTreeSet<_> =
            splits.map(|(config, split)| format!("{config}/{split}")).collect();
        ensure!(!splits.is_empty(), "the data set has no Parquet files under CONFIG/SPLIT");
        bail!("the data set has no {config}/{split}, only: {}", Vec::from_iter(splits).join(", "));
    }
    Ok(shards)
}

/// The layouts that the hub's own tools write.
fn config_and_split(path: &str) -> Option<(&str, &str)> {
    let parts: Vec<&str> = path.strip_suffix(".parquet")?.split('/').collect();
    let (config, split) = match parts[..] {
        ["data", config, name] => (config, without_shard_number(name)),
        ["data", name] | [name] => {
            let name = without_shard_number(name);
            name.rsplit_once('-').unwrap_or(("default", name))
        }
        [config, name] => (config, without_shard_number(name)),
        [config, split, _] => (config, split),
        _ => return None,
    };
    Some((config, split))
}

/// `validation` from `validation-00000-of-00001`.
fn without_shard_number(name: &str) -> &str {
    let mut dashes = name.match_indices('-').map(|(at, _)| at);
    let is_number = |at: &usize| name[at + 1..].starts_with(|c: char| c.is_ascii_digit());
    let counted = name.rfind("-of-").and_then(|end| name[..end].rfind('-')).filter(is_number);
    let number = counted.or_else(|| dashes.find(is_number));
    &name[..number.unwrap_or(name.len())]
}
