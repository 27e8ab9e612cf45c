//! Whole commands: `list`, `run` and `bench`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::Bench;
use crate::measure::{output, process_bytes, seconds, seconds_each};
use crate::rig::{BINARY, ROOT, library_name, scratch, soundstage};
use crate::sheet::Figure::{Bytes, Seconds};
use crate::sheet::Target::{AtLeast, AtMost};

const PACKS: usize = 20;
const SCENARIOS: usize = 800;

pub fn list(bench: &mut Bench) -> Result<()> {
    let mut list = Command::new(BINARY);
    list.arg("list")
        .arg("--plugins")
        .arg(build_packs()?)
        .env("SOUNDSTAGE_CACHE", scratch("cache")?);
    let listed = output(&mut list)?.lines().filter(|line| line.contains("_chores")).count();
    ensure!(listed == PACKS, "{listed} of the {PACKS} packs are listed");
    let theirs = bench
        .are
        .as_ref()
        .map(|are| seconds_each(1, || output(are.program("are-run")?.arg("--list-scenarios"))));
    let (theirs, ours) = (theirs.transpose()?, seconds_each(10, || output(&mut list))?);
    bench.sheet.versus("List scenarios, 20 packs", theirs.map(Seconds), Seconds(ours), 100.0);
    Ok(())
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let (world, folder) = (&bench.rig.file, tempfile::tempdir_in(scratch("runs")?)?);
    let theirs = bench.are.as_ref().map(|are| {
        let mut command = are.program("are-run")?;
        command.args(["--oracle", "--scenario-file"]).arg(world).current_dir(&folder);
        seconds_each(1, || output(&mut command))
    });
    let ours = seconds_each(10, || output(soundstage()?.args(["run", "--oracle"]).arg(world)))?;
    let work = "`run WORLD --oracle`, the whole process";
    bench.sheet.versus(work, theirs.transpose()?.map(Seconds), Seconds(ours), 150.0);
    Ok(())
}

/// Each command with `--unconfined` and without, in turns, so that the machine's drift falls on both.
pub fn confinement(bench: &mut Bench) -> Result<()> {
    const TARGET: f64 = 1.05;
    let (packs, folder) = (build_packs()?, tempfile::tempdir_in(scratch("runs")?)?);
    let (warm, cold, out) =
        (scratch("cache")?, folder.path().join("cache"), folder.path().join("run"));
    let episodes = ["bench", "pack0_chores", "--oracle", "--runs", "1000", "--out", "run"];
    for (work, args, cache, rounds) in [
        ("`list` of 20 packs, unconfined; confined", &["list"][..], &warm, 201),
        ("The same, when all 20 are new", &["list"], &cold, 31),
        ("`bench` of 1,000 small episodes, unconfined; confined", &episodes, &warm, 21),
    ] {
        let mut times = [Vec::new(), Vec::new()];
        for is_confined in (0..rounds).flat_map(|round| [round % 2 == 0, round % 2 == 1]) {
            [&cold, &out].iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
            let mut command = Command::new(BINARY);
            command
                .args(args)
                .args((!is_confined).then_some("--unconfined"))
                .arg("--plugins")
                .arg(&packs);
            command.env("SOUNDSTAGE_CACHE", cache).current_dir(&folder);
            times[usize::from(is_confined)].push(seconds(1, || output(&mut command))?);
        }
        let [free, confined] =
            times.map(|mut times| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1);
        bench.sheet.compare(work, Seconds(free), Seconds(confined), AtMost(TARGET));
    }
    Ok(())
}

