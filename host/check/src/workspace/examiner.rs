//! Has one module examined in a process of its own.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::module::{Depth, Examination};
use crate::workspace::child;

pub struct Examiner {
    /// Makes a command that prints each piece of [`News`](crate::module::News) as a line of
    /// JSON, given `[--library PATH]... [--with ENV]... [--shape-only] -- ID`.
    pub command: Box<dyn Fn() -> Result<Command> + Send + Sync>,
    pub time_limit: Duration,
    /// The flag that set the limit.
    pub flag: &'static str,
}

impl Examiner {
    /// Also returns what the pack printed. An `Err` is a failure of ours, and says nothing about it.
    pub fn examine(
        &self,
        libraries: &[PathBuf],
        id: &str,
        companions: &[String],
        depth: Depth,
    ) -> Result<(Examination, String)> {
        let mut command = (self.command)()?;
        command.args(libraries.iter().flat_map(|path| ["--library".as_ref(), path.as_os_str()]));
        command.args(companions.iter().map(|class| format!("--with={class}")));
        command.args((depth == Depth::Shape).then_some("--shape-only")).args(["--", id]);
        let ran = child::run(&mut command, self.time_limit).context("cannot start a worker")?;

        let mut examination = Examination::default();
        let lines = ran.stdout.split(|byte| *byte == b'\n');
        lines
            .filter_map(|line| serde_json::from_slice(line).ok())
            .for_each(|news| examination.hear(news));
        match ran.status {
            _ if examination.has_ended => {}
            Some(status) => examination.cut_short(
                format!("it crashed its process ({status})"),
                "look in the module's code for endless recursion, `abort` or `exit`",
            ),
            None => examination.cut_short(
                format!("it did not end within {} seconds", self.time_limit.as_secs_f64()),
                &format!(
                    "look in the module's code for an endless loop or a wait, or raise {}",
                    self.flag
                ),
            ),
        }
        Ok((examination, ran.stderr))
    }
}
