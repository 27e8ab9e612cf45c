//! A step from Python, through the package as `pip` installs it.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::Bench;
use crate::measure::output;
use crate::rig::{ROOT, scratch};
use crate::sheet::Figure::Seconds;

pub fn step(bench: &mut Bench) -> Result<()> {
    if bench.mail.is_none() {
        return Ok(());
    }
    let venv = scratch("python")?;
    let python = || Command::new(venv.join("bin/python"));
    output(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    let package = bench.wheel.as_deref().unwrap_or(Path::new(ROOT));
    output(python().args(["-m", "pip", "install", "--quiet", "--force-reinstall"]).arg(package))?;

    let theirs = bench.theirs("calls")?.get("read").copied().map(Seconds);
    let script = Path::new(ROOT).join("tests/speed/python_step.py");
    let printed = output(python().arg(script).arg(&bench.rig.file))?;
    let ours = serde_json::from_str::<HashMap<String, f64>>(&printed)?["seconds_per_step"];
    bench.sheet.versus("Read one email in a step from Python", theirs, Seconds(ours), 10.0);
    Ok(())
}
