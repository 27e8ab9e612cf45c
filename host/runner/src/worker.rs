//! The worker's side. Each episode has a thread, on which it waits for its inputs; only one runs at a
//! time, so that a crash or a hang has one suspect.

use std::collections::HashMap;
use std::io::{BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::wire::group;
use soundstage_are::{Document, ToolRenaming};
use soundstage_driver::{Agent, Interrupt, Played, drive};
use soundstage_engine::{Broke, Catalog, Driver};
use soundstage_episode::{Build, Episode, Scenario};
use soundstage_trace::{Recording, SuppliedFiles};

use crate::line::{Line, Mail};
use crate::task::{
    Finished, FromWorker, Input, Locator, Report, Task, ToWorker, TraceForm, timeline,
};

/// What a main thread has, so that a pack behaves here as anywhere.
const STACK_BYTES: usize = 8 << 20;

/// Answers a parent until its input ends, and returns then even if an episode hangs.
pub fn serve(
    catalog: Arc<dyn Catalog + Send + Sync>,
    input: impl BufRead + Send + 'static,
    mut output: impl Write,
) -> Result<()> {
    let (post, mailbox) = channel();
    let (reader, mut lines) = (post.clone(), input.lines().map(Some).chain([None]));
    let mut waiting: HashMap<u64, Sender<Result<Input, Interrupt>>> = HashMap::new();
    thread::Builder::new()
        .spawn(move || lines.try_for_each(|line| reader.send(Mail::Parent(line)).ok()))?;
    loop {
        let line = match mailbox.recv()? {
            Mail::Parent(None) => return Ok(()),
            Mail::Parent(Some(line)) => line?,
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
        match serde_json::from_str(&line)? {
            ToWorker::Start(id, task) => {
                let (answers, inputs) = channel();
                waiting.insert(id, answers);
                let (catalog, line) =
                    (catalog.clone(), Arc::new(Line::new(id, post.clone(), inputs, task.soft)));
                thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                    let finished = panic::catch_unwind(AssertUnwindSafe(|| {
                        finish(&task, &*catalog, line.clone())
                    }));
                    let ours = |_| {
                        Finished::broken(
                            &task,
                            "soundstage itself panicked; please report it".into(),
                        )
                    };
                    line.tell(FromWorker::Done(finished.unwrap_or_else(ours)))
                })?;
            }
            ToWorker::Answer(id, answer) => {
                waiting
                    .get(&id)
                    .and_then(|episode| episode.send(answer).ok())
                    .context("no such episode")?;
            }
        }
    }
}

fn finish(task: &Task, catalog: &dyn Catalog, line: Arc<Line>) -> Finished {
    match play(task, catalog, line) {
        Ok(Some(report)) => Finished::Played(report.into()),
        Ok(None) => Finished::Paused,
        Err(error) if error.downcast_ref::<Broke>().is_some() => {
            Finished::broken(task, format!("{error:#}"))
        }
        Err(error) => Finished::Refused(format!("{error:#}")),
    }
}

fn play(task: &Task, catalog: &dyn Catalog, line: Arc<Line>) -> Result<Option<Report>> {
    let (files, noise) = (Arc::new(SuppliedFiles::new(task.files.as_deref())?), task.casting.noise);
    let build = Build {
        catalog,
        files: files.clone(),
        seed: task.seed,
        evaluators: task.evaluators.clone(),
        noise,
    };
    let (scenario, renaming, augmentation) = match &task.scenario {
        Locator::Pack(id) => {
            let config = task.config.clone().unwrap_or(json!({}));
            (
                Scenario::from_pack(&catalog.component(group::SCENARIO, id)?, &config, &build)?,
                ToolRenaming::default(),
                None,
            )
        }
        Locator::File(path) => {
            ensure!(task.config.is_none(), "{}: a scenario file takes no --config", task.name);
            let mut document = soundstage_are::read_file(path)?;
            let definition = &mut document.metadata.definition;
            definition.duration = task.duration.or(definition.duration);
            let renaming = noise.map(|_| document.tool_renaming()).transpose()?.unwrap_or_default();
            let scenario = document.to_scenario(&build).with_context(|| task.name.clone())?;
            (scenario, renaming, document.augmentation.filter(|_| noise.is_some()))
        }
    };

    let driver = if task.casting.agent == Agent::Oracle { Driver::Oracle } else { Driver::Agent };
    let mut episode = Episode::at_start(Arc::new(scenario), driver, task.settings, line.clone());
    let played = drive(&mut episode, &task.casting, &renaming, catalog, &*line)?;
    let Some(Played { mut outcome, messages }) = played.filter(|_| !line.was_paused()) else {
        return Ok(None);
    };
    outcome.warnings.extend(files.warning());

    let agent = soundstage_trace::Agent {
        name: task.casting.agent.name().into(),
        model: task.model.clone(),
        messages,
    };
    let answers = line.answers();
    let recording = Recording {
        episode: &episode,
        outcome: &outcome,
        agent,
        soft: task.soft,
        answers,
        files: &files,
        noise,
    };
    let (mut world, mut unseen) = (None, Vec::new());
    let trace = match &task.trace {
        TraceForm::None => None,
        TraceForm::Whole => {
            let mut document;
            (document, unseen) = recording.whole()?;
            document.augmentation = augmentation;
            Some(document)
        }
        TraceForm::Linked(Some(digest)) => Some(recording.linked(digest)?),
        TraceForm::Linked(None) => {
            let text = serde_json::to_string(&Document::of(episode.scenario())?.0)?;
            let digest = blake3::hash(text.as_bytes()).to_hex()[..32].to_owned();
            Some(recording.linked(&world.insert((digest, text)).0)?)
        }
    };
    let trace = trace.map(|document| serde_json::to_string(&document)).transpose()?;
    let timeline = task.timeline.then(|| (episode.world().plan().start, timeline(episode.world())));
    Ok(Some(Report { outcome, trace, world, unseen, timeline }))
}
