//! Tries a library in a child process, where a crash or a hang costs nothing.

use soundstage_formats::wait_or_kill;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::registry::{Cache, Contents, library};

const TIME_LIMIT: Duration = Duration::from_secs(5);

/// A command that calls [`run_probe`] with the two paths that are appended to it. It is a parameter,
/// because the program that embeds the host need not be `soundstage`.
#[derive(Clone)]
pub struct Prober {
    pub program: PathBuf,
    pub args: Vec<OsString>,
}

/// What a file holds, or why it was rejected.
pub(crate) type Finding = Result<Contents, String>;

/// The child's side. The report goes to a file, since the pack may print anything anywhere.
pub fn run_probe(library: &Path, report: &Path) -> Result<()> {
    // A parent that has been killed cannot end a pack that hangs.
    std::thread::spawn(|| {
        std::thread::sleep(TIME_LIMIT + Duration::from_secs(1));
        std::process::exit(1)
    });
    let finding: Finding = match library::open(library) {
        Ok(pack) => Ok(Contents {
            components: pack.components.iter().map(|component| component.info.clone()).collect(),
            pack: Some(pack.info),
        }),
        Err(error) => Err(format!("{error:#}")),
    };
    Ok(fs::write(report, serde_json::to_vec(&finding)?)?)
}

impl Prober {
    /// An `Err` may be the machine's doing, such as a slow first load, and is not to be remembered.
    pub(crate) fn probe(&self, library: &Path, cache: &Cache) -> Result<Finding> {
        let report = cache.scratch_file()?.into_temp_path();
        let mut child = Command::new(&self.program)
            .args(&self.args)
            .args([library, &report])
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .with_context(|| format!("cannot start {} to probe it", self.program.display()))?;
        const CURE: &str = "registering must only list components; mend the pack, or remove it";
        Ok(
            match (
                wait_or_kill(&mut child, TIME_LIMIT)?,
                serde_json::from_slice(&fs::read(&report)?),
            ) {
                (None, _) => {
                    bail!("it hangs while registering (timed out after {TIME_LIMIT:?}); {CURE}")
                }
                (Some(status), Ok(finding)) if status.success() => finding,
                (Some(status), _) => {
                    Err(format!("it crashed while registering ({status}); {CURE}"))
                }
            },
        )
    }
}
