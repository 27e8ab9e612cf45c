//! How this process was started, and how to start another like it.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result};

/// The command line of a program that is not the `soundstage` binary, such as Python.
pub struct Embedding {
    /// With `leading`, a command that leads to [`crate::embedded_main`]. It starts workers and probes.
    pub program: PathBuf,
    pub leading: Vec<OsString>,
    /// What the user wrote after `soundstage`.
    pub args: Vec<OsString>,
}

static EMBEDDING: OnceLock<Embedding> = OnceLock::new();

/// A process has one command line, so the first stands.
pub fn embed(embedding: Embedding) {
    let _ = EMBEDDING.set(embedding);
}

/// The arguments of this command, without its name.
pub fn arguments() -> Vec<OsString> {
    EMBEDDING.get().map_or_else(|| env::args_os().skip(1).collect(), |host| host.args.clone())
}

/// The program to start, and all of its arguments, to run `soundstage ARGS`.
pub fn this_program(args: Vec<OsString>) -> Result<(PathBuf, Vec<OsString>)> {
    Ok(match EMBEDDING.get() {
        Some(host) => (host.program.clone(), [host.leading.clone(), args].concat()),
        None => (own_file()?, args),
    })
}

/// Linux still has the running build after its file has been replaced.
fn own_file() -> Result<PathBuf> {
    let file = env::current_exe().context("cannot find this program's own file")?;
    Ok(if cfg!(target_os = "linux") && !file.exists() { "/proc/self/exe".into() } else { file })
}
