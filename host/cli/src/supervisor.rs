//! Commands that run pack code do so in a child process. If that crashes, overflows its stack or calls
//! `exit`, the user still gets a verdict and a true exit code.

use std::process::{Command as Process, ExitStatus};

use anyhow::{Context, Result, bail};
use soundstage_engine::Broke;
use soundstage_episode::Outcome;
use soundstage_formats::text::Relay;
use soundstage_worker::{crashed, hung};

use crate::args::{Cli, Command, Patience, Play};
use crate::console::{Console, terminal};
use crate::{Exit, invocation, outcome};

/// Starts a worker's first argument, which ends with its supervisor's process id. A variable would be
/// inherited by whatever a pack starts.
const WORKER_OF: &str = "--worker-of=";
/// Added to a worker's exit code, to tell it from any that a pack or the system gives.
const ENDED_WELL: u8 = 100;
/// The exit code of a worker that its watchdog ended.
pub const HUNG: u8 = 110;

/// Whether this process is a worker. If so, it will not outlive its supervisor.
pub fn become_worker() -> bool {
    #[cfg(target_os = "linux")]
    if let Some(supervisor) = supervisor() {
        let _ =
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
        // No signal comes for a supervisor that was killed before now.
        if supervisor != std::os::unix::process::parent_id() {
            std::process::exit(Exit::Broke as i32);
        }
    }
    is_worker()
}

pub fn is_worker() -> bool {
    supervisor().is_some()
}

fn supervisor() -> Option<u32> {
    invocation::arguments().first()?.to_str()?.strip_prefix(WORKER_OF)?.parse().ok()
}

/// This program, to be started as a worker.
pub fn worker() -> Result<Process> {
    let mark = format!("{WORKER_OF}{}", std::process::id());
    let (program, args) = invocation::this_program(vec![mark.into()])?;
    let mut worker = Process::new(program);
    worker.args(args);
    Ok(worker)
}

pub fn encode(exit: Exit) -> u8 {
    ENDED_WELL + exit as u8
}

pub fn decode(status: ExitStatus) -> Result<Exit, Broke> {
    let exits = [Exit::Done, Exit::NotPassed, Exit::BadInput, Exit::Broke];
    exits
        .into_iter()
        .find(|exit| status.code() == Some(encode(*exit).into()))
        .ok_or_else(|| Broke(crashed(&status.to_string())))
}

pub fn supervise(cli: &Cli, patience: &Patience) -> Result<Exit> {
    let mut worker = worker()?;
    terminal::lend(worker.args(invocation::arguments()));
    let (mut child, relay) = Relay::spawn(&mut worker).context("cannot start a worker process")?;
    let status = child.wait()?;
    drop(relay);
    let Broke(cause) = match decode(status) {
        Ok(exit) => return Ok(exit),
        Err(_) if status.code() == Some(HUNG.into()) => Broke(hung(patience.limit())),
        Err(broke) => broke,
    };
    match &cli.command {
        Command::Play(Play { scenario, playing, .. }) => {
            let mut console = Console::open(&cli.global)?;
            console.json = true;
            let seed = playing.building.seed.unwrap_or(0);
            outcome::print(&mut console, &Outcome::broken(scenario, seed, cause))
        }
        Command::Society(_) => bail!(Broke(format!("{cause}; then continue with --resume"))),
        _ => bail!(Broke(cause)),
    }
}
