//! A step from Python, through the package as `pip` installs it.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::Bench;
use crate::measure::output;
use crate::rig::{ROOT, scratch};
use crate::sheet::Figure::Seconds;
use crate::sheet::Target::AtLeast;

/// An interpreter that has the package: the one in `SOUNDSTAGE_PYTHON`, or else one that is made once a run.
pub fn installed(bench: &mut Bench) -> Result<PathBuf> {
    if let Some(known) = bench.python.clone().or(env::var_os("SOUNDSTAGE_PYTHON").map(Into::into)) {
        return Ok(known);
    }
    let venv = scratch("python")?;
    let (python, package) =
        (venv.join("bin/python"), bench.wheel.as_deref().unwrap_or(Path::new(ROOT)));
    output(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
    output(
        Command::new(&python)
            .args(["-m", "pip", "install", "--quiet", "--force-reinstall"])
            .arg(package),
    )?;
    Ok(bench.python.insert(python).clone())
}

pub fn step(bench: &mut Bench) -> Result<()> {
    if bench.mail.is_none() {
        return Ok(());
    }
    let program = installed(bench)?;
    let python = || Command::new(&program);
    let theirs = bench.theirs("calls")?.get("read").copied().map(Seconds);
    let script = Path::new(ROOT).join("tests/speed/python_step.py");
    let printed = output(python().arg(script).arg(&bench.rig.file))?;
    let figures: HashMap<String, f64> = serde_json::from_str(&printed)?;
    let ours = |name: &str| Seconds(figures[name]);
    bench.sheet.versus("Read one email in a step from Python", theirs, ours("step"), 15.0);
    for kind in ["reads", "writes"] {
        let (work, batch) = (format!("`step_batch`; `step`: {kind}"), format!("{kind}_batch"));
        bench.sheet.compare(&work, ours(&batch), ours(kind), AtLeast(1.8));
    }
    Ok(())
}
