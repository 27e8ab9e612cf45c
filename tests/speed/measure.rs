//! Clocks and scales.

use std::hint::black_box;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use crate::rig::Rig;

/// As on ARE's side.
const ROUNDS: usize = 9;

/// The median of several rounds.
pub fn median(mut round: impl FnMut() -> Result<f64>) -> Result<f64> {
    let mut figures = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    figures.sort_by(f64::total_cmp);
    Ok(figures[ROUNDS / 2])
}

/// The time that `work` takes, with dropping what it returns, as the mean of so many in a row.
pub fn seconds<T>(times: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let began = Instant::now();
    for _ in 0..times {
        black_box(work()?);
    }
    Ok(began.elapsed().as_secs_f64() / times as f64)
}

/// [`median`] of [`seconds`].
pub fn seconds_each<T>(times: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    median(|| seconds(times, &mut work))
}

/// The CPU time of the processes that `work` starts and waits for, and of theirs, as the mean of so many in a row.
pub fn cpu_seconds<T>(times: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    const TICKS_IN_A_SECOND: f64 = 100.0;
    let ticks = || {
        let status = fs::read_to_string("/proc/self/stat").context("it takes Linux")?;
        let fields = status.rsplit(") ").next().unwrap_or_default().split(' ');
        fields.skip(13).take(2).map(|ticks| Ok(ticks.parse::<f64>()?)).sum::<Result<f64>>()
    };
    let before = ticks()?;
    seconds(times, &mut work)?;
    Ok((ticks()? - before) / TICKS_IN_A_SECOND / times as f64)
}

/// A size from Linux's account of a process, such as `VmRSS`. Nothing if it has ended.
pub fn process_bytes(process: &str, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    Some(1024.0 * line.split_whitespace().next()?.parse::<f64>().ok()?)
}

pub fn resident_bytes() -> Result<f64> {
    process_bytes("self", "VmRSS").context("memory is measured on Linux only")
}

pub fn peak_bytes() -> Result<f64> {
    process_bytes("self", "VmHWM").context("memory is measured on Linux only")
}

/// Has a new process do one of `alone`'s jobs, so that no earlier work has left it memory to reuse.
pub fn alone<T: DeserializeOwned>(rig: &Rig, job: &str, size: usize) -> Result<T> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(&rig.file).args(["--alone", job, "--size", &size.to_string()]);
    Ok(serde_json::from_str(&output(&mut command)?)?)
}

/// What a command prints. It must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{complaint}");
    Ok(String::from_utf8(output.stdout)?)
}
