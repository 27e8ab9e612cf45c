//! From a checked document to a world, through the API that any pack has.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::apps::life::LifeGenerator;
use soundstage_api::apps::{UserConversation, UserInterface};
use soundstage_api::suite::{Shared, Source, Sources, Suite, SuiteContents};
use soundstage_api::wire::Object;
use soundstage_api::{
    AppClass, Call, Component, Event, NoConfig, Persona, Stage, ToolCall, Validation, World,
};
use soundstage_formats::config::unix_seconds;

use super::check::{Check, part};
use super::document::{Step, Success, TaskPart, Timing, User, WorldPart};
use super::life::{LIFE, with_life};

/// The id of the event that gives the task.
pub const TASK: &str = "task";

pub struct Yaml;

#[derive(Serialize, Deserialize)]
pub struct Task {
    /// Its place among the shared ones.
    pub world: usize,
    pub part: TaskPart,
}

impl Component for Yaml {
    type Config = NoConfig;

    fn id(&self) -> String {
        super::SUITE.into()
    }

    fn summary(&self) -> String {
        "Reads a YAML file that holds a scenario, or a template for a table of tasks.".into()
    }
}

impl Suite for Yaml {
    type Shared = Vec<WorldPart>;
    type Task = Task;

    fn sources(&self) -> Sources {
        Sources { endings: super::ENDINGS.map(String::from).into(), ..Sources::default() }
    }

    fn read(&self, _: &Source) -> Result<SuiteContents<Self::Shared, Task>> {
        bail!("the host reads it, since that takes the tools of other packs")
    }

    fn build(
        &self,
        stage: &mut Stage,
        worlds: &Shared<Self::Shared>,
        task: Task,
        _: NoConfig,
    ) -> Result<()> {
        let (world, task) = (worlds.get(task.world).context("its world is missing")?, task.part);
        let results = Arc::new(populate(stage, world)?);
        let task = match results.get(LIFE).filter(|_| world.life.is_some()) {
            Some(life) => with_life(&task, life)?,
            None => task,
        };
        task.lasts.inspect(|seconds| stage.lasts(*seconds));
        if task.bare_tool_names {
            stage.use_bare_tool_names();
        }
        let voice = task.voice(world);
        match &task.user {
            Some(user) => converse(stage, user, &results)?,
            None if world.class_of(voice).is_none() && task.speaks() => {
                stage.add::<UserInterface>()?;
            }
            None => {}
        }
        let say = |tool, words: &String| Call::<Value>::new(voice, tool).arg("content", words);
        if let Some(words) = &task.task {
            stage.schedule(say("send_message_to_agent", words).with_id(TASK));
        }
        let events = task.events.iter().map(|step| (step, false));
        for (step, is_oracle) in events.chain(task.oracle.iter().map(|step| (step, true))) {
            let made = match (&step.call, &step.say) {
                (Some(tool), _) => Some(call(tool, &step.args, &results)),
                (_, Some(words)) if is_oracle => Some(say("send_message_to_user", words)),
                (_, words) => words.as_ref().map(|words| say("send_message_to_agent", words)),
            };
            schedule(stage, step, made, is_oracle, &results)?;
        }
        let by_default =
            task.user.is_some() && !task.oracle.is_empty() && task.success.oracle != Some(true);
        stage.judge_by_final_state(task.success.final_state.unwrap_or(by_default));
        judge(stage, task.success, results)
    }
}

impl WorldPart {
    pub fn class_of<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        Some(self.apps.get(name)?.as_ref().and_then(|app| app.class.as_deref()).unwrap_or(name))
    }
}

impl TaskPart {
    /// The name of the app through which the user and the agent speak.
    pub fn voice<'a>(&self, world: &'a WorldPart) -> &'a str {
        let own = world.apps.keys().find(|name| world.class_of(name) == Some(UserInterface::CLASS));
        if self.user.is_some() {
            UserConversation::CLASS
        } else {
            own.map_or(UserInterface::CLASS, |it| it)
        }
    }

    fn speaks(&self) -> bool {
        self.task.is_some() || self.events.iter().any(|step| step.say.is_some())
    }
}

/// Gives the results of the calls that have an id. An error begins with the key that it is of.
fn populate(stage: &mut Stage, world: &WorldPart) -> Result<Object> {
    if let Some(start) = &world.starts_at {
        stage.starts_at(&soundstage_api::time::format(unix_seconds(start)?))?;
    }
    world.instructions.iter().for_each(|text| stage.instruct(text));
    let (mut results, mut drawn) = (Object::new(), Object::new());
    if let Some(size) = world.life {
        let life = serde_json::to_value(stage.draw_life(size)?)?;
        drawn = stage.run(LifeGenerator::handle().states(life.clone()))?;
        results.insert(LIFE.into(), life);
    }
    for (name, app) in &world.apps {
        let class = world.class_of(name).unwrap_or(name);
        let state = app.as_ref().and_then(|it| it.state.clone()).or_else(|| drawn.remove(class));
        stage.add_class(name, class, state).with_context(|| format!("apps.{name}"))?;
    }
    let filled = results.get(LIFE).map(|life| with_life(&world.setup, life)).transpose()?;
    for (at, step) in filled.as_ref().unwrap_or(&world.setup).iter().enumerate() {
        let result = stage.run(call(&step.call, &step.args, &results));
        let result = result.map_err(|error| anyhow!("setup.{at}: {}", error.root_cause()))?;
        results.extend(step.id.clone().map(|id| (id, result)));
    }
    Ok(results)
}

