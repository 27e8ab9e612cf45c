//! How a society's time and memory grow with its agents.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use soundstage_runs::society::{News, Request, SocietyParent, TextFile};
use soundstage_runs::store::{Destination, kind};
use soundstage_worker::Services;
use std::cell::RefCell;

use crate::Bench;
use crate::measure::{alone, peak_bytes, resident_bytes, seconds};
use crate::rig::{Rig, scratch};
use crate::sheet::Figure::{Bytes, Seconds};
use crate::sheet::Target::AtMost;

/// Every size does the same work, so a million agents take four steps.
const AGENT_STEPS: usize = 4_000_000;
/// What more agents may cost each of them. It leaves room for caches and deeper trees.
const GROWTH: f64 = 1.5;

/// Agents that each make one call in a step.
struct Workload {
    job: &'static str,
    name: &'static str,
    agent: &'static str,
    environment: &'static str,
    settings: &'static str,
    call: (&'static str, &'static str),
    sizes: &'static [(usize, &'static str)],
}

/// The counter's state is of one size, whereas the pool keeps an account for each agent.
const WORKLOADS: [Workload; 2] = [
    Workload {
        job: "society-counter",
        name: "A counter",
        agent: "WalkerAgent",
        environment: "SimpleEnv",
        settings: "{}",
        call: ("increment", "{}"),
        sizes: &[
            (1_000, "1,000"),
            (10_000, "10,000"),
            (100_000, "100,000"),
            (1_000_000, "a million"),
        ],
    },
    Workload {
        job: "society-pool",
        name: "A pool",
        agent: "CommonerAgent",
        environment: "AdvancedEnv",
        settings: r#"{"total_resources": 1e9}"#,
        call: ("consume_resources", r#"{"amount":1.25}"#),
        sizes: &[(1_000, "1,000"), (1_000_000, "a million")],
    },
];

pub fn society(bench: &mut Bench) -> Result<()> {
    for Workload { job, name, sizes, .. } in WORKLOADS {
        let mut smaller = None;
        for &(agents, many) in sizes {
            let [step, memory, call]: [f64; 3] = alone(&bench.rig, job, agents)?;
            let work =
                format!("{name} and {many} agents: a bare call; an agent's step with replay");
            bench.sheet.compare(&work, Seconds(call), Seconds(step), AtMost(4.0));
            if let Some((few, its_step)) = smaller.replace((many, step)) {
                let work = format!("{name}: an agent's step among {few}; among {many}");
                bench.sheet.compare(&work, Seconds(its_step), Seconds(step), AtMost(GROWTH));
            }
            // Below that, the replay's buffers outweigh the agents.
            if agents >= 100_000 {
                let work = format!("{name}: 2 kB; peak memory for each of {many} agents");
                bench.sheet.compare(
                    &work,
                    Bytes(2000.0),
                    Bytes(memory / agents as f64),
                    AtMost(1.0),
                );
            }
        }
    }
    Ok(())
}

/// A whole run, with its founding, checkpoints and replay; and then the call that each agent makes in
/// each step, made directly and unlogged on the same world.
pub fn do_alone(rig: &Rig, job: &str, agents: usize) -> Result<Value> {
    let workload = WORKLOADS.iter().find(|it| it.job == job).context("there is no such job")?;
    let (settings, (tool, args)) =
        (serde_json::from_str::<Value>(workload.settings)?, workload.call);
    let (folder, steps) = (scratch("society")?, AGENT_STEPS / agents);
    let config = json!({
        "env_modules": [{"module_type": workload.environment, "kwargs": settings}],
        "agents": [{"agent_type": workload.agent, "count": agents}],
    });
    fs::write(folder.join("config.json"), config.to_string())?;
    fs::write(
        folder.join("steps.json"),
        json!({"steps": [{"type": "run", "num_steps": steps}]}).to_string(),
    )?;
    let out = tempfile::tempdir_in(&folder)?;
    let request = Request {
        config: Some(TextFile::read(&folder.join("config.json"))?),
        steps: Some(TextFile::read(&folder.join("steps.json"))?),
        ..Request::default()
    };

    let (before, mut world) = (resident_bytes()?, None);
    let run = seconds(1, || {
        // Both sides are in this process, whose memory is what is measured.
        let destination =
            Destination { kind: kind::SOCIETY, folder: Some(out.path().into()), resume: false };
        let (services, tell) = (Services::new(Default::default()), &mut |_: News| ());
        let parent = RefCell::new(SocietyParent::new(destination, &services, 1, tell)?);
        let job = parent.borrow().job(request.clone());
        let (society, output) =
            job.run_in(&rig.registry, &|message| parent.borrow_mut().reply(message))?;
        world = Some(society.world().clone());
        let summary = parent.into_inner().finish(output)?.summary;
        ensure!(summary.errors.count == 0, "agents failed: {:?}", summary.errors);
        Ok(())
    })?;
    let memory = peak_bytes()? - before;

    let (mut world, mut random) = (world.context("it ran")?, fastrand::Rng::with_seed(0));
    let tool = world.apps().target(workload.environment, tool)?;
    let call = seconds(300_000, || {
        let agent = Some(random.u64(1..=agents as u64));
        world.call_for(agent, tool, args)?.map_err(anyhow::Error::msg)
    })?;
    Ok(json!([run / AGENT_STEPS as f64, memory, call]))
}
