//! How a society's time and memory grow with its agents.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use soundstage_society_run::{InitConfig, Request, Runner, Steps};

use crate::Bench;
use crate::measure::{alone, peak_bytes, resident_bytes, seconds};
use crate::rig::{Rig, scratch};
use crate::sheet::Figure::{Bytes, Seconds};
use crate::sheet::Target::AtMost;

const SIZES: [(usize, &str); 4] =
    [(1_000, "1,000"), (10_000, "10,000"), (100_000, "100,000"), (1_000_000, "a million")];
/// Every size does the same work, so a million agents take ten steps.
const AGENT_STEPS: usize = 10_000_000;

pub fn society(bench: &mut Bench) -> Result<()> {
    let mut smaller: Option<(&str, f64, f64)> = None;
    for (agents, name) in SIZES {
        let [step, memory, call]: [f64; 3] = alone(&bench.rig, "society", agents)?;
        let (sheet, each) = (&mut bench.sheet, |total: f64| total / agents as f64);
        let work = format!("Among {name} agents: a bare call; an agent's step with replay");
        sheet.compare(&work, Seconds(call), Seconds(each(step)), AtMost(5.0));
        if let Some((fewer, its_step, its_memory)) = smaller.replace((name, step, memory)) {
            let work = format!("{fewer} agents; {name}");
            sheet.compare(
                &format!("{work}: a step"),
                Seconds(its_step),
                Seconds(step),
                AtMost(15.0),
            );
            sheet.compare(
                &format!("{work}: peak memory"),
                Bytes(its_memory),
                Bytes(memory),
                AtMost(15.0),
            );
        }
        if agents >= 100_000 {
            let work = format!("2 kB; the memory for each of {name} agents");
            sheet.compare(&work, Bytes(2000.0), Bytes(each(memory)), AtMost(1.0));
        }
    }
    Ok(())
}

/// A whole run, with its founding, checkpoints and replay; and then the call that each agent makes in
/// each step, made directly and unlogged on the same world.
pub fn do_alone(rig: &Rig, agents: usize) -> Result<Value> {
    let (folder, steps) = (scratch("society")?, AGENT_STEPS / agents);
    let config = json!({
        "env_modules": [{"module_type": "AdvancedEnv", "kwargs": {"total_resources": 1e9}}],
        "agents": [{"agent_type": "CommonerAgent", "count": agents}],
    });
    fs::write(folder.join("config.json"), config.to_string())?;
    fs::write(
        folder.join("steps.json"),
        json!({"steps": [{"type": "run", "num_steps": steps}]}).to_string(),
    )?;
    let out = tempfile::tempdir_in(&folder)?;
    let request = Request {
        config: Some(InitConfig::read(&folder.join("config.json"))?),
        steps: Some(Steps::read(&folder.join("steps.json"))?),
        out: Some(out.path().into()),
        ..Request::default()
    };

    let (before, mut world) = (resident_bytes()?, None);
    let run = seconds(1, || {
        let mut runner = Runner::open(&rig.registry, &request)?;
        while runner.advance()? {}
        world = Some(runner.society().world().clone());
        let summary = runner.finish()?.summary;
        ensure!(summary.errors.count == 0, "agents failed: {:?}", summary.errors);
        Ok(())
    })?;
    let memory = peak_bytes()? - before;

    let (mut world, mut random) = (world.context("it ran")?, fastrand::Rng::with_seed(0));
    let tool = world.cast().target("AdvancedEnv", "consume_resources")?;
    let call = seconds(1_000_000, || {
        let agent = Some(random.u64(1..=agents as u64));
        world.call_for(agent, tool, r#"{"amount":1.25}"#)?.map_err(anyhow::Error::msg)
    })?;
    Ok(json!([run / steps as f64, memory, call]))
}
