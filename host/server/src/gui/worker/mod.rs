//! The process that holds one episode, and a fork of its world at every step.

mod desk;
mod film;
mod frames;
mod graph;
mod look;
mod play;
mod review;
mod stage;
mod step;
mod thoughts;
mod verdict;

use std::io::{BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::{process, thread};

use anyhow::{Context, Result, bail};
use soundstage_engine::{Catalog, STACK_BYTES};
use soundstage_episode::Settings;
use soundstage_scenarios::trace::{SuppliedFiles, Trace};
use soundstage_worker::{Built, Locator};

use self::desk::{Desk, Wire};
use self::review::FromAre;
use crate::gui::protocol::{FromWorker, Mode, Opening};

/// Answers the server until its input ends, and returns then even if the episode hangs.
pub fn serve_worker(
    catalog: Arc<dyn Catalog + Send + Sync>,
    input: impl BufRead,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let mut lines = input.lines();
    let opening: Opening = serde_json::from_str(&lines.next().context("no episode was named")??)?;
    let (post, mailbox) = channel();
    let mut wire = Wire { mailbox, output: Box::new(output) };
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let work = || match prepare(&opening, &*catalog) {
            Ok(prepared) => perform(opening, prepared, &*catalog, wire),
            Err(error) => wire.send(&FromWorker::Refused(format!("{error:#}"))),
        };
        // Else the server would wait for an answer until its time limit.
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| process::abort());
    })?;
    for line in lines {
        post.send(serde_json::from_str(&line?)?).ok().context("the episode is gone")?;
    }
    Ok(())
}

struct Prepared {
    built: Built,
    /// The trace that it came from.
    recorded: Option<(Trace, FromAre)>,
}

fn prepare(Opening { task, mode }: &Opening, catalog: &dyn Catalog) -> Result<Prepared> {
    match (&task.scenario, mode) {
        (_, Mode::Play) => Ok(Prepared { built: Built::new(task, catalog)?, recorded: None }),
        (Locator::File(path), _) => {
            let mut document = soundstage_scenarios::are::read_file(path)?;
            let from_are = FromAre::take(&mut document, *mode == Mode::Review);
            let files = SuppliedFiles::new(task.files.as_deref())?;
            let trace = Trace::open(&document, catalog, files, &task.evaluators)
                .with_context(|| task.name.clone())?;
            let built = Built {
                scenario: trace.scenario().clone(),
                files: trace.files().clone(),
                renaming: Default::default(),
                augmentation: trace
                    .conditions()
                    .and_then(|(_, noise)| noise)
                    .and(document.augmentation),
            };
            Ok(Prepared { built, recorded: Some((trace, from_are)) })
        }
        (Locator::Pack(id), _) => bail!("`{id}` is not a trace"),
    }
}

fn perform(opening: Opening, prepared: Prepared, catalog: &dyn Catalog, wire: Wire) {
    let (Opening { mut task, mode }, Prepared { built, recorded }) = (opening, prepared);
    if let Some((settings, noise)) = recorded.as_ref().and_then(|(trace, _)| trace.conditions()) {
        task.settings = Settings { debug: settings.debug || task.settings.debug, ..settings };
        task.casting.noise = noise;
    }
    let desk = Arc::new(Desk::new(wire, built.scenario.clone(), task.soft));
    if let Some((_, answers, _)) = recorded.as_ref().and_then(|(trace, _)| trace.record()) {
        desk.remember(answers);
    }
    let outcome = match recorded {
        Some((trace, from_are)) if mode == Mode::Review => review::review(&desk, &trace, from_are),
        _ => play::play(&desk, &task, built, catalog),
    };
    desk.conclude(outcome)
}
