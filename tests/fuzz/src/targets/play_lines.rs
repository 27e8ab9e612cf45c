//! The JSON lines of `play` and of an agent's program: played, judged, exported and replayed.

use std::cell::RefCell;

use anyhow::Result;
use soundstage_api::model::{Conversation, Reply};
use soundstage_engine::{Driver, Json};
use soundstage_episode::driver::lines::{self, Request};
use soundstage_episode::driver::{Agent, Interrupt, Outside, Timed, drive};
use soundstage_episode::{Action, Settings};

use crate::{invariants, rig};

/// Stands for a program, and starts none.
struct Lines<'a>(RefCell<&'a [u8]>);

impl Outside for Lines<'_> {
    fn think(&self, _: bool, _: Conversation) -> Result<Timed<Reply>, Interrupt> {
        unreachable!("a program has no model")
    }

    fn converse(&self, _: String, _: f64) -> Result<Timed<Option<String>>, Interrupt> {
        let line = lines::read(&mut *self.0.borrow_mut()).unwrap();
        Ok(Timed { value: line.map(Result::unwrap_or_default), seconds: 0.0 })
    }
}

pub fn run(input: &[u8]) -> Result<()> {
    let mut episode = rig::begin(&rig::ERRAND, Driver::Agent, Settings::default());
    let (casting, program) = (rig::casting(Agent::client("lines")), Lines(input.into()));
    let played = drive(&mut episode, &casting, &Default::default(), &*rig::REGISTRY, &program)?;
    invariants::replays_alike(&episode, &played.unwrap().outcome, None);
    play_for_debugging(input)
}

fn play_for_debugging(mut input: &[u8]) -> Result<()> {
    let (mut episode, mut refusal) = (rig::debug(&rig::ERRAND), Ok(()));
    episode.observe(None);
    while let Some(line) = lines::read(&mut input)? {
        let observation = match line.and_then(|line| lines::parse(&line)) {
            Ok(Request::Finish) => break,
            Ok(Request::Call { tool, args }) => {
                episode.step(Action::Call { tool, args: Json::of(&args) })
            }
            Ok(Request::Wait(seconds)) => episode.step(Action::Wait(seconds)),
            Ok(Request::State(app)) => {
                let world = episode.world();
                let state = world.cast().app(&app).and_then(|app| world.saved_state(app));
                episode.observe(Some(state.map_err(|error| error.to_string())))
            }
            Err(error) => {
                refusal = Err(error);
                continue;
            }
        };
        Json::of(&observation);
    }
    let outcome = episode.finish();
    invariants::replays_alike(&episode, &outcome, None);
    refusal
}
