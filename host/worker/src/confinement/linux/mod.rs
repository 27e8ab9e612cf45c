//! Landlock bounds the files and the processes that a worker can reach, and seccomp all else.

#![allow(unsafe_code)]

mod files;
mod syscalls;

use std::os::fd::RawFd;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};

use super::Confinement;

/// The kernel's version of Landlock; below 1 if it has none.
static LANDLOCK: LazyLock<i64> = LazyLock::new(|| {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag, the call reads no memory.
    unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            std::ptr::null::<u8>(),
            0_usize,
            ASK_VERSION,
        )
    }
});
/// From this version on, Landlock keeps signals in.
const SCOPES: i64 = 6;

pub fn can_confine() -> bool {
    // SAFETY: it only asks.
    *LANDLOCK >= 1 && unsafe { libc::prctl(libc::PR_GET_SECCOMP) } >= 0
}

/// Both bind this thread and all that it starts, so it must be the only one.
pub fn confine(confinement: &Confinement) -> Result<()> {
    if let Ok(threads) = std::fs::read_dir("/proc/self/task") {
        ensure!(threads.count() == 1, "another thread is running");
    }
    close_inherited();
    files::restrict(confinement).context("Landlock")?;
    syscalls::restrict(confinement.has_network, *LANDLOCK >= SCOPES).context("seccomp")
}

/// An open file or socket of the user's shell would be usable whatever is forbidden later. Ours are closed
/// on `exec`, and so can be told from those.
fn close_inherited() {
    const USUAL_LIMIT: RawFd = 1024;
    let open: Vec<RawFd> = match std::fs::read_dir("/proc/self/fd") {
        Ok(entries) => {
            entries.flatten().filter_map(|it| it.file_name().to_str()?.parse().ok()).collect()
        }
        Err(_) => (0..USUAL_LIMIT).collect(),
    };
    for descriptor in open.into_iter().filter(|descriptor| *descriptor > libc::STDERR_FILENO) {
        // SAFETY: nothing in this program owns a descriptor that it did not open.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::close(descriptor);
            }
        }
    }
}
