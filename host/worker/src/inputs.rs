//! All that one episode takes from outside: asked once, and kept.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_episode::Outcome;
use soundstage_episode::driver::{Agent, Interrupt, Timed};
use soundstage_formats::{HOST, digest, first_release};
use soundstage_models::Stop;
use soundstage_models::judge::Referee;

use crate::program::Program;
use crate::protocol::{Input, Need};
use crate::{Journal, Services, Task};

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
    /// The version of soundstage that asked.
    #[serde(default = "first_release")]
    host: String,
}

impl Entry {
    /// Another version words its prompts and its tools otherwise. The agent's steps are still the
    /// same ones, and were paid for.
    fn answers(&self, need: &Need, digest: &str) -> bool {
        let is_step = matches!((need, &self.input), (Need::Think { .. }, Input::Think(_)));
        self.need == digest || is_step && self.host != HOST
    }
}

/// The agent's tokens in a journal, and the judge's.
pub fn tokens_in(journal: &Journal) -> impl Iterator<Item = (Option<Usage>, Option<Usage>)> {
    journal.entries().iter().filter_map(|entry| match Entry::deserialize(entry).ok()?.input {
        Input::Think(thought) => Some((thought.value.usage, None)),
        Input::Judge(consultation) => consultation.answer.map(|_| (None, Some(consultation.usage))),
        Input::Converse(_) => None,
    })
}

pub struct Inputs<'a> {
    services: &'a Services,
    referee: Referee,
    agent: &'a Agent,
    program: Option<Program>,
    entries: Vec<Entry>,
    /// How many of them the episode has had in this attempt.
    given: usize,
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
        if self.entries.get(self.given).is_none_or(|entry| !entry.answers(&need, &digest)) {
            let entry = Entry { need: digest, input: self.obtain(need)?, host: HOST.into() };
            if let Err(error) = self.keep(entry) {
                self.services.budget.stop(Stop::Failure(format!("{error:#}")));
                return Err(Interrupt::Paused);
            }
        }
        let input = self.entries[self.given].input.clone();
        match &input {
            Input::Think(Timed { seconds, .. }) | Input::Converse(Timed { seconds, .. }) => {
                self.spent.model_seconds += seconds;
            }
            Input::Judge(consultation) if consultation.answer.is_some() => {
                self.spent.judge_seconds += consultation.seconds;
                *self.spent.judge_tokens.get_or_insert_default() += consultation.usage;
            }
            Input::Judge(_) => {}
        }
        self.given += 1;
        Ok(input)
    }

    /// What was kept beyond this point was for an episode that went another way.
    fn keep(&mut self, entry: Entry) -> Result<()> {
        self.entries.truncate(self.given);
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
        if costs && services.budget.stopped().is_some() {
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
                    vacant => vacant.insert(start(self.agent, services)?),
                };
                program
                    .converse(line, patience)
                    .map(Input::Converse)
                    .map_err(|error| Interrupt::Failed(format!("{error:#}")))
            }
        }
    }

    /// Gives the agent's program its last line.
    pub fn conclude(&self, outcome: &Outcome) {
        if let (Some(program), Ok(line)) =
            (&self.program, serde_json::to_string(&outcome.for_agent()))
        {
            program.tell(line);
        }
    }
}

fn start(agent: &Agent, services: &Services) -> Result<Program, Interrupt> {
    let Agent::Program(program) = agent else {
        return Err(Interrupt::Failed("the agent is no program".into()));
    };
    if let Some(file) = services.program_files.as_ref().and_then(|files| files.edited()) {
        let why = format!("the agent's file {file} was edited during the run; undo that");
        services.budget.stop(Stop::Failure(why));
        return Err(Interrupt::Paused);
    }
    Program::start(program).map_err(|error| services.failure(format!("{error:#}"), true))
}
