//! Standard output and standard error. Text from packs, files and agents never reaches a terminal raw.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use clap::builder::styling::Style;
use serde::Serialize;
use soundstage_engine::Broke;
use soundstage_formats::text::{printable, printable_json, printable_line};

use crate::args::{Global, LogLevel};

pub struct Console {
    out: Box<dyn Write + Send>,
    pub json: bool,
    colour: bool,
    level: LogLevel,
    closed: bool,
}

/// Writes to standard error, which may be closed too.
pub fn complain(label: &str, message: &str) {
    let line = format!("{label}: {}\n", printable(message).replace('\n', "\n  "));
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Takes standard output for ourselves, and points whatever a pack prints at standard error.
#[cfg(unix)]
pub fn private_stdout() -> Result<Box<dyn Write + Send>> {
    use std::os::fd::AsFd;
    let ours = std::fs::File::from(io::stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdout(io::stderr())?;
    Ok(Box::new(ours))
}

/// A console is left to the standard library, as only that writes Unicode to it.
#[cfg(windows)]
pub fn private_stdout() -> Result<Box<dyn Write + Send>> {
    use filedescriptor::{FileDescriptor, StdioDescriptor};
    if io::stdout().is_terminal() {
        return Ok(Box::new(anstream::stdout()));
    }
    Ok(Box::new(FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stdout)?))
}

impl Console {
    pub fn open(global: &Global) -> Result<Self> {
        let colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let (json, level) = (global.json, global.log_level);
        Ok(Self { out: private_stdout()?, json, colour, level, closed: false })
    }

    /// Whether the reader of standard output has gone. That is no error: the command goes on unheard,
    /// so that its files are written and its exit code is true.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    fn write(&mut self, mut line: String) -> Result<()> {
        line.push('\n');
        match self.out.write_all(line.as_bytes()).and_then(|()| self.out.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            written => written.context(Broke("cannot write the output".into()))?,
        }
        Ok(())
    }

    /// One JSON value on one line.
    pub fn value(&mut self, value: &impl Serialize) -> Result<()> {
        self.write(printable_json(serde_json::to_string(value)?))
    }

    pub fn line(&mut self, text: impl AsRef<str>) -> Result<()> {
        self.styled(Style::new(), "", text)
    }

    /// One line that begins in a style. A line break in the text cannot start another.
    pub fn styled(&mut self, style: Style, head: &str, rest: impl AsRef<str>) -> Result<()> {
        let style = if self.colour { style } else { Style::new() };
        let [head, rest] = [head, rest.as_ref()].map(printable_line);
        self.write(format!("{style}{head}{style:#}{rest}").trim_end().into())
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        self.line("")?;
        self.styled(Style::new().bold(), text, "")
    }

    /// Rows with their columns aligned.
    pub fn table<const N: usize>(&mut self, indent: &str, rows: &[[String; N]]) -> Result<()> {
        const MAX_PADDING: usize = 48;
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: [usize; N] = std::array::from_fn(|column| width(column).min(MAX_PADDING));
        rows.iter().try_for_each(|row| {
            let cells: Vec<_> =
                row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
            self.line(format!("{indent}{}", cells.join("  ")))
        })
    }

    /// A [`table`](Self::table) under its columns' titles.
    pub fn listing<const N: usize>(
        &mut self,
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Result<()> {
        self.table("", &[titles.map(String::from)].into_iter().chain(rows).collect::<Vec<_>>())
    }

    pub fn into_output(self) -> Box<dyn Write + Send> {
        self.out
    }

    pub fn level(&self) -> LogLevel {
        self.level
    }

    pub fn log(&self, level: LogLevel, message: &str) {
        let label = match level {
            LogLevel::Error => "error",
            LogLevel::Warn => "warning",
            LogLevel::Info => "info",
            LogLevel::Debug => "debug",
        };
        if level <= self.level {
            complain(label, message);
        }
    }

    pub fn warn(&self, message: &str) {
        self.log(LogLevel::Warn, message);
    }
}
