//! The worker's side. Each episode has a thread, on which it waits for its inputs; only one runs at a
//! time, so that a crash or a hang has one suspect.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use anyhow::{Context, Result};
use soundstage_engine::{Broke, Catalog, STACK_BYTES};
use soundstage_episode::driver::Interrupt;

use crate::holding::{Shelf, hold};
use crate::line::{Line, Mail};
use crate::playing::play;
use crate::protocol::{FromWorker, Input, ToWorker};
use crate::review::judge;
use crate::scene::Act;
use crate::survey::Survey;
use crate::task::{Finished, Played, Task};

/// The ways to an episode's thread. Without them, it ends.
struct Waiting {
    answers: Sender<Result<Input, Interrupt>>,
    acts: Sender<Act>,
}

/// What an episode's thread does, and its last word.
type Work = Box<dyn FnOnce(Arc<Line>, Receiver<Act>) -> FromWorker + Send>;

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
                if matches!(
                    news,
                    FromWorker::Done(_) | FromWorker::Reviewed(_) | FromWorker::Surveyed(_)
                ) {
                    waiting.remove(&id);
                }
                // If the parent has gone, the end of the input is on its way.
                let _ = output
                    .write_all((serde_json::to_string(&news)? + "\n").as_bytes())
                    .and_then(|()| output.flush());
                continue;
            }
        };
        let (catalog, shelf) = (catalog.clone(), shelf.clone());
        let (id, soft, work): (_, _, Work) = match serde_json::from_str(&line)? {
            ToWorker::Start(id, task) => (
                id,
                task.soft,
                Box::new(move |line, _| finish(&task, || play(&task, &*catalog, line))),
            ),
            ToWorker::Hold(id, task) => (
                id,
                task.soft,
                Box::new(move |line, acts| {
                    finish(&task, || hold(&task, &*catalog, &shelf, line, acts))
                }),
            ),
            ToWorker::Review(id, review, model) => (
                id,
                review.soft,
                Box::new(move |line, _| {
                    FromWorker::Reviewed(judge(&review, model, &*catalog, line))
                }),
            ),
            ToWorker::Survey(id, task) => (
                id,
                task.soft,
                Box::new(move |_, _| {
                    FromWorker::Surveyed(guarded(|| Survey::of(&task, &*catalog)).ok())
                }),
            ),
            ToWorker::Answer(id, answer) => {
                let _ = waiting.get(&id).context("no such episode")?.answers.send(answer);
                continue;
            }
            ToWorker::Act(id, act) => {
                let _ = waiting.get(&id).context("no such episode")?.acts.send(act);
                continue;
            }
            ToWorker::Forget(ids) => {
                ids.iter().for_each(|id| drop(waiting.remove(id)));
                continue;
            }
        };
        let ((answers, inputs), (acts, moves)) = (channel(), channel());
        waiting.insert(id, Waiting { answers, acts });
        let line = Arc::new(Line::new(id, post.clone(), inputs, soft));
        (thread::Builder::new().stack_size(STACK_BYTES))
            .spawn(move || line.tell(work(line.clone(), moves)))?;
    }
}

fn finish(task: &Task, play: impl FnOnce() -> Result<Option<Played>>) -> FromWorker {
    FromWorker::Done(match guarded(play) {
        Ok(Some(played)) => Finished::Played(played.into()),
        Ok(None) => Finished::Paused,
        Err(error) if error.is::<Broke>() => Finished::broken(task, format!("{error:#}")),
        Err(error) => Finished::Refused(format!("{error:#}")),
    })
}

/// A thread that panicked would never answer.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Broke("soundstage itself panicked; please report it".into()).into())
    })
}
