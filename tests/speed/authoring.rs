//! Packs in Python, and scenarios in YAML.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Result, ensure};
use serde_json::json;
use soundstage_engine::Json;
use soundstage_episode::judge::Ruling;
use soundstage_episode::{Action, Episode, Scenario, Settings};
use soundstage_scenarios::ScenarioSource;
use soundstage_scenarios::python::Python;
use soundstage_scenarios::registry::{Registry, Scanner};
use soundstage_worker::Launcher;

use crate::measure::{median, output, seconds, seconds_each};
use crate::rig::{BINARY, ROOT, play, scratch};
use crate::sheet::Figure::Seconds;
use crate::sheet::Target::{AtLeast, AtMost};
use crate::versus::fork_seconds;
use crate::{Bench, python};

fn build(registry: &Registry, source: &ScenarioSource) -> Result<Arc<Scenario>> {
    Ok(source.build("", &Default::default(), registry, Default::default())?.scenario)
}

pub fn python_pack(bench: &mut Bench) -> Result<()> {
    let (program, pack) =
        (python::installed(bench)?, Path::new(ROOT).join("tests/speed/packs/ledger.py"));
    let scanner =
        Scanner { python: Python::new(Some(&program)), ..Launcher::of(BINARY).scanner(true)? };
    let registry =
        Registry::scan(std::slice::from_ref(&pack), &[soundstage_standard_apps::PACK], scanner)?;
    let scenario = build(&registry, &ScenarioSource::resolve(&registry, "banking")?)?;
    ensure!(scenario.world().snapshot(1)?.text().len() > 5_000_000, "the state is under 5 MB");
    let episode = Episode::start(scenario, Settings::default(), Arc::new(Ruling::Undecided));
    let write = Action::Call {
        tool: "Ledger__deposit".into(),
        args: Json::of(&json!({"account": "a7", "amount": 5})),
    };
    let ours = Seconds(fork_seconds(&episode, &write)?);
    let copying = Seconds(output(Command::new(&program).arg(&pack))?.trim().parse()?);
    let work = "A fork and a write in a Python app of 5 MB; `copy.deepcopy` and the write";
    bench.sheet.compare(work, ours, copying, AtLeast(1000.0));

    let command = |folder: &Path, words: &str| {
        let mut command = Command::new(BINARY);
        command
            .env("SOUNDSTAGE_PYTHON", &program)
            .arg("--plugins")
            .arg(folder)
            .args(words.split(' '));
        command
    };
    // The whole command with many reads, less the same with none.
    const READS: usize = 20_000;
    let (lines, read) = (
        scratch("work")?.join("lines"),
        json!({"call": "Ledger__get_account", "args": {"account": "a7"}}),
    );
    let last = json!({"call": "Ledger__deposit", "args": {"account": "a7", "amount": 5}});
    let with = |reads| {
        fs::write(&lines, format!("{read}\n").repeat(reads) + &last.to_string())?;
        seconds(1, || output(command(&pack, "play banking").stdin(File::open(&lines)?)))
    };
    let whole = Seconds(median(|| Ok((with(READS)? - with(0)?) / READS as f64))?);
    let read = Action::Call { tool: "Ledger__get_account".into(), args: Json::of(&read["args"]) };
    let theirs = bench.theirs("calls")?.get("read").copied().map(Seconds);
    bench.sheet.versus(
        "Read a record of a Python app, from the engine",
        theirs,
        Seconds(fork_seconds(&episode, &read)?),
        1.0,
    );
    bench.sheet.versus("The same through `play` and its worker", theirs, whole, 1.0);

    let folder = tempfile::tempdir()?;
    let (demo, mut saves) = (folder.path().join("demo"), 0);
    output(Command::new(BINARY).args(["new", "--lang", "python"]).arg(&demo))?;
    let edit_and_run = seconds_each(1, || {
        saves += 1;
        fs::write(
            demo.join("demo.py"),
            fs::read_to_string(demo.join("demo.py"))? + &format!("# {saves} {demo:?}\n"),
        )?;
        output(&mut command(&demo, "run demo_chores --oracle"))
    })?;
    bench.sheet.compare(
        "The allowance; from saving a Python pack to its verdict",
        Seconds(1.0),
        Seconds(edit_and_run),
        AtMost(1.0),
    );
    Ok(())
}

pub fn yaml(bench: &mut Bench) -> Result<()> {
    let registry = Registry::default()
        .with_built_in(&[soundstage_standard_apps::PACK, soundstage_examples::PACK])?;
    let both = |measure: &dyn Fn(&ScenarioSource) -> Result<f64>| {
        let twins = ["support_refund".into(), format!("{ROOT}/tests/speed/packs/twin.yaml")];
        let [rust, yaml] = twins.map(|name| measure(&ScenarioSource::resolve(&registry, &name)?));
        anyhow::Ok([Seconds(rust?), Seconds(yaml?)])
    };
    let [rust, yaml] = both(&|source| {
        let scenario = build(&registry, source)?;
        seconds_each(2000, || play(&scenario))
    })?;
    bench.sheet.compare(
        "A scenario in Rust; its twin in YAML: a warm episode",
        rust,
        yaml,
        AtMost(1.2),
    );
    let [rust, yaml] = both(&|source| seconds_each(2000, || play(&build(&registry, source)?)))?;
    bench.sheet.compare("The same, each built anew", rust, yaml, AtMost(1.2));
    Ok(())
}
