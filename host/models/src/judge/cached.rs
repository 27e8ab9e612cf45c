//! Where a ruling comes from: a kept answer, else the model, else the fallback.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_episode::judge::{Answer, Consultation, Question, Ruling, TextJudge};
use soundstage_episode::{Input, Inputs, Interrupt, Request};

use crate::Client;
use crate::judge::answer::ruling;
use crate::judge::voting::VotingJudge;

/// The ruling when there is no model and no kept answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fallback {
    #[default]
    Undecided,
    Accept,
    Reject,
}

impl Fallback {
    /// The ruling on a question that has no [`Answer`].
    pub fn ruling(self) -> Ruling {
        match self {
            Fallback::Undecided => Ruling::Undecided,
            Fallback::Accept => Ruling::Accept,
            Fallback::Reject => Ruling::Reject("`--soft reject` settled it without a model".into()),
        }
    }
}

/// Why the judge model gave no answer.
#[derive(Clone, Debug, PartialEq)]
pub struct JudgeError {
    /// The cause, then the cure.
    pub message: String,
    /// A bad key or a spent quota: no later question can be answered, so a batch should stop.
    pub fatal: bool,
}

type Consult = dyn Fn(&Question) -> Result<Consultation, JudgeError> + Send + Sync;

/// The text judge of one episode or trace, through every door.
pub struct CachedJudge {
    ask: Option<Arc<Consult>>,
    /// The name of the model that answers, where there is known to be one.
    model: Option<String>,
    fallback: Fallback,
    remembered: Mutex<HashMap<String, Answer>>,
    /// Errors too, because a question must get the same ruling each time.
    settled: Mutex<BTreeMap<String, Result<Consultation, JudgeError>>>,
}

impl CachedJudge {
    /// The majority of `votes` decides. At least one is taken, and one more after a tie.
    pub fn new(model: Option<Client>, votes: u32, fallback: Fallback) -> Self {
        let label = model.as_ref().map(Client::label);
        let voting = model.map(|client| VotingJudge::new(client, votes));
        Self::with(
            voting.map(|voting| Arc::new(move |it: &_| voting.consult(it)) as _),
            label,
            fallback,
        )
    }

    pub fn has_model(&self) -> bool {
        self.model.is_some()
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// A judge for another episode or trace. It shares the model and what the model has answered,
    /// but has remembered and used nothing.
    pub fn fresh(&self) -> Self {
        Self::with(self.ask.clone(), self.model.clone(), self.fallback)
    }

    /// One whose questions are an episode's inputs.
    pub fn asking(inputs: Arc<dyn Inputs>, model: Option<String>, fallback: Fallback) -> Self {
        let ask = move |question: &Question| match inputs.ask(Request::Judge(question.clone())) {
            Ok(Input::Judge(consultation)) => Ok(*consultation),
            other => {
                let message = other.err().unwrap_or_else(Interrupt::mismatch).into_message();
                Err(JudgeError { message, fatal: false })
            }
        };
        Self::with(Some(Arc::new(ask)), model, fallback)
    }

    /// One that knows all of this one's answers, and asks nobody.
    pub fn offline(&self) -> Self {
        let offline = Self::with(None, None, self.fallback);
        offline.remember(self.remembered.lock().values().cloned().chain(self.used()));
        offline
    }

    fn with(ask: Option<Arc<Consult>>, model: Option<String>, fallback: Fallback) -> Self {
        Self { ask, model, fallback, remembered: Mutex::default(), settled: Mutex::default() }
    }

    /// What the model spent on the answers that it gave, if it gave any.
    pub fn usage(&self) -> Option<Usage> {
        let settled = self.settled.lock();
        let mut spent = Usage::default();
        settled.values().flatten().for_each(|consultation| spent += consultation.usage);
        Some(spent).filter(|spent| spent.total() > 0)
    }

    /// Why the model gave no answer, by the question's key.
    pub fn failures(&self) -> BTreeMap<String, String> {
        let settled = self.settled.lock();
        let failed = settled.iter().filter_map(|(key, it)| Some((key, it.as_ref().err()?)));
        failed.map(|(key, error)| (key.clone(), error.message.clone())).collect()
    }

    pub fn remember_failures(&self, failures: BTreeMap<String, String>) {
        let failed = |(key, message)| (key, Err(JudgeError { message, fatal: false }));
        self.settled.lock().extend(failures.into_iter().map(failed));
    }

    /// Takes the answers that a trace has kept, unless they are another model's than this judge's.
    pub fn remember(&self, answers: impl IntoIterator<Item = Answer>) {
        for answer in answers {
            if self.model.as_ref().is_none_or(|model| *model == answer.model) {
                // A file can be edited, and an answer is good only for the question beside it.
                let key = answer.question.key();
                self.remembered.lock().insert(key.clone(), Answer { key, ..answer });
            }
        }
    }

    /// The answer to a question and its cost. Blocks while the model is asked.
    pub fn consult(&self, question: &Question) -> Result<Consultation, JudgeError> {
        let key = question.key();
        if let Some(outcome) = self.settled.lock().get(&key) {
            return outcome.clone();
        }
        let remembered = self.remembered.lock().get(&key).cloned();
        let outcome = match (remembered, &self.ask) {
            (answer @ Some(_), _) => Ok(Consultation { answer, ..Consultation::default() }),
            (None, Some(ask)) => ask(question),
            (None, None) => return Ok(Consultation::default()),
        };
        // Another thread may have settled it meanwhile, and the first outcome stands.
        self.settled.lock().entry(key).or_insert(outcome).clone()
    }

    /// Every answer that a ruling came from, once each, in the order of their keys.
    pub fn used(&self) -> Vec<Answer> {
        self.settled.lock().values().flatten().filter_map(|it| it.answer.clone()).collect()
    }
}

impl TextJudge for CachedJudge {
    fn rule(&self, question: &Question) -> Ruling {
        match self.consult(question) {
            Ok(Consultation { answer: Some(answer), .. }) => ruling(&answer),
            Ok(_) => self.fallback.ruling(),
            Err(error) => Ruling::Error(error.message),
        }
    }
}
