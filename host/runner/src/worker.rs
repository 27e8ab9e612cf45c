//! The worker's side. Each episode has a thread, on which it waits for its inputs; only one runs at a
//! time, so that a crash or a hang has one suspect.

use std::collections::{BTreeMap, HashMap};
use std::io::{BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::group;
use soundstage_are::{Document, ToolRenaming};
use soundstage_driver::{Agent, Interrupt, Outside, Played, Timed, drive};
use soundstage_engine::{Broke, Catalog, Driver};
use soundstage_episode::{Build, Episode, Scenario};
use soundstage_judge::{Question, Ruling, TextJudge};
use soundstage_text_judge::{Answer, Fallback};
use soundstage_trace::{Recording, SuppliedFiles};

use crate::task::{
    Finished, FromWorker, Input, Locator, Need, Report, Task, ToWorker, TraceForm, timeline,
};

/// What a main thread has, so that a pack behaves here as anywhere.
const STACK_BYTES: usize = 8 << 20;

/// Answers a parent until its input ends.
pub fn serve(
    catalog: Arc<dyn Catalog + Send + Sync>,
    input: impl BufRead,
    mut output: impl Write,
) -> Result<()> {
    let (to_parent, from_episodes) = channel();
    let mut waiting: HashMap<u64, Sender<Result<Input, Interrupt>>> = HashMap::new();
    for line in input.lines() {
        let id = match serde_json::from_str(&line?)? {
            ToWorker::Start(id, task) => {
                let (answers, inputs) = channel();
                waiting.insert(id, answers);
                let (catalog, to_parent) = (catalog.clone(), to_parent.clone());
                thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
                    let line = Arc::new(Line::new(to_parent.clone(), inputs, task.soft));
                    let finished =
                        panic::catch_unwind(AssertUnwindSafe(|| finish(&task, &*catalog, line)));
                    let ours = |_| {
                        Finished::broken(
                            &task,
                            "soundstage itself panicked; please report it".into(),
                        )
                    };
                    to_parent.send(FromWorker::Done(finished.unwrap_or_else(ours)))
                })?;
                id
            }
            ToWorker::Answer(id, answer) => {
                waiting
                    .get(&id)
                    .and_then(|episode| episode.send(answer).ok())
                    .context("no such episode")?;
                id
            }
        };
        let news = from_episodes.recv()?;
        if matches!(news, FromWorker::Done(_)) {
            waiting.remove(&id);
        }
        output.write_all((serde_json::to_string(&news)? + "\n").as_bytes())?;
        output.flush()?;
    }
    Ok(())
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
    let Some(Played { mut outcome, messages }) = played.filter(|_| !line.state().paused) else {
        return Ok(None);
    };
    outcome.warnings.extend(files.warning());

    let agent = soundstage_trace::Agent {
        name: task.casting.agent.name().into(),
        model: task.model.clone(),
        messages,
    };
    let answers = line.state().answers.values().cloned().collect();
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

/// One episode's line to the parent.
struct Line {
    to_parent: Sender<FromWorker>,
    inputs: Mutex<Receiver<Result<Input, Interrupt>>>,
    soft: Fallback,
    state: Mutex<Judged>,
}

#[derive(Default)]
struct Judged {
    rulings: HashMap<String, Ruling>,
    answers: BTreeMap<String, Answer>,
    /// A question went unanswered because the batch is stopping, so the verdict means nothing.
    paused: bool,
}

impl Line {
    fn new(
        to_parent: Sender<FromWorker>,
        inputs: Receiver<Result<Input, Interrupt>>,
        soft: Fallback,
    ) -> Self {
        Self { to_parent, inputs: inputs.into(), soft, state: Mutex::default() }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, Judged> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask(&self, need: Need) -> Result<Input, Interrupt> {
        self.to_parent.send(FromWorker::Ask(need)).map_err(|_| Interrupt::Paused)?;
        self.inputs
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .recv()
            .unwrap_or(Err(Interrupt::Paused))
    }
}

fn mismatch() -> Interrupt {
    Interrupt::Failed("the journal answers another question; delete it".into())
}

impl Outside for Line {
    fn think(
        &self,
        is_expert: bool,
        conversation: Conversation,
    ) -> Result<Timed<Reply>, Interrupt> {
        match self.ask(Need::Think { is_expert, conversation })? {
            Input::Think(thought) => Ok(thought),
            _ => Err(mismatch()),
        }
    }

    fn converse(&self, line: String, patience: f64) -> Result<Timed<Option<String>>, Interrupt> {
        match self.ask(Need::Converse { line, patience })? {
            Input::Converse(said) => Ok(said),
            _ => Err(mismatch()),
        }
    }
}

impl TextJudge for Line {
    fn rule(&self, question: &Question) -> Ruling {
        let (key, mut state) = (question.key(), self.state());
        if let Some(ruling) = state.rulings.get(&key) {
            return ruling.clone();
        }
        let answer = self.ask(Need::Judge(question.clone())).and_then(|input| match input {
            Input::Judge(consultation) => Ok(consultation.answer),
            _ => Err(mismatch()),
        });
        let ruling = match answer {
            Ok(None) => self.soft.ruling(),
            Ok(Some(answer)) => state.answers.entry(key.clone()).or_insert(answer).ruling(),
            Err(Interrupt::Failed(error)) => Ruling::Error(error),
            Err(Interrupt::Paused) => {
                state.paused = true;
                Ruling::Error("the run was paused".into())
            }
        };
        state.rulings.entry(key).or_insert(ruling).clone()
    }
}
