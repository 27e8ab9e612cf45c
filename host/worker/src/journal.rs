//! The inputs of one unfinished episode.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;
use soundstage_formats::files::Survives;
use soundstage_formats::files::lines::{self, Appender};

/// What an episode has taken from outside so far, so that a resumed run need not ask for it again.
///
/// The file is made by the first append, and is not kept open.
#[derive(Debug)]
pub struct Journal {
    file: Appender,
    entries: Vec<Value>,
    /// Where each entry begins in the file.
    starts: Vec<u64>,
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Self> {
        let (mut entries, mut starts, mut end) = (Vec::new(), Vec::new(), 0);
        for line in lines::split(&lines::read_whole_lines(&path)?) {
            // Each input follows from those before it, so nothing after a damaged one is of use.
            let Ok(entry) = serde_json::from_slice(line) else { break };
            entries.push(entry);
            starts.push(end);
            end += line.len() as u64;
        }
        // A sync for every step would slow a run more than a power cut's few lost steps do.
        Ok(Self { file: Appender::new(path, end, Survives::Kill), entries, starts })
    }

    /// Those of earlier runs, then those of this one.
    pub fn entries(&self) -> &[Value] {
        &self.entries
    }

    pub fn append(&mut self, entry: Value) -> Result<()> {
        let start = self.file.end();
        self.file.append(&entry)?;
        self.entries.push(entry);
        self.starts.push(start);
        Ok(())
    }

    /// Keeps the first `len` entries.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        if let Some(&start) = self.starts.get(len) {
            self.file.cut(start)?;
            self.entries.truncate(len);
            self.starts.truncate(len);
        }
        Ok(())
    }
}
