//! Reading what a trial wrote down.

use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use soundstage_api::wire::{Criterion, Entry, Fact, Object, Verdict};

use crate::procedure::TrialFolder;

/// A procedure that loops may write without end.
const MAX_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub tags: IndexMap<String, String>,
    pub metrics: Object,
    pub summary: String,
    pub verdicts: Vec<Criterion>,
    /// By tracker and metric.
    pub measurements: IndexMap<(String, String), Vec<Measurement>>,
    pub observations: Vec<Entry>,
    /// Each is a [`Fact::Dataset`].
    pub datasets: Vec<Fact>,
    /// Only the beginning was read.
    pub is_too_long: bool,
}

#[derive(Clone, Debug)]
pub struct Measurement {
    pub item: Option<String>,
    pub value: f64,
    pub seconds: f64,
}

impl Record {
    /// A line that was cut short is left out, and a trial with no record has an empty one.
    pub fn read(folder: &TrialFolder) -> Result<Self> {
        let (path, mut record) = (folder.record(), Self::default());
        let cannot_read = || format!("cannot read {}", path.display());
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(record),
            opened => opened.with_context(cannot_read)?,
        };
        record.is_too_long = file.metadata().with_context(cannot_read)?.len() > MAX_BYTES;
        for line in BufReader::new(file.take(MAX_BYTES)).split(b'\n') {
            if let Ok(entry) = serde_json::from_slice(&line.with_context(cannot_read)?) {
                record.add(entry);
            }
        }
        Ok(record)
    }

    fn add(&mut self, entry: Entry) {
        match entry.fact {
            Fact::Tag { key, value } => _ = self.tags.insert(key, value),
            Fact::Metric { key, value } => _ = self.metrics.insert(key, value),
            Fact::Summary { text } => self.summary = text,
            Fact::Verdict { verdict, note } => {
                let reasons = Some(note).filter(|note| !note.is_empty()).into_iter().collect();
                self.verdicts.push(Criterion { name: entry.component, verdict, reasons });
            }
            Fact::Measurement { tracker, metric, item, value } => {
                let series = self.measurements.entry((tracker, metric)).or_default();
                series.push(Measurement { item, value, seconds: entry.seconds });
            }
            Fact::Dataset { .. } if self.datasets.contains(&entry.fact) => {}
            Fact::Dataset { .. } => self.datasets.push(entry.fact),
            _ => self.observations.push(entry),
        }
    }

    /// Those of a procedure that has returned.
    pub(crate) fn into_criteria(self, id: &str) -> Vec<Criterion> {
        if self.is_too_long {
            let reason = format!("its record is over {} MiB; keep bulk in a file", MAX_BYTES >> 20);
            vec![Criterion::new(id, Verdict::Error, reason)]
        } else if self.verdicts.is_empty() {
            let reason = "it gave no verdict; call `pass_if`, `mark_pass` or `mark_fail`";
            vec![Criterion::new(id, Verdict::Undecided, reason)]
        } else {
            self.verdicts
        }
    }
}
