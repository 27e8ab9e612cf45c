//! Where the episode waits for its commands, and answers the server's looks meanwhile.

use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use soundstage_episode::{Input, Inputs, Interrupt, Outcome, Request, Scenario};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_worker::Parent;

use super::history::History;
use super::look::look;
use crate::gui::protocol::{Command, Progress, Waiting};

pub struct ServerChannel {
    parent: Arc<Parent>,
    history: Mutex<History>,
    /// The command that has ended the player's part.
    exit: Mutex<Option<Command>>,
    /// It asks through this channel.
    judge: OnceLock<Arc<CachedJudge>>,
}

impl ServerChannel {
    pub fn new(parent: Arc<Parent>, scenario: Arc<Scenario>, soft: Fallback) -> Arc<Self> {
        let channel = Arc::new(Self {
            parent,
            history: History::new(scenario).into(),
            exit: Mutex::default(),
            judge: OnceLock::new(),
        });
        channel.judge.get_or_init(|| CachedJudge::asking(channel.clone(), None, soft).into());
        channel
    }

    pub fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock()
    }

    pub fn judge(&self) -> &Arc<CachedJudge> {
        self.judge.wait()
    }

    pub fn take_exit(&self) -> Option<Command> {
        self.exit.lock().take()
    }

    /// Reports what has happened since the last command. One that ends the player's part interrupts them.
    pub fn next_command(&self, waiting: Waiting) -> Result<Command, Interrupt> {
        let mut history = self.history();
        let progress =
            Progress { steps: history.take_new_steps(), now: history.head.now(), waiting };
        let command = self.parent.ask_client(&progress, |question| {
            look(&history, self.judge(), serde_json::from_str(question)?)
        });
        history.commands += 1;
        match command? {
            exit @ (Command::SetPlayer(_) | Command::Finish) => {
                *self.exit.lock() = Some(exit);
                Err(Interrupt::Paused)
            }
            command => Ok(command),
        }
    }

    pub fn conclude(&self, outcome: Outcome) {
        self.history().is_over = true;
        while self.next_command(Waiting::Over(outcome.clone().into())).is_ok() {}
    }
}

/// An answer is a command like any other, so that a branch has it too.
impl Inputs for ServerChannel {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        const UNREPEATABLE: &str = "the episode went another way when it was played again; \
                                    `soundstage check` finds packs that do that";
        match self.next_command(Waiting::Needs(request))? {
            Command::Answer(answer) => answer,
            _ => Err(Interrupt::Failed(UNREPEATABLE.into())),
        }
    }
}