/// `tool` is `App.tool`.
pub fn call(tool: &str, args: &Object, results: &Object) -> Call {
    let (app, tool) = tool.rsplit_once('.').unwrap_or_default();
    with_results(args, results)
        .iter()
        .fold(Call::new(app, tool), |call, (name, value)| call.arg(name, value))
}

/// What `{{ID.field}}` names: an id, and a path in its result.
pub fn placeholder(text: &str) -> Option<(&str, &str)> {
    let inner = text.trim().strip_prefix("{{")?.strip_suffix("}}")?.trim();
    Some(inner.split_once('.').unwrap_or((inner, "")))
}

/// The results of events are left for the engine to fill in.
pub fn with_results(args: &Object, results: &Object) -> Object {
    fn filled(value: &Value, results: &Object) -> Value {
        match (value, value.as_str().and_then(placeholder)) {
            (_, Some((id, path))) if results.contains_key(id) => part(&results[id], path),
            (Value::Array(items), _) => items.iter().map(|item| filled(item, results)).collect(),
            (Value::Object(fields), _) => with_results(fields, results).into(),
            _ => value.clone(),
        }
    }
    args.iter().map(|(name, value)| (name.clone(), filled(value, results))).collect()
}

fn converse(stage: &mut Stage, user: &User, results: &Object) -> Result<()> {
    let persona = user.wants.iter().fold(Persona::default(), Persona::then_wanting);
    let persona = user.knows.iter().fold(persona, |persona, fact| match &fact.call {
        Some(tool) => persona.does(&fact.cues, call(tool, &fact.args, results), &fact.says),
        None => persona.knows(&fact.cues, &fact.says),
    });
    let persona = persona.satisfied_by(&user.satisfied_by).who_is(&user.who_is);
    match &user.played_by {
        Some(id) => stage.converse_with(id, persona).map(drop),
        None => stage.converse(persona).map(drop),
    }
}

fn test(check: &Check, results: &Arc<Object>) -> impl Fn(&World) -> Result<bool> + use<> {
    let (check, results) = (check.clone(), results.clone());
    move |world| Ok(check.run(world, &results)?.0)
}

fn schedule(
    stage: &mut Stage,
    step: &Step,
    made: Option<Call>,
    is_oracle: bool,
    results: &Arc<Object>,
) -> Result<()> {
    fn placed<K>(event: Event<K>, step: &Step, before: &[&str], usual: f64) -> Result<Event<K>> {
        let event = event
            .with_id(step.id.clone().unwrap_or_default())
            .depends_on(before, step.after.unwrap_or(usual));
        Ok(match &step.at {
            Some(time) => event.at(unix_seconds(time)?),
            None => event,
        })
    }
    let mut before = Vec::from_iter(step.depends_on.iter().flatten().map(String::as_str));
    let condition = format!("{} (when)", step.id.as_deref().unwrap_or_default());
    if let Some(check) = &step.when {
        // No condition can wait for the oracle, whose steps are not run when an agent plays.
        let first = Vec::from_iter(before.iter().copied().filter(|id| !is_oracle || *id == TASK));
        let waiting = Event::when(test(check, results)).with_id(&condition).depends_on(&first, 0);
        stage.schedule(step.timeout.into_iter().fold(waiting, |it, ticks| it.timeout(ticks)));
        before.push(&condition);
    }
    match made {
        None => stage.schedule(placed(Event::stop(), step, &before, 0.0)?),
        Some(made) if is_oracle => {
            let event = placed(made.oracle(), step, &before, 1.0)?;
            stage.schedule(match step.timing {
                Some(Timing::OrEarlier) => event.or_earlier(),
                Some(Timing::OrLater) => event.or_later(),
                None => event,
            })
        }
        Some(made) if step.background => {
            stage.schedule(placed(made.background(), step, &before, 0.0)?)
        }
        Some(made) => stage.schedule(placed(made.after(0), step, &before, 0.0)?),
    };
    Ok(())
}

fn judge(stage: &mut Stage, success: Success, results: Arc<Object>) -> Result<()> {
    success.oracle.inspect(|required| stage.judge_by_oracle(*required));
    success.ignore.iter().for_each(|field| stage.ignore_in_final_state(field));
    success.must_say.iter().for_each(|any_of| stage.must_say(any_of));
    success.must_answer.iter().for_each(|answer| stage.must_answer(answer.clone()));
    if !success.must_not_say.is_empty() {
        stage.must_not_say(&success.must_not_say);
    }
    for (id, config) in &success.evaluators {
        stage.evaluate_with(id, json!(config.clone().unwrap_or_default()))?;
    }
    if !success.milestones.is_empty() {
        let watch = success.milestones.iter();
        let watch = watch.fold(Event::validator(), |it, (name, check)| {
            it.milestone(name, test(check, &results))
        });
        let watch =
            success.milestones_within.into_iter().fold(watch, |it, ticks| it.timeout(ticks));
        stage.schedule(watch.with_id("milestones"));
    }
    if !success.minefields.is_empty() {
        let watch = success.minefields.iter();
        let watch = watch.fold(Event::validator(), |it, (name, check)| {
            it.minefield(name, test(check, &results))
        });
        stage.schedule(watch.with_id("minefields"));
    }
    if !success.checks.is_empty() {
        stage.validate(move |world| {
            success.checks.iter().try_fold(Validation::new(), |validation, (name, check)| {
                let Some(requirement) = &check.meets else {
                    let (holds, found) = check.run(world, &results)?;
                    return Ok(validation.check(name, holds).because(found));
                };
                Ok(match check.value(world, &results)? {
                    Value::Null => validation.check(name, false).because("there is no such text"),
                    Value::String(text) => validation.check_content(name, text, requirement),
                    other => validation.check_content(name, other.to_string(), requirement),
                })
            })
        });
    }
    Ok(())
}
