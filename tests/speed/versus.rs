//! The same work in ARE and here, in one process each.

use std::collections::HashMap;
use std::fs;
use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;
use soundstage_episode::{Action, Episode};

use crate::Bench;
use crate::mail::{Mail, step};
use crate::measure::{alone, median, seconds, seconds_each};
use crate::rig::{Rig, play, scratch};
use crate::sheet::Figure::{Bytes, Seconds};

impl Bench {
    /// ARE's figures for a job; none without ARE.
    pub fn theirs(&self, job: &str) -> Result<HashMap<String, f64>> {
        let Some(are) = &self.are else { return Ok(HashMap::new()) };
        let work = scratch("work")?.join("work.json");
        fs::write(&work, serde_json::to_vec(&self.mail)?)?;
        are.measure(&[job.as_ref(), self.rig.file.as_ref(), work.as_ref()])
    }
}

pub fn cold_seconds(rig: &Rig) -> Result<f64> {
    seconds_each(5, || play(&rig.scenario()?))
}

pub fn fork_seconds(episode: &Episode, write: &Action) -> Result<f64> {
    seconds_each(5000, || step(&mut episode.clone(), write))
}

/// Without the loading of the world before it, or its dropping afterwards.
pub fn chain_seconds(rig: &Rig, mail: &Mail, count: usize) -> Result<f64> {
    let setup = mail.setup(rig)?;
    let began = Instant::now();
    let _world = mail.run_chain(setup, count)?;
    Ok(began.elapsed().as_secs_f64())
}

pub fn episodes(bench: &mut Bench) -> Result<()> {
    let (theirs, scenario) = (bench.theirs("episodes")?, bench.rig.scenario()?);
    let their = |name| theirs.get(name).copied().map(Seconds);
    let cold = cold_seconds(&bench.rig)?;
    bench.sheet.versus("Cold episode", their("cold"), Seconds(cold), 25.0);
    let warm = seconds_each(500, || play(&scenario))?;
    bench.sheet.versus("Warm episode", their("warm"), Seconds(warm), 300.0);
    Ok(())
}

pub fn fork(bench: &mut Bench) -> Result<()> {
    let Some(mail) = &bench.mail else { return Ok(()) };
    let theirs = bench.theirs("fork")?.get("fork").copied().map(Seconds);
    let ours = fork_seconds(&bench.rig.episode()?, &mail.send())?;
    bench.sheet.versus("Fork the world, then one write", theirs, Seconds(ours), 10_000.0);
    Ok(())
}

pub fn calls(bench: &mut Bench) -> Result<()> {
    let Some(mail) = &bench.mail else { return Ok(()) };
    let (theirs, start) = (bench.theirs("calls")?, bench.rig.episode()?);
    let their = |name| theirs.get(name).copied().map(Seconds);
    let in_a_row = |times, actions: &[Action]| {
        median(|| {
            let (mut episode, mut actions) = (start.clone(), actions.iter().cycle());
            seconds(times, || actions.next().map(|action| step(&mut episode, action)).transpose())
        })
    };

    let hits =
        serde_json::from_str::<Vec<Value>>(step(&mut start.clone(), &mail.search())?.text())?;
    let agree = theirs.get("hits").is_none_or(|theirs| *theirs == hits.len() as f64);
    ensure!(agree, "ARE's search finds {} emails, and ours {}", theirs["hits"], hits.len());

    let read = in_a_row(3000, &mail.reads())?;
    bench.sheet.versus("Read one email", their("read"), Seconds(read), 30.0);
    let send = in_a_row(mail.sends, &[mail.send()])?;
    bench.sheet.versus("Send an email", their("send"), Seconds(send), 30.0);
    let search = in_a_row(100, &[mail.search()])?;
    let work = format!("Search the mailbox, {} hits", hits.len());
    bench.sheet.versus(&work, their("search"), Seconds(search), 30.0);
    Ok(())
}

pub fn chain(bench: &mut Bench) -> Result<()> {
    let Some(mail) = &bench.mail else { return Ok(()) };
    let theirs = bench.theirs("chain")?.get("chain").copied().map(Seconds);
    let ours = median(|| chain_seconds(&bench.rig, mail, mail.events))?;
    bench.sheet.versus("10,000 chained events", theirs, Seconds(ours), 2000.0);
    Ok(())
}

pub fn memory(bench: &mut Bench) -> Result<()> {
    let theirs = bench.theirs("memory")?.get("memory").copied().map(Bytes);
    let ours = median(|| alone(&bench.rig, "episode", 0))?;
    bench.sheet.versus("Peak memory, one episode", theirs, Bytes(ours), 12.0);
    Ok(())
}
