//! A state as Python sees it.

use std::borrow::Cow;

use anyhow::Result;
use pyo3::prelude::*;
use serde_json::{Value, json};
use soundstage_api::wire::Caller;
use soundstage_engine::Json;
use soundstage_episode::{Action, Agent, Demonstration, Interrupt, Outcome, stored_conversation};
use soundstage_models::Shape;
use soundstage_worker::{Played, Spent, Task, TraceForm};

use crate::action::Reply;
use crate::errors::{EpisodeOverError, raise};
use crate::inputs::SharedInputs;
use crate::state::{State, Step};
use crate::{conversation, saved};

#[pyclass(frozen, name = "Episode", module = "soundstage._native")]
pub struct PyEpisode(pub Box<State>);

/// A call's id and tool, whether it succeeded, and its result as JSON or else its error.
type Called<'a> = (Cow<'a, str>, &'a str, bool, &'a str);

fn results(step: &Step) -> Vec<Called<'_>> {
    let calls = step.action.calls.iter().zip(step.call_ids()).zip(&step.results);
    let calls = calls.map(|((call, id), result)| {
        let text = result.as_ref().map_or_else(String::as_str, Json::text);
        (id, &*call.tool, result.is_ok(), text)
    });
    calls.collect()
}

fn describe(step: &Step) -> Value {
    let Step { action, undelivered, notifications, .. } = step;
    json!({
        "action": action,
        "results": results(step),
        "undelivered": undelivered,
        "notifications": notifications,
    })
}

impl PyEpisode {
    pub fn open(&self) -> PyResult<&State> {
        match self.0.outcome {
            None => Ok(&self.0),
            Some(_) => Err(EpisodeOverError::new_err(
                "this state is the end of its episode; step an earlier one, or call reset()",
            )),
        }
    }

    /// The outcome and the trace, were the episode to end here: as `error`, if the agent has failed.
    pub fn record(
        &self,
        agent: &str,
        system_prompt: Option<&str>,
        failure: Option<&str>,
        trace: TraceForm,
    ) -> Result<Played> {
        let (State { world, inputs, .. }, mut episode) = (&*self.0, self.0.episode.clone());
        failure.and_then(|how| episode.interrupt::<()>(Interrupt::Failed(how.into())));
        let task = Task { agent: Agent::client(agent), model: None, trace, ..world.task.clone() };
        let messages = stored_conversation::write(&conversation::of(&self.0, system_prompt));
        let played = task.finish(&world.built, &mut episode, messages, &inputs.judge)?;
        Ok(Played { spent: self.spent(&played.outcome), ..played })
    }

    fn spent(&self, outcome: &Outcome) -> Spent {
        let judge_tokens = self.0.inputs.judge_tokens();
        let cost = self.0.world.services.cost(outcome.effort.tokens, judge_tokens);
        let user_cost = self.0.world.services.user_cost(outcome.effort.user_tokens);
        Spent { judge_tokens, cost, user_cost, ..Spent::default() }
    }

    /// Lets other threads run only if the work may wait for a model. To give up the GIL for a few
    /// microseconds would cost milliseconds in getting it back.
    fn work<T: Send>(&self, py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
        if self.0.inputs.may_block() { py.detach(work) } else { work() }
    }
}

#[pymethods]
impl PyEpisode {
    fn step(&self, action: &Bound<'_, PyAny>, max_steps: Option<u64>) -> PyResult<Self> {
        let (py, state, action) = (action.py(), self.open()?, Reply::read(action)?);
        let next = self.work(py, || state.step(action, max_steps));
        crate::own_packs::check_interrupt().map(|()| Self(next.into()))
    }

    #[getter]
    fn steps(&self) -> u64 {
        self.0.steps
    }

    #[getter]
    fn time(&self) -> f64 {
        self.0.episode.world().now()
    }

