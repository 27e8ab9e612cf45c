//! A supervised worker's standard error is a pipe, so that what a pack prints can be made safe. The
//! worker's own messages and its progress bar go to its supervisor's terminal, if there is one.

use std::process::Command;
use std::sync::LazyLock;

use ::console::Term;

/// Holds the terminal's path.
#[cfg(unix)]
const TERMINAL: &str = "SOUNDSTAGE_TERMINAL";

/// Standard error, or the terminal that this process was lent.
pub fn stderr() -> Term {
    static STDERR: LazyLock<Term> = LazyLock::new(|| lent().unwrap_or_else(Term::stderr));
    STDERR.clone()
}

#[cfg(unix)]
pub fn lend(worker: &mut Command) {
    use std::os::unix::ffi::OsStrExt;
    if let Ok(path) = rustix::termios::ttyname(std::io::stderr(), Vec::new()) {
        worker.env(TERMINAL, std::ffi::OsStr::from_bytes(path.to_bytes()));
    }
}

#[cfg(unix)]
fn lent() -> Option<Term> {
    use rustix::fs::{Mode, OFlags, open};
    let path = std::env::var_os(TERMINAL).filter(|_| crate::supervisor::is_worker())?;
    let flags = OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = std::fs::File::from(open(path, flags, Mode::empty()).ok()?);
    Some(Term::read_write_pair(terminal.try_clone().ok()?, terminal))
}

#[cfg(not(unix))]
pub fn lend(_: &mut Command) {}

#[cfg(not(unix))]
fn lent() -> Option<Term> {
    None
}
