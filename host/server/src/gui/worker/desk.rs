//! Where the episode waits for its cues, and answers the server's looks meanwhile.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use parking_lot::{Mutex, MutexGuard};
use soundstage_episode::driver::Interrupt;
use soundstage_episode::judge::{Question, Ruling, TextJudge};
use soundstage_episode::{Outcome, Scenario};
use soundstage_models::judge::{Answer, Fallback, Referee};
use soundstage_worker::{Input, Need};

use super::film::Film;
use super::look::look;
use crate::gui::protocol::{Cue, FromWorker, Progress, Standing, ToWorker};

pub struct Wire {
    pub mailbox: Receiver<ToWorker>,
    pub output: Box<dyn Write + Send>,
}

impl Wire {
    pub fn send(&mut self, news: &FromWorker) {
        let line = serde_json::to_string(news).expect("the protocol's types serialize") + "\n";
        // If the server has gone, the end of the input is on its way.
        let _ = self.output.write_all(line.as_bytes()).and_then(|()| self.output.flush());
    }

    fn receive(&self) -> ToWorker {
        // The process ends with its input, and this thread with it.
        self.mailbox.recv().unwrap_or_else(|_| {
            loop {
                std::thread::park();
            }
        })
    }
}

pub struct Desk {
    wire: Mutex<Wire>,
    film: Mutex<Film>,
    /// Knows the judge model's answers so far, and asks nobody.
    referee: Referee,
    /// The questions that have been put, each with the failure of the judge model if it failed.
    asked: Mutex<HashMap<String, Option<String>>>,
}

impl Desk {
    pub fn new(wire: Wire, scenario: Arc<Scenario>, soft: Fallback) -> Self {
        let (film, referee) = (Film::new(scenario).into(), Referee::new(None, 1, soft));
        Self { wire: wire.into(), film, referee, asked: Mutex::default() }
    }

    pub fn film(&self) -> MutexGuard<'_, Film> {
        self.film.lock()
    }

    pub fn remember(&self, answers: &[Answer]) {
        self.asked.lock().extend(answers.iter().map(|answer| (answer.question.key(), None)));
        self.referee.remember(answers.iter().cloned());
    }

    pub fn answers(&self) -> Vec<Answer> {
        self.referee.used()
    }

    /// Reports what has happened since the last cue.
    pub fn next_cue(&self, standing: Standing) -> Cue {
        let (mut wire, mut film) = (self.wire.lock(), self.film());
        let (steps, now) = (film.take_new_steps(), film.head.now());
        wire.send(&FromWorker::Progress(Progress { steps, now, standing }));
        loop {
            match wire.receive() {
                ToWorker::Cue(cue) => {
                    film.cues += 1;
                    return cue;
                }
                ToWorker::Look(question) => {
                    wire.send(&match look(&film, &self.referee, question) {
                        Ok(seen) => FromWorker::Seen(seen),
                        Err(error) => FromWorker::Refused(format!("{error:#}")),
                    })
                }
            }
        }
    }

    pub fn ask(&self, need: Need) -> Result<Input, Interrupt> {
        match self.next_cue(Standing::Needs(need)) {
            Cue::Answer(answer) => answer,
            _ => Err(unrepeatable()),
        }
    }

    /// Stays to be looked at.
    pub fn conclude(&self, outcome: Outcome) -> ! {
        self.film().is_over = true;
        loop {
            self.next_cue(Standing::Over(outcome.clone().into()));
        }
    }
}

pub fn unrepeatable() -> Interrupt {
    Interrupt::Failed("the episode went another way when it was played again; `soundstage check` finds packs that do that".into())
}

impl TextJudge for Desk {
    fn rule(&self, question: &Question) -> Ruling {
        let key = question.key();
        let known = self.asked.lock().get(&key).cloned();
        let failure = known.unwrap_or_else(|| match self.ask(Need::Judge(question.clone())) {
            Ok(Input::Judge(consultation)) => {
                self.referee.remember(consultation.answer);
                None
            }
            Err(Interrupt::Failed(error)) => Some(error),
            _ => Some("the judge model gave no answer".into()),
        });
        self.asked.lock().insert(key, failure.clone());
        failure.map_or_else(|| self.referee.rule(question), Ruling::Error)
    }
}
