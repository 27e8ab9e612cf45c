//! `--min-pass`, `--baseline` and `--junit`, for `report` and `bench` alike.

use anyhow::{Context, Result};
use soundstage_formats::files::{remove, write_atomically};
use soundstage_runs::report::{Gates, Report, is_junit};
use soundstage_runs::store::Run;

use super::ensure_replaceable;
use crate::args::Gating;
use crate::{Exit, console};

impl Gating {
    pub fn is_given(&self) -> bool {
        self.min_pass.is_some() || self.baseline.is_some() || self.junit.is_some()
    }

    /// All that can be refused before anything is played.
    pub fn gates(&self, is_dry_run: bool) -> Result<Gates> {
        self.junit.iter().try_for_each(|file| ensure_replaceable("--junit", file, is_junit))?;
        // Were this command refused, CI would show the last one's result.
        let mut earlier = self.junit.iter().filter(|file| !is_dry_run && file.is_file());
        earlier.try_for_each(|file| remove(file))?;
        let baseline = self.baseline.as_ref().map(Run::open).transpose().context("--baseline")?;
        let gates = Gates { min_pass: self.min_pass, baseline };
        gates.check().map(|()| gates)
    }

    /// The gates' exit code, if there are any. `is_printed` says whether the report has shown them.
    pub fn conclude(&self, report: &Report, is_printed: bool) -> Result<Option<Exit>> {
        if let Some(file) = &self.junit {
            write_atomically(file, report.junit().as_bytes())?;
        }
        let failed = report.gates.iter().filter(|gate| !gate.passed);
        failed.filter(|_| !is_printed).for_each(|gate| console::complain("gate", &gate.line()));
        let exits =
            report.gates.iter().map(|it| if it.passed { Exit::Done } else { Exit::NotPassed });
        Ok(exits.max())
    }
}
