//! The worker's side. Each episode has a thread, on which it waits for its inputs; only one runs at a
//! time, so that a crash or a hang has one suspect.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use anyhow::{Context, Result};
use soundstage_driver::Interrupt;
use soundstage_engine::{Broke, Catalog};

use crate::holding::{Shelf, hold};
use crate::line::{Line, Mail};
use crate::playing::play;
use crate::scene::Act;
use crate::task::{Finished, FromWorker, Input, Report, Task, ToWorker};

/// What a main thread has, so that a pack behaves here as anywhere.
const STACK_BYTES: usize = 8 << 20;

/// The ways to an episode's thread. Without them, it ends.
struct Waiting {
    answers: Sender<Result<Input, Interrupt>>,
    acts: Sender<Act>,
}

/// Answers a parent until its input ends, and returns then even if an episode hangs.
pub fn serve(
    catalog: Arc<dyn Catalog + Send + Sync>,
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
) -> Result<()> {
    let (post, mailbox) = channel();
    let (reader, mut lines) = (post.clone(), input.lines().map(Some).chain([None]));
    let (mut waiting, shelf) = (HashMap::<u64, Waiting>::new(), Arc::new(Shelf::default()));
    thread::Builder::new()
        .spawn(move || lines.try_for_each(|line| reader.send(Mail::Parent(line)).ok()))?;
    loop {
        let line = match mailbox.recv()? {
            Mail::Parent(None) => return Ok(()),
            Mail::Parent(Some(line)) => line?,
            Mail::Episode(id, _) if !waiting.contains_key(&id) => continue,
            Mail::Episode(id, news) => {
                if matches!(news, FromWorker::Done(_)) {
                    waiting.remove(&id);
                }
                // If the parent has gone, the end of the input is on its way.
                let _ = output
                    .write_all((serde_json::to_string(&news)? + "\n").as_bytes())
                    .and_then(|()| output.flush());
                continue;
            }
        };
        let message = serde_json::from_str(&line)?;
        let is_held = matches!(message, ToWorker::Hold(..));
        let episode = |id| waiting.get(&id).context("no such episode");
        match message {
            ToWorker::Start(id, task) | ToWorker::Hold(id, task) => {
                let ((answers, inputs), (acts, moves)) = (channel(), channel());
                waiting.insert(id, Waiting { answers, acts });
                let (catalog, shelf) = (catalog.clone(), shelf.clone());
                let line = Arc::new(Line::new(id, post.clone(), inputs, task.soft));
                thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                    line.tell(FromWorker::Done(finish(&task, || match is_held {
                        true => hold(&task, &*catalog, &shelf, line.clone(), moves),
                        false => play(&task, &*catalog, line.clone()),
                    })))
                })?;
            }
            ToWorker::Answer(id, answer) => drop(episode(id)?.answers.send(answer)),
            ToWorker::Act(id, act) => drop(episode(id)?.acts.send(act)),
            ToWorker::Forget(ids) => ids.iter().for_each(|id| drop(waiting.remove(id))),
        }
    }
}

fn finish(task: &Task, play: impl FnOnce() -> Result<Option<Report>>) -> Finished {
    match panic::catch_unwind(AssertUnwindSafe(play)) {
        Ok(Ok(Some(report))) => Finished::Played(report.into()),
        Ok(Ok(None)) => Finished::Paused,
        Ok(Err(error)) if error.downcast_ref::<Broke>().is_some() => {
            Finished::broken(task, format!("{error:#}"))
        }
        Ok(Err(error)) => Finished::Refused(format!("{error:#}")),
        Err(_) => Finished::broken(task, "soundstage itself panicked; please report it".into()),
    }
}
