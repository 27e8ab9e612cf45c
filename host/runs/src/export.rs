//! `--export`: where a trace goes. It takes the place of nothing but an earlier export.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use soundstage_formats::files::{gzip, unique_name, write_atomically};
use soundstage_scenarios::ScenarioSource;

use crate::store::write_beside;

pub struct Export(PathBuf);

impl Export {
    /// Refuses now, before anything is played or paid for.
    pub fn check(path: Option<&Path>, played: &ScenarioSource) -> Result<Option<Self>> {
        let Some(path) = path else { return Ok(None) };
        let is_played =
            |file: &Path| file.canonicalize().is_ok_and(|it| path.canonicalize().ok() == Some(it));
        ensure!(
            !played.file().is_some_and(|file| is_played(file.path())),
            "--export {}: that is the scenario being played; name another file",
            path.display()
        );
        ensure!(
            existing_file(path) != ExistingFile::Other,
            "--export {}: the file is there, and is not a trace as soundstage exported it; \
             name another, or move it away",
            path.display()
        );
        Ok(Some(Self(path.into())))
    }

    /// Returns a warning if something was in its place.
    pub fn write(&self, scenario: &str, trace: &str) -> Result<Option<String>> {
        let (path, text) = (&self.0, format!("{trace}\n"));
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return write_beside(path, &unique_name(scenario), ".json", text.as_bytes())
                .map(|_| None);
        }
        let is_packed = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
        let bytes = if is_packed { gzip(text.as_bytes()) } else { text.as_bytes().into() };
        match existing_file(path) {
            ExistingFile::Nothing => write_atomically(path, &bytes).map(|()| None),
            ExistingFile::Export { is_oracles } => {
                let old = fs::read(path)?;
                if old == *bytes {
                    return Ok(None);
                }
                let mut warning = format!("this replaces the earlier trace in {}", path.display());
                // Only the oracle's run is sure to come again for nothing.
                if !is_oracles {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let copy = write_beside(&path.with_file_name(""), &name, ".bak", &old)?;
                    warning += &format!(", which is kept as {}", copy.display());
                }
                write_atomically(path, &bytes).map(|()| Some(warning))
            }
            // It has come there during the episode, whose trace must not be lost either.
            ExistingFile::Other => {
                let ending = if is_packed { ".json.gz" } else { ".json" };
                let other =
                    write_beside(&path.with_file_name(""), &unique_name(scenario), ending, &bytes)?;
                Ok(Some(format!(
                    "{} is taken, so the trace is in {}",
                    path.display(),
                    other.display()
                )))
            }
        }
    }
}

/// Where a server keeps the trace of each of its episodes.
pub struct ExportFolder(PathBuf);

impl ExportFolder {
    pub fn create(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)
            .with_context(|| format!("--export {}: cannot make the folder", folder.display()))?;
        Ok(Self(folder.into()))
    }

    pub fn write(&self, scenario: &str, episode: &str, trace: &str) -> Result<()> {
        let stem = format!("{}_{episode}", unique_name(scenario));
        write_beside(&self.0, &stem, ".json.gz", &gzip(format!("{trace}\n").as_bytes())).map(drop)
    }
}

#[derive(PartialEq)]
enum ExistingFile {
    /// Or an empty file, a folder or a device.
    Nothing,
    Export {
        is_oracles: bool,
    },
    Other,
}

/// A trace that has been edited or reformatted is the user's own, and is not written the same again.
fn existing_file(path: &Path) -> ExistingFile {
    if !fs::metadata(path).is_ok_and(|about| about.is_file() && about.len() > 0) {
        return ExistingFile::Nothing;
    }
    let export = || {
        let bytes = fs::read(path).ok()?;
        let document = soundstage_scenarios::are::decode(&bytes).ok()?;
        let run = document.soundstage.as_ref().filter(|ours| ours.world.is_none())?.run.as_ref()?;
        let again = serde_json::to_string(&document).ok()? + "\n";
        let is_unedited = bytes == again.as_bytes() || bytes == *gzip(again.as_bytes());
        is_unedited.then_some(ExistingFile::Export { is_oracles: run["oracle"] == true })
    };
    export().unwrap_or(ExistingFile::Other)
}
