//! All that one episode takes from outside: asked once, and kept.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_driver::{Agent, Interrupt, Timed};
use soundstage_engine::digest;
use soundstage_episode::Outcome;
use soundstage_store::Journal;
use soundstage_text_judge::Referee;

use crate::program::Program;
use crate::protocol::{Input, Need};
use crate::{Services, Stop, Task};

/// Wall-clock figures, and the judge's tokens.
#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub judge_tokens: Option<Usage>,
    pub model_seconds: f64,
    pub judge_seconds: f64,
    pub simulation_seconds: f64,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// A digest of the need, so that an answer is never given to another.
    need: String,
    input: Input,
}

pub struct Inputs<'a> {
    services: &'a Services,
    referee: Referee,
    agent: &'a Agent,
    program: Option<Program>,
    entries: Vec<Entry>,
    /// How many of them the episode has had in this attempt.
    given: usize,
    /// How many of them count towards the budget already.
    counted: usize,
    journal: Option<Journal>,
    pub spent: Spent,
}

impl<'a> Inputs<'a> {
    /// With a journal, they outlive the process. A program's do not, since it would not.
    pub fn new(services: &'a Services, task: &'a Task, journal: Option<Journal>) -> Self {
        let agent = &task.casting.agent;
        let journal = journal.filter(|_| !matches!(agent, Agent::Program(_)));
        let kept = journal
            .iter()
            .flat_map(Journal::entries)
            .map_while(|entry| Entry::deserialize(entry).ok());
        let (entries, referee) = (kept.collect(), services.referee.fresh());
        Self {
            services,
            referee,
            agent,
            program: None,
            entries,
            given: 0,
            counted: 0,
            journal,
            spent: Spent::default(),
        }
    }

    pub(crate) fn rewind(&mut self) {
        (self.given, self.spent) = (0, Spent::default());
    }

    /// The answer that is kept for this need, or else a new one.
    pub fn supply(&mut self, need: Need) -> Result<Input, Interrupt> {
        let json =
            serde_json::to_vec(&need).map_err(|error| Interrupt::Failed(error.to_string()))?;
        let digest = digest(json);
        if self.entries.get(self.given).is_none_or(|entry| entry.need != digest) {
            let entry = Entry { need: digest, input: self.obtain(need)? };
            if let Err(error) = self.keep(entry) {
                self.services.stop(Stop::Storage(format!("{error:#}")));
                return Err(Interrupt::Paused);
            }
        }
        let input = self.entries[self.given].input.clone();
        let (agent, judge) = match &input {
            Input::Think(Timed { value, seconds }) => {
                self.spent.model_seconds += seconds;
                if value.usage.is_none() && self.services.prices.has_budget() {
                    let why = "the model's server counts no tokens, so no budget can be kept; \
                               leave out --max-cost and --token-budget";
                    self.services.stop(Stop::Provider(why.into()));
                }
                (value.usage, None)
            }
            Input::Converse(Timed { seconds, .. }) => {
                self.spent.model_seconds += seconds;
                (None, None)
            }
            Input::Judge(consultation) if consultation.answer.is_some() => {
                self.spent.judge_seconds += consultation.seconds;
                *self.spent.judge_tokens.get_or_insert_default() += consultation.usage;
                (None, Some(consultation.usage))
            }
            Input::Judge(_) => (None, None),
        };
        self.given += 1;
        if self.given > self.counted {
            self.counted = self.given;
            self.services.count(agent, judge);
        }
        Ok(input)
    }

    /// What was kept beyond this point was for an episode that went another way.
    fn keep(&mut self, entry: Entry) -> Result<()> {
        self.entries.truncate(self.given);
        self.counted = self.counted.min(self.given);
        if let Some(journal) = &mut self.journal {
            if journal.entries().len() > self.given {
                journal.truncate(self.given)?;
            }
            journal.append(serde_json::to_value(&entry)?)?;
        }
        self.entries.push(entry);
        Ok(())
    }

    fn obtain(&mut self, need: Need) -> Result<Input, Interrupt> {
        let services = self.services;
        let costs = !matches!(need, Need::Judge(_)) || self.referee.has_model();
        if costs && services.stopped().is_some() {
            return Err(Interrupt::Paused);
        }
        match need {
            Need::Think { is_expert, conversation } => {
                services.think(is_expert, &conversation).map(Input::Think)
            }
            Need::Prompt(prompt) => services.prompt(prompt).map(Input::Think),
            Need::Judge(question) => self
                .referee
                .consult(&question)
                .map(Input::Judge)
                .map_err(|error| services.failure(error.message, error.fatal)),
            Need::Converse { line, patience } => {
                let program = match &mut self.program {
                    Some(program) => program,
                    vacant => vacant.insert(
                        Program::start(self.agent.name())
                            .map_err(|error| services.failure(format!("{error:#}"), true))?,
                    ),
                };
                program
                    .converse(line, patience)
                    .map(Input::Converse)
                    .map_err(|error| Interrupt::Failed(format!("{error:#}")))
            }
        }
    }

    /// Gives the agent's program its last line, as `play` would.
    pub fn conclude(&self, outcome: &Outcome) {
        if let (Some(program), Ok(line)) = (&self.program, serde_json::to_string(outcome)) {
            program.tell(line);
        }
    }
}
