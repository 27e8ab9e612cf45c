//! The worker's side of a [`Held`](crate::Held) episode.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use anyhow::Result;
use parking_lot::Mutex;
use serde_json::json;
use soundstage_api::wire::{Caller, Object};
use soundstage_engine::{Catalog, Json};
use soundstage_episode::driver::Driven;
use soundstage_episode::{Action, Effort, Episode, Limit, Observation};

use crate::line::Line;
use crate::playing::Built;
use crate::protocol::FromWorker;
use crate::scene::{Act, Fault, Offer, Refusal, Scene};
use crate::task::{Played, Task, TraceForm};

/// How many scenarios stay built while no episode plays them.
const SPARE_SCENARIOS: usize = 8;

/// Built scenarios, so that a thousand episodes of one are forks of one world. The latest is last.
#[derive(Default)]
pub struct Shelf(Mutex<Vec<(String, Arc<Built>)>>);

impl Shelf {
    fn get(&self, task: &Task, catalog: &dyn Catalog) -> Result<Arc<Built>> {
        // A trace holds the files that were read, and those must be its own episode's.
        if task.trace != TraceForm::None {
            return Built::new(task, catalog).map(Arc::new);
        }
        let Task { scenario, config, seed, duration, files, evaluators, .. } = task;
        let key = json!([scenario, config, seed, duration, files, evaluators]).to_string();
        let kept = self.0.lock().extract_if(.., |(its, _)| *its == key).next();
        let built = match kept {
            Some((_, built)) => built,
            None => Built::new(task, catalog)?.into(),
        };
        let mut shelf = self.0.lock();
        shelf.push((key, built.clone()));
        let older = shelf.len().saturating_sub(SPARE_SCENARIOS);
        shelf.extract_if(..older, |(_, built)| Arc::strong_count(built) == 1).for_each(drop);
        Ok(built)
    }
}

/// Shows a scene for each act, and has it judged after [`Act::Finish`]. `None` if the parent let go of it.
pub fn hold(
    task: &Task,
    catalog: &dyn Catalog,
    shelf: &Shelf,
    line: Arc<Line>,
    acts: Receiver<Act>,
) -> Result<Option<Played>> {
    let built = shelf.get(task, catalog)?;
    let mut episode = Episode::start(built.scenario.clone(), task.settings, line.clone());
    let mut tools = Some(serde_json::to_string(&offers(&episode))?);
    let mut scene = scene_of(episode.observe(None), Fault::Declined);
    let (mut effort, mut messages) = (Effort::default(), Vec::new());
    loop {
        if !scene.done && task.casting.limits.steps.is_some_and(|limit| effort.steps >= limit) {
            (scene.done, effort.limit) = (true, Some(Limit::Steps));
        }
        line.tell(FromWorker::Show(scene, tools.take()));
        let Ok(act) = acts.recv() else { return Ok(None) };
        let said = (task.trace != TraceForm::None).then(|| json!(act));
        let (action, fault) = match act {
            Act::Finish => break,
            Act::Call { tool, args } => {
                let fault = fault_of(&episode, &tool, &args);
                (Action::Call { tool, args: Json::of(&args) }, fault)
            }
            Act::Wait(seconds) => (Action::Wait(seconds), Fault::Declined),
            Act::Idle => (Action::Idle, Fault::Declined),
        };
        messages.extend(said);
        scene = scene_of(episode.step(action), fault);
        effort.steps += 1;
        effort.malformed +=
            u64::from(fault != Fault::Declined && matches!(scene.answer, Some(Err(_))));
    }

    let mut outcome = episode.finish();
    outcome.add_effort(effort);
    built.record(task, &episode, Driven { outcome, messages }, &line).map(Some)
}

fn offers(episode: &Episode) -> Vec<Offer> {
    let cast = episode.world().cast();
    let offer = |(target, spec)| Offer { spec, read_only: cast.tool(target).read_only };
    episode.tools().into_iter().map(offer).collect()
}

/// What is to blame if this call fails.
fn fault_of(episode: &Episode, tool: &str, args: &Object) -> Fault {
    let cast = episode.world().cast();
    match cast.offered(tool, |tool| tool.is_for(Caller::Agent)) {
        Err(_) => Fault::NoSuchTool,
        Ok(target) if cast.tool(target).faults(args, |_| false).is_empty() => Fault::Declined,
        Ok(_) => Fault::Arguments,
    }
}

fn scene_of(observation: Observation, fault: Fault) -> Scene {
    let Observation { result, error, time, notifications, done } = observation;
    let refusal = error.map(|message| Err(Refusal { fault, message }));
    Scene { answer: refusal.or(result.map(|json| Ok(json.to_string()))), time, notifications, done }
}
