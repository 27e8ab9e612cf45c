//! The `soundstage` command.

mod args;
mod batch;
mod casting;
mod commands;
mod console;
mod gather;
mod invocation;
mod outcome;
mod progress;
mod session;
mod supervisor;
mod watchdog;
mod workers;

use std::error::Error;
use std::io;
use std::process::ExitCode;

use args::Cli;
use clap::Parser;
use console::Console;
pub use invocation::Embedding;
use soundstage_api::Pack;
use soundstage_engine::Broke;
use soundstage_episode::judge::Verdict;

/// The exit codes of every command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done = 0,
    NotPassed = 1,
    BadInput = 2,
    Broke = 3,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Done,
            Verdict::Undecided | Verdict::Fail => Self::NotPassed,
            Verdict::Error => Self::Broke,
        }
    }
}

impl From<&anyhow::Error> for Exit {
    fn from(error: &anyhow::Error) -> Self {
        let broke = error.downcast_ref::<Broke>().is_some() || error.chain().any(is_full_disk);
        if broke { Self::Broke } else { Self::BadInput }
    }
}

fn is_full_disk(cause: &(dyn Error + 'static)) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    // It does not give the error that it wraps as its source.
    let of_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
    let kind = cause.downcast_ref().map(io::Error::kind).or_else(of_json);
    matches!(kind, Some(StorageFull | QuotaExceeded | FileTooLarge))
}

/// Runs the command line, with these packs built in.
pub fn main(built_in: &'static [Pack]) -> ExitCode {
    run(built_in).into()
}

/// [`main`] inside another program, which should then exit with the code that is returned.
pub fn embedded_main(built_in: &'static [Pack], embedding: Embedding) -> u8 {
    invocation::embed(embedding);
    run(built_in)
}

fn run(built_in: &'static [Pack]) -> u8 {
    let is_worker = supervisor::become_worker();
    let words = invocation::arguments().into_iter().skip(is_worker.into());
    let words = std::iter::once("soundstage".into()).chain(words);
    let cli = Cli::parse_from(args::are::translate(words));
    let result = match cli.command.own_patience() {
        Some(patience) if !is_worker => supervisor::supervise(&cli, patience),
        _ => Console::open(&cli.global)
            .and_then(|console| commands::dispatch(cli, console, built_in)),
    };
    let exit = result.unwrap_or_else(|error| {
        console::complain("error", &format!("{error:#}"));
        Exit::from(&error)
    });
    if is_worker { supervisor::encode(exit) } else { exit as u8 }
}
