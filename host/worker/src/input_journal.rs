//! All that one job has taken from outside: asked once, and kept.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_engine::FileSource;
use soundstage_episode::{Input, Interrupt, Outcome, Request, Timed};
use soundstage_formats::{HOST, digest, first_release};
use soundstage_scenarios::trace::SuppliedFiles;

use crate::Journal;

/// What an episode took that its outcome does not tell, since equal runs may differ in it.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Spent {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub judge_tokens: Option<Usage>,
    /// Of the tokens that have a price.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The same for the user's model, which is no part of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_cost: Option<f64>,
    #[serde(skip)]
    pub user_seconds: f64,
    #[serde(skip)]
    pub model_seconds: f64,
    #[serde(skip)]
    pub judge_seconds: f64,
    #[serde(skip)]
    pub simulation_seconds: f64,
}

/// A line of a run folder's journal.
#[derive(Serialize, Deserialize)]
struct Stored<I = Input> {
    need: String,
    input: I,
    /// The version of soundstage that asked.
    #[serde(default = "first_release")]
    host: String,
}

struct Entry {
    /// A digest of the request, so that an answer is never given to another.
    request: String,
    /// A failure is not stored, so that a resumed run tries again.
    answer: Result<Input, Interrupt>,
    is_of_other_version: bool,
}

impl Entry {
    /// Another version words its prompts and its tools otherwise. The agent's steps are still the
    /// same ones, and were paid for.
    fn answers(&self, request: &Request, digest: &str) -> bool {
        let is_step = matches!(
            (request, &self.answer),
            (Request::Think { .. }, Ok(Input::Think(_)))
                | (Request::UserThink(_), Ok(Input::UserThink(_)))
        );
        self.request == digest || is_step && self.is_of_other_version
    }
}

/// The agent's tokens in a journal, and the judge's.
pub fn tokens_in(journal: &Journal) -> impl Iterator<Item = (Option<Usage>, Option<Usage>)> {
    journal.entries().iter().filter_map(|entry| match <Stored>::deserialize(entry).ok()?.input {
        Input::Think(thought) => Some((thought.value.usage, None)),
        Input::Judge(consultation) => consultation.answer.map(|_| (None, Some(consultation.usage))),
        _ => None,
    })
}

#[derive(Default)]
pub struct InputJournal {
    entries: Vec<Entry>,
    /// How many of them the job has had in this attempt.
    given: usize,
    /// The digest of the request that has no answer yet.
    asked: String,
    file: Option<Journal>,
    /// Kept by path, since a cached world asks for none; and never stored, since a resumed run is to see
    /// what has been supplied meanwhile.
    files: SuppliedFiles,
}

/// What the journal knows of a request.
pub(crate) enum Replayed {
    Answer(Box<Result<Input, Interrupt>>),
    Unknown,
    /// It is not the one that was answered, and that answer was a move, which nobody can take back.
    Diverged,
}

impl Spent {
    /// The outcome with these figures, as `run --json` prints it.
    pub fn beside(&self, outcome: &Outcome) -> impl Serialize {
        #[derive(Serialize)]
        struct Both<'a, 'b> {
            #[serde(flatten)]
            outcome: &'a Outcome,
            #[serde(flatten)]
            spent: &'b Spent,
        }
        Both { outcome, spent: self }
    }
}

impl InputJournal {
    pub(crate) fn new(files: SuppliedFiles) -> Self {
        Self { files, ..Self::default() }
    }

    /// Takes what is in the file, and adds to it from now on.
    pub(crate) fn store_in(&mut self, file: Journal) {
        let stored = file.entries().iter().map_while(|entry| <Stored>::deserialize(entry).ok());
        let entries = stored.map(|Stored { need, input, host }| Entry {
            request: need,
            answer: Ok(input),
            is_of_other_version: host != HOST,
        });
        (self.entries, self.file) = (entries.collect(), Some(file));
    }

    /// In the order in which they were given.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.entries.iter().flat_map(|entry| &entry.answer)
    }

    pub(crate) fn rewind(&mut self) {
        self.given = 0;
    }

    /// `None` unless a file is asked for.
    pub(crate) fn file(&self, request: &Request) -> Option<Result<Input, Interrupt>> {
        let answer = match request {
            Request::File(path) => self.files.read(path).map(Input::File),
            Request::FileSize(path) => self.files.size(path).map(Input::FileSize),
            _ => return None,
        };
        Some(answer.map_err(|error| Interrupt::Failed(format!("{error:#}"))))
    }

    /// `json` tells the request from any other that could follow the earlier ones.
    pub(crate) fn replay(&mut self, request: &Request, json: &[u8]) -> Replayed {
        self.asked = digest(json);
        match self.entries.get(self.given) {
            Some(entry) if entry.answers(request, &self.asked) => {
                Replayed::Answer(self.next().into())
            }
            _ if self.has_moves_left() => Replayed::Diverged,
            _ => Replayed::Unknown,
        }
    }

    /// The answer whose turn it is.
    pub(crate) fn next(&mut self) -> Result<Input, Interrupt> {
        self.given += 1;
        self.entries[self.given - 1].answer.clone()
    }

    pub(crate) fn has_moves_left(&self) -> bool {
        let mut left = self.entries[self.given..].iter();
        left.any(|entry| matches!(entry.answer, Ok(Input::Act(_) | Input::Client(_))))
    }

    /// Answers the request that was unknown. What was kept beyond it was for a job that went another way.
    pub(crate) fn record(&mut self, answer: Result<Input, Interrupt>) -> Result<()> {
        self.entries.truncate(self.given);
        let request = std::mem::take(&mut self.asked);
        let written = match (&mut self.file, &answer) {
            (Some(file), Ok(input)) => {
                let line =
                    serde_json::json!(Stored { need: request.clone(), input, host: HOST.into() });
                let kept = self.entries.iter().filter(|entry| entry.answer.is_ok()).count();
                file.truncate(kept).and_then(|()| file.append(line))
            }
            _ => Ok(()),
        };
        self.entries.push(Entry { request, answer, is_of_other_version: false });
        written
    }

    /// Takes back the last answer, so that the job can be brought to where it was before.
    pub fn take_back(&mut self) {
        self.entries.pop();
    }

    /// For a job that will not be run again.
    pub(crate) fn clear(&mut self) {
        (self.entries, self.given) = Default::default();
    }

    pub(crate) fn spent(&self) -> Spent {
        Spent::on(self.entries.iter().take(self.given).flat_map(|entry| &entry.answer))
    }
}

impl Spent {
    /// The seconds and the judge's tokens that these took, with no price put on them.
    pub fn on<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> Self {
        let mut spent = Self::default();
        for input in inputs {
            match input {
                Input::Think(Timed { seconds, .. }) | Input::Act(Timed { seconds, .. }) => {
                    spent.model_seconds += seconds;
                }
                Input::UserThink(Timed { seconds, .. }) => spent.user_seconds += seconds,
                Input::Judge(consultation) if consultation.answer.is_some() => {
                    spent.judge_seconds += consultation.seconds;
                    *spent.judge_tokens.get_or_insert_default() += consultation.usage;
                }
                _ => {}
            }
        }
        spent
    }
}
