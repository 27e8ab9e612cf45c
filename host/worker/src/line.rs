//! How an episode in a worker reaches models, programs and the judge: by asking the parent.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::{Receiver, Sender};

use parking_lot::Mutex;
use soundstage_api::experiment::Prompt;
use soundstage_api::model::{Conversation, Reply};
use soundstage_episode::driver::{Interrupt, Outside, Timed};
use soundstage_episode::judge::{Question, Ruling, TextJudge};
use soundstage_models::judge::{Answer, Fallback};

use crate::protocol::{FromWorker, Input, Need};

/// What a worker's main thread waits for.
pub enum Mail {
    /// `None` is the end of the input.
    Parent(Option<std::io::Result<String>>),
    Episode(u64, FromWorker),
}

/// One episode's line to the parent.
pub struct Line {
    id: u64,
    post: Sender<Mail>,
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
    pub fn new(
        id: u64,
        post: Sender<Mail>,
        inputs: Receiver<Result<Input, Interrupt>>,
        soft: Fallback,
    ) -> Self {
        Self { id, post, inputs: inputs.into(), soft, state: Mutex::default() }
    }

    pub fn tell(&self, news: FromWorker) {
        let _ = self.post.send(Mail::Episode(self.id, news));
    }

    pub fn was_paused(&self) -> bool {
        self.state.lock().paused
    }

    /// The judge model's answers, for the trace.
    pub fn answers(&self) -> Vec<Answer> {
        self.state.lock().answers.values().cloned().collect()
    }

    pub fn prompt(&self, prompt: Prompt) -> Result<Timed<Reply>, Interrupt> {
        self.ask_model(Need::Prompt(prompt))
    }

    fn ask_model(&self, need: Need) -> Result<Timed<Reply>, Interrupt> {
        match self.ask(need)? {
            Input::Think(thought) => Ok(thought),
            _ => Err(mismatch()),
        }
    }

    pub fn ask(&self, need: Need) -> Result<Input, Interrupt> {
        self.tell(FromWorker::Ask(need));
        self.inputs.lock().recv().unwrap_or(Err(Interrupt::Paused))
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
        self.ask_model(Need::Think { is_expert, conversation })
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
        let (key, mut state) = (question.key(), self.state.lock());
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
            Err(Interrupt::Failed(error) | Interrupt::ContextFull(error)) => Ruling::Error(error),
            Err(Interrupt::Paused) => {
                state.paused = true;
                Ruling::Error("the run was paused".into())
            }
        };
        state.rulings.entry(key).or_insert(ruling).clone()
    }
}
