//! Measures soundstage and ARE side by side. docs/internals/performance.md gives the method.

mod authoring;
mod commands;
mod cpu;
mod families;
mod growth;
mod mail;
mod measure;
mod peer;
mod python;
mod rig;
mod sheet;
mod society;
mod tau2;
mod versus;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::PossibleValuesParser;
use flate2::read::MultiGzDecoder;
use peer::Peer;
use rig::{BINARY, ROOT, Rig, library_name, scratch};
use sheet::Sheet;

/// As in the binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Section = (&'static str, fn(&mut Bench) -> Result<()>);

const SECTIONS: &[Section] = &[
    ("list", commands::list),
    ("confinement", commands::confinement),
    ("bench", cpu::bench),
    ("run", commands::run),
    ("model", cpu::model_steps),
    ("episodes", versus::episodes),
    ("fork", versus::fork),
    ("calls", versus::calls),
    ("python", python::step),
    ("chain", versus::chain),
    ("memory", versus::memory),
    ("parsing", growth::parsing),
    ("world", growth::world),
    ("events", growth::events),
    ("log", growth::log),
    ("forks", growth::forks),
    ("society", society::society),
    ("python-pack", authoring::python_pack),
    ("yaml", authoring::yaml),
    ("families", families::families),
    ("tau2", tau2::episodes),
    ("tau2-set", tau2::whole_set),
    ("batch", commands::batch),
];

/// Measures soundstage and ARE side by side.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Args {
    /// A scenario file, plain or gzip
    #[arg(default_value = "../shared/data/scenarios/large/universe.json.gz")]
    world: PathBuf,
    /// Only these sections
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(SECTIONS.iter().map(|section| section.0)))]
    only: Vec<String>,
    /// tau2-bench's folder of domains
    #[arg(
        long,
        value_name = "DIR",
        default_value = "../shared/data/tau2/upstream/data/tau2/domains"
    )]
    tau2: PathBuf,
    /// Leave out the sides of ARE and tau2-bench
    #[arg(long)]
    no_are: bool,
    /// A wheel of the Python package to measure, instead of building one
    #[arg(long, value_name = "FILE")]
    wheel: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    #[arg(long, hide = true)]
    alone: Option<String>,
    #[arg(long, hide = true, default_value = "0")]
    size: usize,
}

pub struct Bench {
    rig: Rig,
    mail: Option<mail::Mail>,
    are: Option<Peer>,
    tau2: PathBuf,
    python: Option<PathBuf>,
    wheel: Option<PathBuf>,
    sheet: Sheet,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if args.alone.as_deref() == Some("tau2") {
        println!("{}", tau2::live_bytes(&args.tau2, args.size)?);
        return Ok(());
    } else if let Some(job) = &args.alone {
        let work = if job.starts_with("society") { society::do_alone } else { growth::do_alone };
        println!("{}", work(&Rig::new(args.world)?, job, args.size)?);
        return Ok(());
    }
    let world = unpack(&args.world).with_context(|| {
        format!("{}; name a scenario file: cargo bench -- FILE", args.world.display())
    })?;
    let needs_no_library = ["bench", "run", "model", "families", "tau2", "tau2-set"];
    if args.only.is_empty() || args.only.iter().any(|it| !needs_no_library.contains(&&**it)) {
        install_packs()?;
    }
    let are = (!args.no_are).then(Peer::are).transpose()?;
    let rig = Rig::new(world)?;
    let mut bench = Bench {
        mail: rig.mail()?,
        rig,
        are,
        tau2: args.tau2,
        python: None,
        wheel: args.wheel,
        sheet: Sheet::default(),
    };
    if bench.mail.is_none() {
        println!("The world has no email in an inbox, so the work that needs one is left out.");
    }
    for (name, section) in SECTIONS {
        if args.only.is_empty() || args.only.iter().any(|only| only == name) {
            section(&mut bench).with_context(|| format!("section `{name}`"))?;
        }
    }
    match &bench.sheet.missed[..] {
        [] => println!("\nNo target was missed."),
        missed => println!("\nMissed:\n- {}", missed.join("\n- ")),
    }
    Ok(())
}

/// A plain copy of the file, so that neither side's time holds any unpacking.
fn unpack(file: &Path) -> Result<PathBuf> {
    let (bytes, copy) = (fs::read(file)?, scratch("worlds")?.join("world.json"));
    match bytes[..] {
        [0x1f, 0x8b, ..] => fs::write(&copy, io::read_to_string(MultiGzDecoder::new(&bytes[..]))?)?,
        _ => fs::write(&copy, bytes)?,
    }
    Ok(copy)
}

fn install_packs() -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    // With this benchmark selected too, each dependency keeps its features, and is not built again.
    cargo.args(["build", "--release", "--lib", "--bench=speed", "-p", "soundstage"]);
    cargo.args(["-p", "standard-apps", "-p", "sdk-template", "-p", "society-pack"]);
    measure::output(cargo.current_dir(ROOT))?;
    for library in ["standard_apps", "sdk_template", "society_pack"].map(library_name) {
        fs::copy(Path::new(BINARY).with_file_name(&library), scratch("plugins")?.join(&library))?;
    }
    Ok(())
}
