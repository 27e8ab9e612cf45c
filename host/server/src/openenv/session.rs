//! One client's episode. All of this blocks.

use soundstage_api::wire::{Notification, NotificationKind, Verdict};
use soundstage_worker::{Act, Fault, Held, Offer, Refusal};

use crate::openenv::Environment;
use crate::openenv::slots::random_id;
use crate::openenv::wire::{
    Action, Called, Code, Observation, Problem, Reply, Reset, State, Tool, ToolError,
};

pub struct Session {
    id: String,
    episode: Option<Episode>,
}

struct Episode {
    held: Held,
    label: Option<String>,
    /// Unlike the label, never the same for two.
    name: String,
    unheard: Vec<Notification>,
}

impl Session {
    pub fn new(id: String) -> Self {
        Self { id, episode: None }
    }

    pub fn has_episode(&self) -> bool {
        self.episode.is_some()
    }

    pub fn state(&self) -> State {
        let session_id = Some(self.id.clone());
        let Some(Episode { held, label, name, .. }) = &self.episode else {
            return State { session_id, ..State::default() };
        };
        State {
            session_id,
            episode_id: Some(label.as_ref().unwrap_or(name).clone()),
            scenario: Some(held.task().name.clone()),
            step_count: held.steps(),
            done: held.played().is_some(),
            verdict: held.played().map(|played| played.outcome.verdict),
        }
    }

    /// If it is refused, the episode before it goes on.
    pub fn reset(&mut self, environment: &Environment, reset: Reset) -> Result<Reply, Problem> {
        let mut task = environment.catalogue.choose(&reset)?.task.clone();
        task.seed = reset.seed.or(task.seed);
        task.config = reset.config.map(Into::into).or(task.config);
        let limit = &mut task.casting.limits.steps;
        *limit = reset.max_steps.into_iter().chain(*limit).min();
        let held = Held::open(environment.pool.clone(), &environment.referee, task)
            .map_err(|error| Problem::invalid(format!("{error:#}")))?;

        let mut episode =
            Episode { held, label: reset.episode_id, name: random_id()?, unheard: Vec::new() };
        episode.take_news(environment);
        let is_users = |news: &&Notification| news.kind == NotificationKind::User;
        let words: Vec<_> =
            episode.unheard.iter().filter(is_users).map(|news| &*news.text).collect();
        let (task, tools) = (Some(words.join("\n\n")), Some(episode.tools()));
        let observation = Observation { task, tools, ..episode.observe() };
        self.episode = Some(episode);
        Ok(self.reply(observation, None))
    }

    pub fn step(&mut self, environment: &Environment, action: Action) -> Result<Reply, Problem> {
        let cannot = |why| Problem::new(Code::ExecutionError, why);
        let episode =
            self.episode.as_mut().ok_or(cannot("there is no episode yet; reset first"))?;
        let is_over = episode.held.played().is_some();
        let observation = match action {
            Action::Finish {} if is_over => episode.observe(),
            _ if is_over => return Err(cannot("the episode is over; reset to start another")),
            Action::ListTools {} => {
                Observation { tools: Some(episode.tools()), ..episode.observe() }
            }
            Action::Finish {} => episode.play(environment, Act::Finish),
            Action::Wait { seconds } => {
                episode.play(environment, Act::wait(seconds).map_err(Problem::invalid)?)
            }
            Action::CallTool { tool_name, arguments } => {
                let call = Act::call(tool_name.clone(), arguments.unwrap_or_default());
                let observation = episode.play(environment, call.map_err(Problem::invalid)?);
                Observation { call: Some(episode.called(tool_name)), ..observation }
            }
        };
        Ok(self.reply(observation, Some(0.0)))
    }

    /// Keeps notifications that could not be passed on, for the next observation.
    pub fn put_back(&mut self, notifications: Vec<Notification>) {
        if let Some(episode) = &mut self.episode {
            episode.unheard = notifications;
        }
    }

    fn reply(&self, observation: Observation, reward_before_the_end: Option<f64>) -> Reply {
        let reward = match observation.verdict {
            None => reward_before_the_end,
            Some(Verdict::Pass) => Some(1.0),
            Some(Verdict::Fail) => Some(0.0),
            Some(Verdict::Undecided | Verdict::Error) => None,
        };
        Reply { reward, done: observation.verdict.is_some(), observation, metadata: self.state() }
    }
}

impl Episode {
    fn play(&mut self, environment: &Environment, act: Act) -> Observation {
        self.held.act(act);
        self.take_news(environment);
        self.observe()
    }

    fn take_news(&mut self, environment: &Environment) {
        self.unheard.extend_from_slice(&self.held.scene().notifications);
        if let Some(played) = self.held.played() {
            (environment.on_verdict)(&self.name, played);
        }
    }

    fn observe(&mut self) -> Observation {
        let outcome = self.held.played().map(|played| &played.outcome);
        let truncated = outcome.is_some_and(|outcome| {
            outcome.effort.limit.is_some() || outcome.verdict == Verdict::Error
        });
        Observation {
            time: self.held.scene().time,
            notifications: std::mem::take(&mut self.unheard),
            terminated: outcome.is_some() && !truncated,
            truncated,
            verdict: outcome.map(|outcome| outcome.verdict),
            reasons: outcome.map(|outcome| outcome.reasons.clone()).unwrap_or_default(),
            ..Observation::default()
        }
    }

    fn called(&self, tool_name: String) -> Called {
        let (error_type, message) = match &self.held.scene().answer {
            Some(Ok(json)) => {
                let result = serde_json::from_str(json).unwrap_or_default();
                return Called { tool_name, result, error: None };
            }
            Some(Err(Refusal { fault, message })) => (error_type(*fault), message.as_str()),
            None => (error_type(Fault::Declined), "a pack broke during this call"),
        };
        let error = Some(ToolError { error_type, message: message.into() });
        Called { tool_name, result: Default::default(), error }
    }

    fn tools(&self) -> Vec<Tool> {
        let tool = |Offer { spec, .. }| Tool {
            name: spec.name,
            description: spec.description,
            input_schema: spec.parameters,
        };
        self.held.tools().into_iter().map(tool).collect()
    }
}

fn error_type(fault: Fault) -> &'static str {
    match fault {
        Fault::NoSuchTool => "tool_not_found",
        Fault::Arguments => "invalid_args",
        Fault::Declined => "execution_error",
    }
}
