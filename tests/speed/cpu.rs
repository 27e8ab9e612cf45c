//! The CPU time of whole commands, with that of their workers.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use scripted_model::Server;
use serde_json::Value;

use crate::Bench;
use crate::measure::{cpu_seconds, median, output, seconds};
use crate::rig::{scratch, soundstage};
use crate::sheet::Figure::{PerSecond, Seconds};
use crate::sheet::Target::{AtLeast, AtMost};

const EPISODES: usize = 5000;

pub fn bench(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir_in(scratch("runs")?)?;
    let play = |repeat: &str| {
        let mut command = soundstage()?;
        command.args(["bench", "support_refund", "--oracle", repeat, &EPISODES.to_string()]);
        output(command.current_dir(&folder))
    };
    let each = |seconds: f64| seconds / EPISODES as f64;
    let list = median(|| cpu_seconds(100, || output(soundstage()?.arg("list"))))?;
    let episode = each(median(|| cpu_seconds(1, || play("--runs")))?);
    let work = "CPU time of a small episode in `bench`; of `list`";
    bench.sheet.compare(work, Seconds(episode), Seconds(list), AtLeast(30.0));
    for (work, repeat) in
        [("Small episodes through `bench`", "--runs"), ("The same, each in a new world", "--seeds")]
    {
        bench.sheet.tell(work, PerSecond(1.0 / each(median(|| seconds(1, || play(repeat)))?)));
    }
    Ok(())
}

/// The model reads one email after another until its steps run out.
pub fn model_steps(bench: &mut Bench) -> Result<()> {
    let Some(mail) = &bench.mail else { return Ok(()) };
    let measure = |steps: usize| {
        cpu_seconds(400 / steps, || {
            let (reads, next) = (mail.reading_calls(), AtomicUsize::new(0));
            let server = Server::with(move |request| {
                let (tool, args) = &reads[next.fetch_add(1, Ordering::Relaxed) % reads.len()];
                request.reply("", &[(tool, args.clone())])
            });
            let mut command = soundstage()?;
            command.arg("run").arg(&bench.rig.file).args(["--json", "--model=scripted"]);
            command.args(["--endpoint", &server.url(), "--max-steps", &steps.to_string()]);
            let outcome: Value = serde_json::from_slice(&command.output()?.stdout)?;
            ensure!(outcome["steps"] == steps && outcome["malformed"] == 0, "it gave {outcome}");
            Ok(())
        })
    };
    let [few, many] = [median(|| measure(20))?, median(|| measure(200))?].map(Seconds);
    bench.sheet.compare("CPU time of `run` with 20 model steps; with 200", few, many, AtMost(12.0));
    Ok(())
}
