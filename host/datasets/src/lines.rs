//! JSON Lines: a scenario on each line, bare or in the `data` of an object.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result, bail};
use flate2::bufread::MultiGzDecoder;
use serde_json::value::RawValue;
use soundstage_are::MAX_BYTES;

use crate::check_size;

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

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
            Box::new(BufReader::new(MultiGzDecoder::new(plain)))
        } else {
            Box::new(plain)
        };
        Ok(Lines { reader, number: 0, is_broken: false })
    }

    /// Keeps only enough of an overlong line to tell that it is one.
    fn next_line(&mut self) -> io::Result<Vec<u8>> {
        let mut line = Vec::new();
        self.reader.by_ref().take(MAX_BYTES + 1).read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            self.reader.skip_until(b'\n')?;
        }
        Ok(line)
    }
}

impl Iterator for Lines {
    type Item = (u64, Result<Vec<u8>>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.is_broken {
            self.number += 1;
            let line = self.next_line();
            self.is_broken = line.is_err();
            let scenario = match line {
                Ok(line) if line.is_empty() => break,
                Ok(line) => scenario(&line),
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
    check_size(line.len())?;
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let members: HashMap<String, &RawValue> = serde_json::from_slice(line)
        .context("it is not a JSON object; each line must hold one whole scenario")?;
    Ok(Some(match members.get("data").map(|data| data.get()) {
        None => line.to_vec(),
        Some(object) if object.starts_with('{') => object.into(),
        Some(string) if string.starts_with('"') => {
            serde_json::from_str::<String>(string).context("its `data` is not valid text")?.into()
        }
        Some(_) => bail!("its `data` must be a scenario, as an object or as a string of JSON"),
    }))
}
