//! Where an input comes from when no journal has it: the models, the judge and the agent's program.

use parking_lot::Mutex;
use soundstage_episode::{Agent, Input, Inputs, Interrupt, Outcome, Request, Turn};
use soundstage_models::Stop;
use soundstage_models::judge::CachedJudge;

use crate::Services;
use crate::program::Program;

/// Those of one episode.
pub struct LiveInputs {
    pub services: Services,
    judge: CachedJudge,
    agent: Agent,
    /// It is started when it is first needed.
    program: Mutex<Option<Program>>,
}

impl LiveInputs {
    pub fn new(services: &Services, agent: &Agent) -> Self {
        let judge = services.judge.fresh();
        Self { services: services.clone(), judge, agent: agent.clone(), program: None.into() }
    }

    /// Gives the agent's program its last line.
    pub fn conclude(&self, outcome: &Outcome) {
        if let (Some(program), Ok(line)) =
            (&*self.program.lock(), serde_json::to_string(&outcome.for_agent()))
        {
            program.tell(line);
        }
    }

    fn converse(&self, turn: &Turn) -> Result<Input, Interrupt> {
        let mut running = self.program.lock();
        let program = match &mut *running {
            Some(program) => program,
            vacant => vacant.insert(self.start_program()?),
        };
        program
            .converse(turn)
            .map(Input::Act)
            .map_err(|error| Interrupt::Failed(format!("{error:#}")))
    }

    fn start_program(&self) -> Result<Program, Interrupt> {
        let Agent::Program(program) = &self.agent else { return Err(Interrupt::mismatch()) };
        if let Some(file) = self.services.program_files.as_ref().and_then(|files| files.edited()) {
            let why = format!("the agent's file {file} was edited during the run; undo that");
            self.services.budget.stop(Stop::Failure(why));
            return Err(Interrupt::Paused);
        }
        Program::start(program).map_err(|error| self.services.failure(format!("{error:#}"), true))
    }
}

impl Inputs for LiveInputs {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let services = &self.services;
        let costs = !matches!(request, Request::Judge(_)) || self.judge.has_model();
        if costs && let Some(stop) = services.budget.stopped() {
            return Err(if services.is_batch {
                Interrupt::Paused
            } else {
                Interrupt::Failed(stop.to_string())
            });
        }
        match request {
            Request::Think { is_expert, conversation } => {
                services.think(is_expert, &conversation).map(Input::Think)
            }
            Request::Prompt(prompt) => services.prompt(prompt).map(Input::Think),
            Request::Judge(question) => {
                (self.judge.consult(&question).map(|it| Input::Judge(it.into())))
                    .map_err(|error| services.failure(error.message, error.fatal))
            }
            Request::Act(turn) => self.converse(&turn),
            Request::File(_) | Request::FileSize(_) | Request::Client(_) => {
                Err(Interrupt::mismatch())
            }
        }
    }
}