    #[getter]
    fn terminated(&self) -> bool {
        self.0.outcome.as_ref().is_some_and(|outcome| !outcome.is_truncated())
    }

    #[getter]
    fn truncated(&self) -> bool {
        self.0.outcome.as_ref().is_some_and(|outcome| outcome.is_truncated())
    }

    fn progress(&self, py: Python<'_>) -> Option<f64> {
        self.work(py, || self.0.progress())
    }

    fn results(&self) -> Vec<Called<'_>> {
        results(&self.0.last)
    }

    /// The last step, or all from the opening on.
    fn history(&self, all: bool) -> String {
        let steps = if all { self.0.history() } else { vec![&*self.0.last] };
        Value::from_iter(steps.into_iter().map(describe)).to_string()
    }

    /// What a model is shown, in the shape `openai`, `anthropic` or `chat`.
    fn conversation(&self, shape: &str, system_prompt: Option<&str>) -> String {
        let shape = match shape {
            "openai" => Shape::OpenAi,
            "anthropic" => Shape::Anthropic,
            _ => Shape::ChatTemplate,
        };
        Value::Object(shape.of(conversation::of(&self.0, system_prompt))).to_string()
    }

    /// The oracle's next move, as one of the lines of `play`.
    fn oracle_move(&self, py: Python<'_>) -> PyResult<String> {
        let State { world, episode, .. } = self.open()?;
        let action = match self.work(py, || world.oracle().next(episode)) {
            Action::Call { tool, args } => {
                Action::Call { tool: world.offered_name(&tool).into(), args }
            }
            other => other,
        };
        Ok(soundstage_episode::lines::write(&action))
    }

    /// Why no model should learn from these steps of the oracle's, if it should not.
    fn demonstration_fault(&self, system_prompt: Option<&str>) -> Option<String> {
        let conversation = conversation::of(&self.0, system_prompt);
        Demonstration::check_ids(&conversation).err().map(|fault| fault.to_string())
    }

    fn notifications(&self) -> Option<String> {
        let notifications = &self.0.last.notifications;
        (!notifications.is_empty()).then(|| Json::of(notifications).to_string())
    }

    /// The agent's calls that succeeded and that the judge counts.
    fn writes(&self) -> String {
        let world = self.0.episode.world();
        let (apps, log) = (world.apps(), world.log().iter());
        let made = log.filter(|entry| entry.caller == Caller::Agent && entry.outcome.is_ok());
        let writes = made.filter(|entry| entry.is_write(apps));
        let shown = writes.map(
            |entry| json!({"tool": apps.full_name(entry.target), "arguments": entry.args.value()}),
        );
        Value::from_iter(shown).to_string()
    }

    fn app_state(&self, py: Python<'_>, app: &str) -> PyResult<String> {
        let world = self.0.episode.world();
        let state = self.work(py, || world.apps().app(app).and_then(|app| world.saved_state(app)));
        Ok(state.map_err(raise)?.to_string())
    }

    fn outcome(&self) -> Option<String> {
        self.0
            .outcome
            .as_ref()
            .map(|outcome| Json::of(&self.spent(outcome).beside(outcome)).to_string())
    }

    /// The first state again. What models have answered is kept, and what failed is asked anew.
    fn restart(&self, py: Python<'_>) -> PyResult<Self> {
        let State { world, inputs, .. } = &*self.0;
        let inputs = SharedInputs::new(&world.services, inputs.save().without_failures());
        py.detach(|| State::start(world.clone(), inputs)).map(|it| Self(it.into())).map_err(raise)
    }

    fn save(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| saved::save(&self.0)).map_err(raise)
    }

    fn trace(&self, py: Python<'_>, agent: &str, system_prompt: Option<&str>) -> PyResult<String> {
        let write = || {
            let played = self.record(agent, system_prompt, None, TraceForm::Whole)?;
            Ok(played.trace.unwrap_or_default().get().into())
        };
        py.detach(write).map_err(raise)
    }
}
