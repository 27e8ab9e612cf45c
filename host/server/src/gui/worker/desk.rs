//! Where the episode waits for its cues, and answers the server's looks meanwhile.

use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use soundstage_episode::{Input, Inputs, Interrupt, Outcome, Request, Scenario};
use soundstage_models::judge::{Fallback, Referee};
use soundstage_worker::Parent;

use super::film::Film;
use super::look::look;
use crate::gui::protocol::{Cue, Progress, Standing};

pub struct Desk {
    parent: Arc<Parent>,
    film: Mutex<Film>,
    /// It asks through this channel.
    referee: OnceLock<Arc<Referee>>,
}

impl Desk {
    pub fn new(parent: Arc<Parent>, scenario: Arc<Scenario>, soft: Fallback) -> Arc<Self> {
        let desk =
            Arc::new(Self { parent, film: Film::new(scenario).into(), referee: OnceLock::new() });
        desk.referee.get_or_init(|| Referee::asking(desk.clone(), None, soft).into());
        desk
    }

    pub fn film(&self) -> MutexGuard<'_, Film> {
        self.film.lock()
    }

    pub fn referee(&self) -> &Arc<Referee> {
        self.referee.wait()
    }

    /// Reports what has happened since the last cue.
    pub fn next_cue(&self, standing: Standing) -> Result<Cue, Interrupt> {
        let mut film = self.film();
        let progress = Progress { steps: film.take_new_steps(), now: film.head.now(), standing };
        let cue = self.parent.ask_client(&progress, |question| {
            look(&film, self.referee(), serde_json::from_str(question)?)
        });
        film.cues += 1;
        cue
    }

    pub fn conclude(&self, outcome: Outcome) {
        self.film().is_over = true;
        while self.next_cue(Standing::Over(outcome.clone().into())).is_ok() {}
    }
}

/// An answer is a cue like any other, so that a branch has it too.
impl Inputs for Desk {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        const UNREPEATABLE: &str = "the episode went another way when it was played again; \
                                    `soundstage check` finds packs that do that";
        match self.next_cue(Standing::Needs(request))? {
            Cue::Answer(answer) => answer,
            _ => Err(Interrupt::Failed(UNREPEATABLE.into())),
        }
    }
}
