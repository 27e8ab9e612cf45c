//! The JSON lines of `play` and of an agent's program: played, judged, exported and replayed.

use std::io::Cursor;
use std::sync::Mutex;

use anyhow::{Result, bail};
use soundstage_episode::{
    Action, Agent, Input, Inputs, Interrupt, Request, Settings, Timed, lines,
};

use crate::{invariants, rig};

/// Stands for a program, and starts none.
struct Lines(Mutex<Cursor<Vec<u8>>>);

impl Inputs for Lines {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let Request::Act(turn) = request else { unreachable!("a program has no model") };
        lines::show(turn.offer.as_ref(), &turn.observation);
        let value = lines::read(&mut *self.0.lock().unwrap()).unwrap();
        Ok(Input::Act(Timed { value, seconds: 0.0 }))
    }
}

pub fn run(mut input: &[u8]) -> Result<()> {
    for debug in [false, true] {
        let (settings, program) =
            (Settings { debug, ..Settings::default() }, Lines(Cursor::new(input.into()).into()));
        let (episode, outcome) =
            rig::play(&rig::ERRAND, settings, Agent::client("lines"), program)?;
        invariants::replays_alike(&episode, &outcome);
    }
    while let Some(line) = lines::read(&mut input)? {
        if let Action::Unreadable(why) = lines::parse(&line) {
            bail!(why);
        }
    }
    Ok(())
}
