//! How time and memory grow with the world, the events, the log and the forks.

use std::fs;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use soundstage_engine::Json;
use soundstage_episode::Action;

use crate::Bench;
use crate::mail::step;
use crate::measure::{alone, median, peak_bytes, resident_bytes, seconds, seconds_each};
use crate::rig::{Rig, play, scratch};
use crate::sheet::Figure::{Bytes, Seconds};
use crate::sheet::Target::{self, AtMost};
use crate::versus::{chain_seconds, cold_seconds, fork_seconds};

/// What ten times the work, and the same work, may cost. Both leave room for caches and deeper trees.
const TENFOLD: Target = AtMost(15.0);
const THE_SAME: Target = AtMost(2.0);

pub fn parsing(bench: &mut Bench) -> Result<()> {
    let parse = seconds_each(5, || Ok(serde_json::from_slice::<Value>(&bench.rig.bytes)?))?;
    let cold = cold_seconds(&bench.rig)?;
    let work = "Parsing to `serde_json::Value`; a cold episode";
    bench.sheet.compare(work, Seconds(parse), Seconds(cold), AtMost(2.0));
    Ok(())
}

pub fn world(bench: &mut Bench) -> Result<()> {
    let mut document: Value = serde_json::from_slice(&bench.rig.bytes)?;
    let apps = document["apps"].as_array_mut().context("the file has no apps")?;
    apps.iter_mut().for_each(|app| multiply_records(&mut app["app_state"]));
    let file = scratch("worlds")?.join("tenfold.json");
    fs::write(&file, document.to_string())?;
    drop(document);

    let (rigs, sheet) = ([&bench.rig, &Rig::new(file)?], &mut bench.sheet);
    let both =
        |measure: &dyn Fn(&Rig) -> Result<f64>| anyhow::Ok([measure(rigs[0])?, measure(rigs[1])?]);
    let [small, large] = both(&cold_seconds)?.map(Seconds);
    sheet.compare("The world; ten times it: a cold episode", small, large, TENFOLD);
    let [small, large] = both(&|rig| alone(rig, "episode", 0))?.map(Bytes);
    sheet.compare("The world; ten times it: peak memory", small, large, TENFOLD);
    if let Some(mail) = &bench.mail {
        let [small, large] = both(&|rig| fork_seconds(&rig.episode()?, &mail.send()))?.map(Seconds);
        sheet.compare("The world; ten times it: a fork and a write", small, large, THE_SAME);
    }
    Ok(())
}

/// Gives each large collection of records nine copies of each, under new ids.
fn multiply_records(state: &mut Value) {
    const LARGE: usize = 20;
    let copy = |record: &Value, number: usize| {
        let mut copy = record.clone();
        for (name, value) in copy.as_object_mut().into_iter().flatten() {
            match value {
                Value::String(id) if name.ends_with("_id") => *id += &format!("-{number}"),
                Value::Bool(flag) if name == "is_user" => *flag = false,
                _ => {}
            }
        }
        copy
    };
    match state {
        Value::Array(records) if records.len() >= LARGE && records[0].is_object() => {
            let originals = records.clone();
            for number in 1..10 {
                records.extend(originals.iter().map(|record| copy(record, number)));
            }
        }
        Value::Object(records)
            if records.len() >= LARGE && records.values().all(Value::is_object) =>
        {
            let originals = records.clone();
            for number in 1..10 {
                let copies = originals.iter();
                records.extend(copies.map(|(id, it)| (format!("{id}-{number}"), copy(it, number))));
            }
        }
        Value::Object(fields) => fields.values_mut().for_each(multiply_records),
        _ => {}
    }
}

pub fn events(bench: &mut Bench) -> Result<()> {
    if bench.mail.is_none() {
        return Ok(());
    }
    let [fewer, more]: [[f64; 2]; 2] =
        [alone(&bench.rig, "chain", 100_000)?, alone(&bench.rig, "chain", 1_000_000)?];
    let work = "100,000 chained events; a million";
    let [few, many] = [fewer[0], more[0]].map(Seconds);
    bench.sheet.compare(&format!("{work}: time"), few, many, AtMost(12.0));
    let work = "500 B; the memory for each of a million chained events, with its email";
    bench.sheet.compare(work, Bytes(500.0), Bytes(more[1] / 1e6), AtMost(1.0));
    Ok(())
}

pub fn log(bench: &mut Bench) -> Result<()> {
    let Some(mail) = &bench.mail else { return Ok(()) };
    let [fewer, more]: [[f64; 2]; 2] =
        [alone(&bench.rig, "log", 30_000)?, alone(&bench.rig, "log", 300_000)?];
    let work = "30,000 writes and their verdict; 300,000";
    bench.sheet.compare(&format!("{work}: time"), Seconds(fewer[0]), Seconds(more[0]), TENFOLD);
    bench.sheet.compare(&format!("{work}: memory"), Bytes(fewer[1]), Bytes(more[1]), TENFOLD);

    let (mut episode, send) = (bench.rig.episode()?, mail.send());
    step(&mut episode, &send)?;
    let early = Seconds(fork_seconds(&episode, &send)?);
    seconds(9_999, || step(&mut episode, &send))?;
    let late = Seconds(fork_seconds(&episode, &send)?);
    bench.sheet.compare("A fork and a write at step 1; at step 10,000", early, late, THE_SAME);
    Ok(())
}

pub fn forks(bench: &mut Bench) -> Result<()> {
    if bench.mail.is_some() {
        let added = Bytes(alone(&bench.rig, "forks", 10_000)?);
        let work = "200 MB; 10,000 live forks with ten writes each";
        bench.sheet.compare(work, Bytes(200e6), added, AtMost(1.0));
    }
    let [few, many] =
        [1_000, 100_000].map(|items| template_fork_seconds(&bench.rig, items).map(Seconds));
    let work = "A fork and a write in sdk-template's app of 1,000 items; of 100,000";
    bench.sheet.compare(work, few?, many?, THE_SAME);
    Ok(())
}

fn template_fork_seconds(rig: &Rig, items: usize) -> Result<f64> {
    let todo = json!({"name": "Todo", "class_name": "SdkTemplateTodo"});
    let file = json!({"version": soundstage_scenarios::are::VERSION, "metadata": {"definition": {"scenario_id": "todo"}}, "apps": [todo]});
    let mut episode = rig.episode_of(file.to_string().as_bytes())?;
    let add =
        Action::Call { tool: "Todo__add_item".into(), args: Json::of(&json!({"text": "Dust"})) };
    seconds(items, || step(&mut episode, &add))?;
    median(|| seconds(5000, || step(&mut episode.clone(), &add)))
}

/// The jobs that need a process of their own.
pub fn do_alone(rig: &Rig, job: &str, size: usize) -> Result<Value> {
    if job == "episode" {
        play(&rig.scenario()?)?;
        return Ok(peak_bytes()?.into());
    }
    let mail = &rig.mail()?.context("the world has no email")?;
    let (mut episode, send, before) = (rig.episode()?, mail.send(), resident_bytes()?);
    Ok(match job {
        "chain" => json!([chain_seconds(rig, mail, size)?, peak_bytes()? - before]),
        "log" => {
            let seconds = seconds(1, || {
                seconds(size, || step(&mut episode, &send))?;
                Ok(episode.finish())
            })?;
            json!([seconds, peak_bytes()? - before])
        }
        "forks" => {
            let mut forks = vec![episode; size];
            for fork in &mut forks {
                seconds(10, || step(fork, &send))?;
            }
            json!(resident_bytes()? - before)
        }
        _ => bail!("there is no job `{job}`"),
    })
}
