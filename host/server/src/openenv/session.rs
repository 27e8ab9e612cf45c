//! One client's episode. All of this blocks.

use soundstage_api::wire::{Notification, NotificationKind, Verdict};
use soundstage_episode::{self as episode, Fault, OfferedTool};
use soundstage_worker::RemoteEpisode;

use crate::openenv::Environment;
use crate::openenv::slots::random_id;
use crate::openenv::wire::{
    Action, Called, Code, Observation, Problem, Reply, Reset, State, Tool, ToolError,
};

pub struct Session {
    id: String,
    episode: Option<ServedEpisode>,
}

struct ServedEpisode {
    remote: RemoteEpisode,
    steps: usize,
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
        let Some(ServedEpisode { remote, steps, label, name, .. }) = &self.episode else {
            return State { session_id, ..State::default() };
        };
        State {
            session_id,
            episode_id: Some(label.as_ref().unwrap_or(name).clone()),
            scenario: Some(remote.task().name.clone()),
            step_count: *steps,
            done: remote.played().is_some(),
            verdict: remote.played().map(|played| played.outcome.verdict),
        }
    }

    /// If it is refused, the episode before it goes on.
    pub fn reset(&mut self, environment: &Environment, reset: Reset) -> Result<Reply, Problem> {
        let mut task = environment.catalogue.choose(&reset)?.task.clone();
        task.build.reseed(reset.seed);
        task.build.config = reset.config.map(Into::into).or(task.build.config);
        let limit = &mut task.rules.limits.steps;
        *limit = reset.max_steps.into_iter().chain(*limit).min();
        let remote = RemoteEpisode::open(&environment.pool, &environment.services, task)
            .map_err(|error| Problem::invalid(format!("{error:#}")))?;

        let mut episode = ServedEpisode {
            remote,
            steps: 0,
            label: reset.episode_id,
            name: random_id()?,
            unheard: Vec::new(),
        };
        episode.take_news(environment);
        let is_users = |news: &&Notification| news.kind == NotificationKind::User;
        let words: Vec<_> =
            episode.unheard.iter().filter(is_users).map(|news| &*news.text).collect();
        let (task, tools) = (Some(words.join("\n\n")), Some(episode.tools()));
        let instructions = episode.remote.offer().and_then(|offer| offer.instructions);
        let observation = Observation { task, instructions, tools, ..episode.observe() };
        self.episode = Some(episode);
        Ok(self.reply(observation, None))
    }

    pub fn step(&mut self, environment: &Environment, action: Action) -> Result<Reply, Problem> {
        let cannot = |why| Problem::new(Code::ExecutionError, why);
        let episode =
            self.episode.as_mut().ok_or(cannot("there is no episode yet; reset first"))?;
        let is_over = episode.remote.played().is_some();
        let observation = match action {
            Action::Finish {} if is_over => episode.observe(),
            _ if is_over => return Err(cannot("the episode is over; reset to start another")),
            Action::ListTools {} => {
                Observation { tools: Some(episode.tools()), ..episode.observe() }
            }
            Action::Finish {} => episode.play(environment, episode::Action::Finish),
            Action::Say { text } => {
                let observation = episode.play(environment, episode::Action::Say(text));
                Observation { call: Some(episode.called("say".into())), ..observation }
            }
            Action::Wait { seconds } => {
                episode.play(environment, crate::wait(seconds).map_err(Problem::invalid)?)
            }
            Action::CallTool { tool_name, arguments } => {
                let call = episode::Action::call(tool_name.clone(), &arguments.unwrap_or_default());
                let observation = episode.play(environment, call);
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

impl ServedEpisode {
    fn play(&mut self, environment: &Environment, action: episode::Action) -> Observation {
        self.steps += usize::from(!matches!(action, episode::Action::Finish));
        self.remote.act(&action);
        self.take_news(environment);
        self.observe()
    }

    fn take_news(&mut self, environment: &Environment) {
        self.unheard.extend_from_slice(&self.remote.observation().notifications);
        if let Some(played) = self.remote.played() {
            (environment.on_verdict)(&self.name, played);
        }
    }

    fn observe(&mut self) -> Observation {
        let (outcome, spent) =
            self.remote.played().map(|played| (&played.outcome, played.spent)).unzip();
        let truncated = outcome.is_some_and(episode::Outcome::is_truncated);
        Observation {
            time: self.remote.observation().time,
            notifications: std::mem::take(&mut self.unheard),
            terminated: outcome.is_some() && !truncated,
            truncated,
            verdict: outcome.map(|outcome| outcome.verdict),
            reasons: outcome.map(|outcome| outcome.reasons.clone()).unwrap_or_default(),
            tokens: outcome.and_then(|outcome| outcome.effort.tokens),
            judge_tokens: spent.and_then(|spent| spent.judge_tokens),
            cost: spent.and_then(|spent| spent.cost),
            user_tokens: outcome.and_then(|outcome| outcome.effort.user_tokens),
            user_cost: spent.and_then(|spent| spent.user_cost),
            ..Observation::default()
        }
    }

    fn called(&self, tool_name: String) -> Called {
        let episode::Observation { result, error, fault, .. } = self.remote.observation();
        let error = result.is_none().then(|| ToolError {
            error_type: error_type(fault.unwrap_or(Fault::Declined)),
            message: error.clone().unwrap_or("a pack broke during this call".into()),
        });
        Called {
            tool_name,
            result: result.as_ref().map(|json| json.value()).unwrap_or_default(),
            error,
        }
    }

    fn tools(&self) -> Vec<Tool> {
        let tool = |OfferedTool { spec, .. }| Tool {
            name: spec.name,
            description: spec.description,
            input_schema: spec.parameters,
        };
        self.remote.offer().into_iter().flat_map(|offer| offer.tools).map(tool).collect()
    }
}

fn error_type(fault: Fault) -> &'static str {
    match fault {
        Fault::NoSuchTool => "tool_not_found",
        Fault::Arguments => "invalid_args",
        Fault::Declined => "execution_error",
    }
}
