//! `run`

use std::io::Write;
use std::ops::ControlFlow;

use anyhow::{Result, bail};
use soundstage_models::Prices;
use soundstage_runs::Export;
use soundstage_scenarios::registry::Cache;
use soundstage_worker::{Finished, Inputs, Locator, Task, TraceForm};
use tempfile::NamedTempFile;

use crate::args::{Global, Run};
use crate::session::{Session, files_folder};
use crate::{Exit, outcome, workers};

pub fn run(mut session: Session, global: &Global, args: &Run) -> Result<Exit> {
    let Run { scenario: name, playing, acting, .. } = args;
    let mut casting = acting.casting(&session.registry, "default")?;
    casting.noise = acting.noise.then(|| playing.building.seed.unwrap_or(0));
    let services = acting.services(playing, Prices::default())?;
    let download = name.starts_with("hf://").then(|| download(name)).transpose()?;
    let scenario = download
        .as_ref()
        .map_or_else(|| session.locate(name), |file| Ok(Locator::File(file.path().into())))?;
    let export = Export::check(args.export.as_deref(), &scenario)?;
    if !acting.is_named() {
        session.console.warn("no agent is playing; add --oracle, or --model and its --provider");
    }

    let task = Task {
        files: files_folder(playing.building.files.as_deref(), std::slice::from_ref(name))?,
        trace: if args.export.is_some() { TraceForm::Whole } else { TraceForm::None },
        timeline: !session.console.json,
        ..acting.task(playing, casting, name, scenario)
    };
    let mut inputs = Inputs::new(&services, &task, None);
    let pool = workers::pool(global, &session.registry, 1, &playing.patience, &acting.memory)?;
    let played = match pool.play(&task, &mut inputs)? {
        Finished::Played(played) => played,
        Finished::Refused(reason) => bail!("{reason}"),
        Finished::Paused => {
            bail!("{}", services.budget.stopped().map(ToString::to_string).unwrap_or_default())
        }
    };
    drop(pool);
    inputs.conclude(&played.outcome);
    outcome::conclude(&mut session.console, &played, export.as_ref())
}

/// The one scenario at an address on the hub.
fn download(address: &str) -> Result<NamedTempFile> {
    let mut records = Vec::new();
    soundstage_scenarios::datasets::read(address, &Cache::downloads(), &mut |record| {
        records.push(record.bytes);
        if records.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    let Ok([bytes]) = <[_; 1]>::try_from(records) else {
        bail!("{address} holds several scenarios; add /SCENARIO_ID, or use `soundstage bench`")
    };
    let mut file = NamedTempFile::new()?;
    file.write_all(&bytes?)?;
    Ok(file)
}
