//! A reply on each line: a response's body in any provider's format, or else the model's own words.
//! Both agents act on them, and so do a society and the judge.

use std::sync::{Arc, LazyLock, Mutex};

use anyhow::Result;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Reply};
use soundstage_api::wire::{ComponentSpec, group};
use soundstage_engine::Catalog;
use soundstage_episode::Agent;
use soundstage_episode::Interrupt;
use soundstage_episode::Timed;
use soundstage_episode::judge::Answer;
use soundstage_episode::judge::Question;
use soundstage_episode::society::{Access, Environment, Immediate, Society};
use soundstage_episode::{Input, Inputs, Request};
use soundstage_episode::{Scenario, Settings};
use soundstage_models::{Format, ModelSpec, check_status};

use crate::invariants;
use crate::rig::{self, REGISTRY};

const MAX_REPLIES: usize = 6;
const SPENT: &str = "there are no more replies";

/// It has few tools, so requests are quick to make, and a picture to show to the model.
static PICTURES: LazyLock<Arc<Scenario>> = LazyLock::new(|| {
    let component = REGISTRY.component(group::SCENARIO, "scenario_find_image_file").unwrap();
    Arc::new(Scenario::from_pack(&component, &json!({"text_files": 1}), &rig::build()).unwrap())
});

/// Stands for a model, and calls none.
struct Replies(Mutex<std::vec::IntoIter<String>>);

impl Replies {
    fn next(&self, conversation: &Conversation) -> Result<Reply, String> {
        let line = &self.0.lock().unwrap().next().ok_or(SPENT)?;
        let Ok(body) = check_status(200, line) else { return Ok(words(line)) };
        let read = |format: Format| Some((format, format.reply(&body, conversation).ok()?));
        let Some((format, reply)) = Format::ALL.into_iter().find_map(read) else {
            return Ok(words(line));
        };
        // Earlier replies go back to the server in each request.
        format.request(&ModelSpec::default(), conversation);
        Ok(reply)
    }
}

fn words(line: &str) -> Reply {
    Reply::of_text(line.replace('\r', "\n"))
}

impl Inputs for Replies {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let Request::Think { conversation, .. } = request else {
            unreachable!("it has only a model")
        };
        Ok(Input::Think(Timed {
            value: self.next(&conversation).map_err(Interrupt::Failed)?,
            seconds: 0.0,
        }))
    }
}

pub fn run(input: &[u8]) -> Result<()> {
    let lines: Vec<_> =
        str::from_utf8(input)?.split('\n').take(MAX_REPLIES).map(String::from).collect();
    let replies = || Replies(lines.clone().into_iter().into());
    for id in ["default", "react"] {
        act(id, replies())?;
    }
    live(replies)?;
    for line in &lines {
        for status in [400, 403, 429, 500] {
            check_status(status, line).unwrap_err();
        }
    }
    let question = Question::Content { requirement: String::new(), text: String::new() };
    let (key, model, accepted) = (question.key(), String::new(), false);
    let replies = lines.iter().map(|line| words(line).text).collect();
    soundstage_models::judge::ruling(&Answer { key, question, model, accepted, replies });
    Ok(())
}

fn act(id: &str, replies: Replies) -> Result<()> {
    let agent = Agent::Pack(ComponentSpec { id: id.into(), config: json!({}) });
    let (episode, outcome) = rig::play(&PICTURES, Settings::default(), agent, replies)?;
    invariants::nothing_broke(episode.world());
    // A bad reply is the model's mistake, and never an error of the agent.
    let ran_dry = outcome.reasons.iter().all(|reason| reason.ends_with(SPENT));
    assert!(!outcome.is_broken() || ran_dry, "the agent broke: {:?}", outcome.reasons);
    Ok(())
}

/// A resident's step, the coordinator and a questionnaire, each of which gets the replies from the first.
fn live(replies: impl Fn() -> Replies) -> Result<()> {
    let environments = ["SimpleEnv", "AdvancedEnv"].map(Environment::of);
    let mut society = Society::new(&*REGISTRY, 0, 0.0, &environments)?;
    for (id, kind) in [(1, "PersonAgent"), (2, "SimpleAgent")] {
        let profile = to_raw_value(&json!({"name": "Ana"}))?;
        society.add(id, &REGISTRY.component(group::RESIDENT, kind)?, profile.into())?;
    }
    let questions = ["choice", "integer", "json", "float"].map(|kind| {
        json!({"id": kind, "prompt": "?", "response_type": kind, "choices": ["Yes", "Not yet"]})
    });
    let questions: Vec<_> = serde_json::from_value(Value::from_iter(questions))?;
    for occasion in 0..3 {
        let replies = replies();
        let mut model = Immediate::new(|conversation: &Conversation| replies.next(conversation));
        let outside =
            &mut soundstage_episode::society::SocietyIo { model: Some(&mut model), witness: None };
        let done = match occasion {
            0 => society.step(1.0, outside),
            1 => society.coordinate("Act.", Access::ReadWrite, outside).map(drop),
            _ => society.poll(&[2], &questions, outside).map(drop),
        };
        done.unwrap_or_else(|error| panic!("a reply stopped the society: {error:#}"));
    }
    Ok(())
}
