//! The `soundstage` command.

mod args;
mod batch;
mod commands;
mod console;
mod invocation;
mod outcome;
mod progress;
mod session;
mod workers;

use std::process::ExitCode;

use args::Cli;
use clap::Parser;
use console::Console;
pub use invocation::Embedding;
use soundstage_api::Pack;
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
        if soundstage_worker::is_breakage(error) { Self::Broke } else { Self::BadInput }
    }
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
    // Not through clap, which takes longer to set up than a worker's small job does.
    let result = if invocation::arguments() == ["worker"] {
        workers::serve(built_in).map(|()| Exit::Done)
    } else {
        let words = std::iter::once("soundstage".into()).chain(invocation::arguments());
        let cli = Cli::parse_from(args::are::translate(words));
        Console::open(&cli.global).and_then(|console| commands::dispatch(cli, console, built_in))
    };
    let exit = result.unwrap_or_else(|error| {
        console::complain("error", &format!("{error:#}"));
        Exit::from(&error)
    });
    exit as u8
}
