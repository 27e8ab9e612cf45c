//! `completions`
//!
//! Scenario ids are not completed: finding them runs the code of every new pack in `./plugins`, which a
//! key press should not do.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Exit;
use crate::args::Cli;
use crate::console::Console;

pub fn completions(mut console: Console, shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "soundstage", &mut script);
    String::from_utf8(script)?.lines().try_for_each(|line| console.line(line))?;
    Ok(Exit::Done)
}
