//! Runs ARE's side, in a Python environment that is made once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::mail::Mail;
use crate::measure::output;
use crate::rig::{ROOT, scratch};

const REQUIREMENT: &str = "meta-agents-research-environments==1.2.0";

pub struct Are {
    python: PathBuf,
}

impl Are {
    pub fn install() -> Result<Self> {
        if let Some(python) = env::var_os("SOUNDSTAGE_ARE_PYTHON") {
            return Ok(Self { python: python.into() });
        }
        let venv = Path::new(env!("CARGO_TARGET_TMPDIR")).join("are");
        let python = venv.join("bin/python");
        if !python.exists() {
            output(Command::new("python3").args(["-m", "venv"]).arg(&venv))?;
        }
        output(Command::new(&python).args(["-m", "pip", "install", "--quiet", REQUIREMENT]))?;
        Ok(Self { python })
    }

    /// One of its environment's programs, kept off the network.
    pub fn program(&self, name: &str) -> Result<Command> {
        let mut command = Command::new(self.python.with_file_name(name));
        command.env("LITELLM_LOCAL_MODEL_COST_MAP", "True").env("HF_HUB_OFFLINE", "1");
        command.env("DEMO_FS_PATH", scratch("no-files")?);
        Ok(command)
    }

    /// The figures of one function of `are_side.py`.
    pub fn measure(
        &self,
        job: &str,
        world: &Path,
        mail: Option<&Mail>,
    ) -> Result<HashMap<String, f64>> {
        let work = scratch("work")?.join("work.json");
        fs::write(&work, serde_json::to_vec(&mail)?)?;
        let script = Path::new(ROOT).join("tests/speed/are_side.py");
        let printed = output(self.program("python")?.arg(script).arg(job).args([world, &work]))?;
        Ok(serde_json::from_str(printed.lines().last().context("ARE printed nothing")?)?)
    }
}
