//! Judged episodes of tau2-bench, here and in its own code.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;
use soundstage_engine::NoFiles;
use soundstage_episode::{Build, Scenario};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::suite::{Suite, SuitePath};

use crate::Bench;
use crate::measure::{output, peak_bytes, seconds_each};
use crate::peer::Peer;
use crate::rig::{play, played_out, scratch, soundstage};
use crate::sheet::Figure::{Bytes, Seconds};
use crate::sheet::Target::AtMost;

/// Both sides play one task in so many, since tau2 takes a second for each.
const SAMPLE: usize = 5;
const LIVE: usize = 10_000;

struct Domain {
    registry: Registry,
    suite: Suite,
}

impl Domain {
    fn open(domains: &Path, name: &str) -> Result<Self> {
        let packs = [soundstage_standard_apps::PACK, soundstage_tau2::PACK];
        let registry = Registry::default().with_built_in(&packs)?;
        let path = SuitePath::find(&registry, name, domains)?.context("it is no domain")?;
        Ok(Self { suite: path.read(&registry, None)?, registry })
    }

    fn build(&self, task: usize) -> Result<Arc<Scenario>> {
        let (catalog, files) = (&self.registry, Arc::new(NoFiles));
        let build = Build { catalog, files, seed: None, noise: None, evaluators: Vec::new() };
        Ok(self.suite.scenario(&self.suite.tasks[task]).build(&json!({}), &build)?.into())
    }
}

pub fn whole_set(bench: &mut Bench) -> Result<()> {
    if bench.tau2.is_dir() {
        let folder = tempfile::tempdir_in(scratch("runs")?)?;
        let domains = bench.tau2.canonicalize()?;
        let play = |names: &[&str], split: &str| {
            let mut command = soundstage()?;
            command
                .args(["bench", "--oracle", "--soft=accept", "--split", split])
                .current_dir(&folder);
            output(command.args(names.iter().map(|name| domains.join(name))))
        };
        let all = || play(&["airline", "retail"], "base").and_then(|_| play(&["telecom"], "full"));
        let seconds = seconds_each(1, all)?;
        bench.sheet.tell("All tasks of tau2-bench through `bench`", Seconds(seconds));
    }
    Ok(())
}

pub fn episodes(bench: &mut Bench) -> Result<()> {
    if !bench.tau2.is_dir() {
        println!("\ntau2-bench is left out; name its data/tau2/domains with --tau2.");
        return Ok(());
    }
    let peer = bench.are.is_some().then(Peer::tau2).transpose()?;
    for name in ["retail", "airline"] {
        let (domain, folder) = (Domain::open(&bench.tau2, name)?, bench.tau2.join(name));
        let tasks = Vec::from_iter((0..domain.suite.tasks.len()).step_by(SAMPLE));
        let ids = tasks.iter().map(|at| OsStr::new(&domain.suite.tasks[*at].id));
        let args = Vec::from_iter([folder.as_os_str()].into_iter().chain(ids));
        let theirs = peer.as_ref().map(|peer| peer.measure(&args)).transpose()?;
        let theirs = theirs.map(|figures| Seconds(figures["episode"]));

        // It is kept, as a worker keeps one, so that the shared data stays loaded.
        let _first = domain.build(0)?;
        let all = seconds_each(20, || tasks.iter().try_for_each(|at| play(&domain.build(*at)?)))?;
        let (work, ours) = (format!("A judged {name} episode"), Seconds(all / tasks.len() as f64));
        bench.sheet.beside("tau2-bench", &work, theirs, ours, 2000.0);
    }
    let mut alone = Command::new(env::current_exe()?);
    alone.arg("--tau2").arg(&bench.tau2).args(["--alone", "tau2", "--size", &LIVE.to_string()]);
    let live = Bytes(output(&mut alone)?.trim().parse()?);
    bench.sheet.compare(
        "The allowance; 10,000 live airline episodes",
        Bytes(500e6),
        live,
        AtMost(1.0),
    );
    Ok(())
}

/// The peak of a process that keeps so many episodes with their reference played. As in every door, a task is
/// built once for a seed.
pub fn live_bytes(domains: &Path, count: usize) -> Result<f64> {
    let domain = Domain::open(domains, "airline")?;
    let tasks =
        (0..domain.suite.tasks.len()).map(|at| domain.build(at)).collect::<Result<Vec<_>>>()?;
    let _live = Vec::from_iter(tasks.iter().cycle().take(count).map(played_out));
    peak_bytes()
}
