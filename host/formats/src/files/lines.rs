//! Files of JSON lines that only grow.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::Survives;

/// The file's bytes up to its last newline. A missing file is empty.
pub fn read_whole_lines(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {}", path.display()))?,
    };
    bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
    Ok(bytes)
}

/// Each line with its newline.
pub fn split(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

/// The writing end of a file. It holds no handle, so there can be any number of them.
#[derive(Debug)]
pub struct Appender {
    path: PathBuf,
    /// Where the last good line ends. Anything after it is cut before the next line is written.
    end: u64,
    survives: Survives,
}

impl Appender {
    pub fn new(path: PathBuf, end: u64, survives: Survives) -> Self {
        Self { path, end, survives }
    }

    pub fn end(&self) -> u64 {
        self.end
    }

    pub fn append(&mut self, value: &impl Serialize) -> Result<()> {
        self.append_surviving(value, self.survives)
    }

    pub fn append_surviving(&mut self, value: &impl Serialize, survives: Survives) -> Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        if let Err(error) = self.write(&line, survives) {
            // If this fails too, readers skip the fragment and the next append cuts it.
            let _ = self.open_at(self.end);
            return Err(error).with_context(|| self.cannot_write());
        }
        self.end += line.len() as u64;
        Ok(())
    }

    pub fn cut(&mut self, end: u64) -> Result<()> {
        self.open_at(end).with_context(|| self.cannot_write())?;
        self.end = end;
        Ok(())
    }

    fn write(&self, line: &[u8], survives: Survives) -> io::Result<()> {
        if let (0, Some(folder)) = (self.end, self.path.parent()) {
            fs::create_dir_all(folder)?;
        }
        let mut file = self.open_at(self.end)?;
        file.write_all(line)?;
        survives.secure(&file)
    }

    /// Opens the file for writing at `end`, without what came after it.
    fn open_at(&self, end: u64) -> io::Result<File> {
        let mut file =
            File::options().write(true).create(end == 0).truncate(false).open(&self.path)?;
        let length = file.seek(SeekFrom::End(0))?;
        if length < end {
            return Err(io::Error::other("another program has shortened it"));
        }
        if length > end {
            file.set_len(end)?;
            file.seek(SeekFrom::Start(end))?;
        }
        Ok(file)
    }

    fn cannot_write(&self) -> String {
        format!(
            "cannot write {} (mend the cause, then continue with --resume)",
            self.path.display()
        )
    }
}
