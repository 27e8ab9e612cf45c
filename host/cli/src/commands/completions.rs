//! `completions`
//!
//! Scenario ids are not completed: finding them runs the code of every new pack in `./plugins`, which a
//! key press should not do.

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use crate::Exit;
use crate::args::Cli;
use crate::console::Console;

pub fn completions(mut console: Console, shell: Shell) -> Result<Exit> {
    // The generators would offer the hidden commands too.
    let whole = Cli::command();
    let mut public = Command::new("soundstage")
        .version(env!("CARGO_PKG_VERSION"))
        .args(whole.get_arguments())
        .subcommands(whole.get_subcommands().filter(|command| !command.is_hide_set()));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public, "soundstage", &mut script);
    String::from_utf8(script)?.lines().try_for_each(|line| console.line(line))?;
    Ok(Exit::Done)
}