/// Builds copies of sdk-template under other names, and gives the folder that holds the libraries.
fn build_packs() -> Result<PathBuf> {
    let (sources, folder, root) = (scratch("pack-sources")?, scratch("packs")?, Path::new(ROOT));
    let names: Vec<String> = (0..PACKS).map(|number| format!("pack{number}")).collect();
    for name in &names {
        let pack = sources.join(name);
        fs::create_dir_all(pack.join("src"))?;
        for file in fs::read_dir(root.join("sdk-template/src"))? {
            let file = file?;
            let text = fs::read_to_string(file.path())?;
            let text = text.replace("sdk_template", name).replace("SdkTemplate", name);
            write(pack.join("src").join(file.file_name()), text)?;
        }
        let manifest = fs::read_to_string(root.join("sdk-template/Cargo.toml"))?;
        let manifest = manifest.replace("sdk-template", name);
        write(pack.join("Cargo.toml"), manifest.replace("\"../", &format!("\"{ROOT}/")))?;
    }
    write(
        sources.join("Cargo.toml"),
        format!("[workspace]\nresolver = \"3\"\nmembers = {names:?}\n"),
    )?;
    let mut cargo = Command::new(env!("CARGO"));
    output(cargo.args(["build", "--release", "--target-dir=target"]).current_dir(&sources))?;
    for library in names.iter().map(|name| library_name(name)) {
        write(folder.join(&library), fs::read(sources.join("target/release").join(&library))?)?;
    }
    Ok(folder)
}

/// An unchanged file keeps its time, and so cargo builds nothing again.
fn write(path: PathBuf, contents: impl AsRef<[u8]>) -> io::Result<()> {
    let is_there = fs::read(&path).is_ok_and(|old| old == contents.as_ref());
    if is_there { Ok(()) } else { fs::write(path, contents) }
}

pub fn batch(bench: &mut Bench) -> Result<()> {
    let folder = tempfile::tempdir_in(scratch("worlds")?)?;
    let mut document: Value = serde_json::from_slice(&bench.rig.bytes)?;
    for number in 0..SCENARIOS {
        document["metadata"]["definition"]["scenario_id"] = format!("copy_{number}").into();
        let path = folder.path().join(format!("{number}.json"));
        fs::write(&path, document.to_string())?;
        // Otherwise the first run would share the machine with the writing of its input.
        fs::File::open(path)?.sync_all()?;
    }
    let (_, tenth_bytes) = run_batch(folder.path(), SCENARIOS / 10, "0,1")?;
    let (two_cores, bytes) = run_batch(folder.path(), SCENARIOS, "0,1")?;
    let (one_core, _) = run_batch(folder.path(), SCENARIOS, "0")?;
    let work = "`bench` over 80 scenarios; over 800: memory of all processes";
    bench.sheet.compare(work, Bytes(tenth_bytes), Bytes(bytes), AtMost(1.25));
    let work = "`bench` over 800 scenarios on two cores; on one";
    bench.sheet.compare(work, Seconds(two_cores), Seconds(one_core), AtLeast(1.7));
    Ok(())
}

/// The seconds that it takes, and the most memory that the command and its workers hold at a time.
fn run_batch(scenarios: &Path, limit: usize, cores: &str) -> Result<(f64, f64)> {
    let out = tempfile::tempdir_in(scratch("runs")?)?;
    let mut command = Command::new("taskset");
    command.args(["--cpu-list", cores, BINARY, "bench", "--oracle", "--no-builtin"]).arg(scenarios);
    command.args(["--limit", &limit.to_string(), "--out"]).arg(out.path());
    command
        .env("SOUNDSTAGE_PLUGINS", scratch("plugins")?)
        .env("SOUNDSTAGE_CACHE", scratch("cache")?);
    let (began, mut most) = (Instant::now(), 0.0);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            ensure!(status.success(), "{command:?}: not every episode passed");
            return Ok((began.elapsed().as_secs_f64(), most));
        }
        most = family_bytes(&child.id().to_string()).max(most);
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn family_bytes(process: &str) -> f64 {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    let theirs: f64 = children.split_whitespace().map(family_bytes).sum();
    process_bytes(process, "VmRSS").unwrap_or(0.0) + theirs
}
