//! JSON Lines: a scenario on each line, bare or in the `data` or `scenario` of an object.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, anyhow, bail};
use flate2::bufread::MultiGzDecoder;
use serde_json::value::RawValue;
use soundstage_formats::text::{as_utf8, read_line};

use crate::are::MAX_BYTES;
use crate::datasets::SCENARIO_COLUMNS;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
/// A few megabytes of gzip can hold billions.
const MAX_LINES: u64 = 1_000_000;

/// Yields each scenario with the number of its line.
pub struct Lines {
    reader: Box<dyn BufRead>,
    number: u64,
    is_broken: bool,
}

impl Lines {
    pub fn open(file: File) -> Result<Lines> {
        let mut plain = BufReader::new(file);
        let is_gzip = plain.fill_buf().context("cannot read it")?.starts_with(GZIP_MAGIC);
        let reader: Box<dyn BufRead> = if is_gzip {
            Box::new(as_utf8(MultiGzDecoder::new(plain)))
        } else {
            Box::new(as_utf8(plain))
        };
        Ok(Lines { reader, number: 0, is_broken: false })
    }
}

impl Iterator for Lines {
    type Item = (u64, Result<Vec<u8>>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.is_broken {
            self.number += 1;
            let line = read_line(&mut self.reader, MAX_BYTES);
            self.is_broken = line.is_err() || self.number > MAX_LINES;
            let scenario = match line {
                Ok(None) => break,
                _ if self.number > MAX_LINES => {
                    Err(anyhow!("the file has more than the limit of {MAX_LINES} lines; split it"))
                }
                Ok(Some(line)) => line.and_then(|line| scenario(&line)),
                Err(error) => {
                    Err(error).context("cannot read on from here; copy or download the file again")
                }
            };
            if let Some(scenario) = scenario.transpose() {
                return Some((self.number, scenario));
            }
        }
        None
    }
}

/// `None` for a blank line.
fn scenario(line: &[u8]) -> Result<Option<Vec<u8>>> {
    // Files that were joined may each have begun with a byte order mark.
    let line = str::from_utf8(line).context("it is not UTF-8; save the file as UTF-8")?;
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.is_empty() {
        return Ok(None);
    }
    let members: HashMap<String, &RawValue> = serde_json::from_str(line)
        .context("it is not a JSON object; each line must hold one whole scenario")?;
    let wrapped = SCENARIO_COLUMNS.iter().find_map(|name| Some((name, members.get(*name)?.get())));
    Ok(Some(match wrapped {
        None => line.into(),
        Some((_, object)) if object.starts_with('{') => object.into(),
        Some((name, string)) if string.starts_with('"') => serde_json::from_str::<String>(string)
            .with_context(|| format!("its `{name}` is not valid text"))?
            .into(),
        Some((name, _)) => {
            bail!("its `{name}` must be a scenario, as an object or as a string of JSON")
        }
    }))
}
