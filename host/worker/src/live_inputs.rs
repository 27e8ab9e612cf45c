//! Where an input comes from when no journal has it: the models, the judge and the agent's program.

use parking_lot::Mutex;
use soundstage_episode::{
    Agent, CONVERSATION_THOUGHTS, DEFAULT_MOVES, EXPERT_STEPS, Input, Inputs, Interrupt, Outcome,
    Request, Turn, USER_STEPS,
};
use soundstage_models::Stop;
use soundstage_models::judge::CachedJudge;

use crate::program::Program;
use crate::{Services, Task};

/// Those of one episode.
pub struct LiveInputs {
    pub services: Services,
    judge: CachedJudge,
    agent: Agent,
    /// It is started when it is first needed.
    program: Mutex<Option<Program>>,
    allowance: Mutex<Allowance>,
}

/// How many more requests may be paid for. A worker keeps to the limits itself, unless a pack has taken
/// it over.
struct Allowance {
    thoughts: u64,
    expert_thoughts: u64,
    user_thoughts: u64,
    prompts: u64,
    questions: u64,
}

const MOST_QUESTIONS: u64 = 10_000;

impl Allowance {
    const ENDLESS: Self = Self {
        thoughts: u64::MAX,
        expert_thoughts: u64::MAX,
        user_thoughts: u64::MAX,
        prompts: u64::MAX,
        questions: u64::MAX,
    };

    fn of(Task { procedure, agent, rules, .. }: &Task) -> Self {
        let only = |is_used: bool, count| if is_used { count } else { 0 };
        let moves = rules.limits.steps.unwrap_or(0).max(DEFAULT_MOVES);
        Self {
            thoughts: only(
                matches!(agent, Agent::Pack(_)),
                rules.limits.steps.unwrap_or(CONVERSATION_THOUGHTS),
            ),
            expert_thoughts: only(rules.experts.is_some(), moves.saturating_mul(EXPERT_STEPS)),
            user_thoughts: moves.saturating_add(USER_STEPS).saturating_mul(2),
            prompts: only(procedure.is_some(), u64::MAX),
            questions: MOST_QUESTIONS,
        }
    }

    fn take(&mut self, request: &Request) -> Option<()> {
        let left = match request {
            Request::Think { is_expert: false, .. } => &mut self.thoughts,
            Request::Think { is_expert: true, .. } => &mut self.expert_thoughts,
            Request::UserThink(_) => &mut self.user_thoughts,
            Request::Prompt(_) => &mut self.prompts,
            Request::Judge(_) => &mut self.questions,
            _ => return Some(()),
        };
        left.checked_sub(1).map(|rest| *left = rest)
    }
}

impl LiveInputs {
    pub fn new(services: &Services, agent: &Agent) -> Self {
        let judge = services.judge.fresh();
        Self {
            services: services.clone(),
            judge,
            agent: agent.clone(),
            program: None.into(),
            allowance: Allowance::ENDLESS.into(),
        }
    }

    /// With no more requests than the task can need.
    pub(crate) fn of_task(services: &Services, task: &Task) -> Self {
        Self { allowance: Allowance::of(task).into(), ..Self::new(services, &task.agent) }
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
        if costs && self.allowance.lock().take(&request).is_none() {
            return Err(Interrupt::Failed(
                "a pack's worker asked a model more often than its episode may".into(),
            ));
        }
        match request {
            Request::Think { is_expert, conversation } => {
                services.think(is_expert, &conversation).map(Input::Think)
            }
            Request::UserThink(conversation) => {
                services.think_as_user(&conversation).map(Input::UserThink)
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
