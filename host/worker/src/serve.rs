//! The worker's side. Each job has a thread, on which it waits for its inputs; only one runs at a time,
//! so that a crash or a hang has one suspect.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::channel;

use anyhow::{Context as _, Result};
use parking_lot::Mutex;
use soundstage_api::Pack;
use soundstage_scenarios::registry::Registry;

use crate::confinement::{Cures, confine};
use crate::parent::{Output, ask_for};
use crate::protocol::{self, FromWorker, Setup, Start, ToWorker};
use crate::scenario_cache::ScenarioCache;
use crate::threads::Threads;
use crate::{Context, Failure, JobKind, Parent};

/// Answers a parent until its input ends, and returns then even if a job hangs.
pub fn serve(
    built_in: &[Pack],
    kinds: &[JobKind],
    mut input: impl Read,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let Some(setup) = protocol::receive(&mut input) else { return Ok(()) };
    let Setup { libraries, has_built_in, confinement, granted } = serde_json::from_slice(&setup)?;
    let registry =
        Registry::of_pinned(libraries, if has_built_in { built_in } else { &[] }, ask_for)?;
    confinement
        .as_ref()
        .map(confine)
        .transpose()
        .context("cannot confine a worker; --unconfined runs packs without that")?;
    soundstage_scenarios::python::end_with_packs();
    let cures = Cures::new(registry.pinned().clone(), granted);
    let (registry, scenarios) = (Arc::new(registry), Arc::<ScenarioCache>::default());
    let output: Output = Arc::new(Mutex::new(output));
    let threads = Threads::default();
    // Without its sender, a job that waits is ended.
    let mut jobs = HashMap::new();
    while let Some(json) = protocol::receive(&mut input) {
        match serde_json::from_slice(&json)? {
            ToWorker::<Start>::Start(id, mut start) => {
                if start.is_file_next {
                    let Some(file) = protocol::receive(&mut input) else { break };
                    start.file = Some(file.into());
                }
                let (name, has_files) = (&*start.name, start.has_files);
                let kind =
                    *kinds.iter().find(|kind| kind.name == name).context("no such kind of job")?;
                let (sender, messages) = channel();
                jobs.insert(id, sender);
                let (registry, scenarios, output) =
                    (registry.clone(), scenarios.clone(), output.clone());
                let cures = cures.clone();
                threads.run(Box::new(move || {
                    let parent = Parent::connect(output, cures, messages);
                    let context = Context { registry, parent, has_files, scenarios };
                    let run = || (kind.run)(start, &context).map_err(|error| Failure::of(&error));
                    // A thread that panicked would never answer.
                    let done = panic::catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| {
                        Err(Failure::Broke("soundstage itself panicked; please report it".into()))
                    });
                    context.parent.send(&FromWorker::Done(
                        done.map_err(|failure| failure.with_cure(&context.parent.cures)),
                    ));
                }))?;
            }
            ToWorker::Forget(ids) => ids.iter().for_each(|id| drop(jobs.remove(id))),
            message @ (ToWorker::Answer(id, _) | ToWorker::Look(id, _)) => {
                let _ = jobs.get(&id).context("no such job")?.send(message);
            }
        }
    }
    // The parent has gone, and so cannot end what the packs have started.
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(
        rustix::process::getpid(),
        rustix::process::Signal::KILL,
    );
    Ok(())
}
