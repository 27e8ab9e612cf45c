//! The job of playing an episode, whoever its agent is.

use std::sync::Arc;

use anyhow::{Context as _, Result, ensure};
use serde_json::Value;
use serde_json::value::to_raw_value;
use soundstage_api::Bytes;
use soundstage_engine::{Catalog, Json};
use soundstage_episode::judge::Verdict;
use soundstage_episode::{Agent, Episode, Inputs, Request, drive};
use soundstage_models::judge::CachedJudge;
use soundstage_scenarios::trace::{self, Recording};
use soundstage_scenarios::{Built, WorldFile};

use crate::procedure::Procedure;
use crate::timeline::timeline;
use crate::{
    Context, Failure, Job, Journal, LiveInputs, Mode, Places, Played, Pool, RemoteJob, Services,
    Task, TraceForm, procedure,
};

const PAUSED: &str = "it was paused";

impl Job for Task {
    const NAME: &str = "play";
    type Output = Played;

    fn run(self, context: &Context) -> Result<Played> {
        let mut played = self.play(context)?;
        if played.outcome.verdict == Verdict::Error {
            played
                .outcome
                .reasons
                .last_mut()
                .into_iter()
                .for_each(|why| context.parent.cures.add_to(why));
        }
        Ok(played)
    }

    fn places(&self) -> Places {
        let mut places = Places::of_source(&self.source);
        if let Some(Procedure { folder, datasets, .. }) = &self.procedure {
            // That of all trials, so that they can share a worker.
            places.write_folder(folder.0.parent().unwrap_or(&folder.0));
            datasets.values().for_each(|file| places.read_file(file));
        }
        places
    }

    fn without_file(&self) -> Option<(Self, Bytes)> {
        self.source.world_file()?.bytes()?;
        let mut rest = self.clone();
        let file = rest.source.world_file_mut()?.swap_bytes(None)?;
        Some((rest, file))
    }

    fn with_file(mut self, bytes: Bytes) -> Self {
        self.source.world_file_mut().and_then(|file| file.swap_bytes(Some(bytes)));
        self
    }
}

impl Task {
    fn play(self, context: &Context) -> Result<Played> {
        let (catalog, parent) = (&*context.registry, &context.parent);
        if let Some(procedure) = &self.procedure {
            let (config, seed) =
                (self.build.config.unwrap_or_default(), self.build.seed.unwrap_or(0));
            let ask = |prompt| parent.ask_model(Request::Prompt(prompt));
            return procedure::run(procedure, &config, seed, catalog, &ask)?
                .map(Played::of)
                .context(PAUSED);
        }
        let key = (self.source.identity(), self.source.label(), &self.build, &self.files);
        let key = Json::of(&key).to_string();
        let (build, play) = (|| self.build_in(context), |it: &Built| self.play_built(it, context));
        match self.trace {
            TraceForm::None => play(&*context.scenarios.get(key, build)?),
            // A run has too many of these, and too large, for one to be kept until it comes again.
            _ if self.source.file().is_some() => play(&build()?),
            _ => context.scenarios.lend(key, build, play)?,
        }
    }

    fn play_built(&self, built: &Built, context: &Context) -> Result<Played> {
        let (catalog, parent) = (&*context.registry, &context.parent);
        let judge = Arc::new(CachedJudge::asking(parent.clone(), None, self.soft));
        let mut episode = self.start(built, judge.clone(), catalog, parent.clone())?;
        let messages =
            drive(&mut episode, &self.agent, self.system_prompt.as_deref(), catalog, &**parent)?;
        ensure!(!episode.is_paused(), PAUSED);
        let errors = episode.world().log().iter().filter_map(|call| call.outcome.as_ref().err());
        errors.for_each(|error| parent.cures.warn_of_failure(error.as_bytes()));
        self.finish(built, &mut episode, messages, &judge)
    }

    pub fn build_in(&self, context: &Context) -> Result<Built> {
        self.source.build(&self.name, &self.build, &*context.registry, context.files())
    }

    /// An agent's episode opens at the user's first message, unless it is being debugged.
    pub fn start(
        &self,
        built: &Built,
        judge: Arc<CachedJudge>,
        catalog: &dyn Catalog,
        inputs: Arc<dyn Inputs>,
    ) -> Result<Episode> {
        let scenario = built.scenario.clone();
        let mut episode = match self.agent {
            Agent::Oracle | Agent::Noop => {
                Episode::at_start(scenario, self.agent.played_by(), self.settings, judge)
            }
            _ => Episode::start(scenario, self.settings, judge),
        };
        // Who does nothing hears nobody either.
        if !matches!(self.agent, Agent::Oracle | Agent::Noop) {
            episode.set_rules(&self.rules, self.settings.debug, catalog, inputs)?;
            episode.hear_user();
        }
        Ok(episode)
    }

    /// Judges the episode as it stands, and records it. `messages` are all that its agent said.
    pub fn finish(
        &self,
        built: &Built,
        episode: &mut Episode,
        messages: Vec<Value>,
        judge: &CachedJudge,
    ) -> Result<Played> {
        let mut played = Played::of(episode.finish());
        let agent =
            trace::Agent { name: self.agent.name().into(), model: self.model.clone(), messages };
        let (outcome, soft, answers) = (&played.outcome, self.soft, judge.used());
        let recording = Recording { episode, outcome, agent, soft, answers, built };
        let document = match &self.trace {
            TraceForm::None => None,
            TraceForm::Whole => {
                let (document, unseen) = recording.whole()?;
                played.unseen = unseen;
                Some(document)
            }
            TraceForm::Linked(Some(digest)) => Some(recording.linked(digest)?),
            TraceForm::Linked(None) => {
                let WorldFile { digest, json } = built.world()?;
                let is_new = self.stored_world.as_ref() != Some(digest);
                played.world = Some((digest.clone(), is_new.then(|| json.clone())));
                Some(recording.linked(digest)?)
            }
        };
        Ok(Played {
            trace: document.map(|document| to_raw_value(&document)).transpose()?,
            files: built.files.digests(),
            timeline: self
                .timeline
                .then(|| (episode.world().plan().start, timeline(episode.world()))),
            ..played
        })
    }
}

impl RemoteJob<Task> {
    /// What the job came to, with what it spent. A pack that broke is an episode's verdict.
    pub(crate) fn conclude(
        &self,
        task: &Task,
        services: &Services,
        output: Result<Played, Failure>,
    ) -> Result<Played, Failure> {
        let played = output.or_else(|failure| match failure {
            Failure::Broke(how) | Failure::Hung(how) => Ok(Played::of(task.broken(how))),
            other => Err(other),
        })?;
        let mut spent = self.spent();
        spent.cost = services.cost(played.outcome.effort.tokens, spent.judge_tokens);
        spent.user_cost = services.user_cost(played.outcome.effort.user_tokens);
        Ok(Played { spent, ..played })
    }
}

impl Pool {
    /// Plays an episode to its end. With a journal, its inputs outlive the process; a program's do not,
    /// since it would not.
    pub fn play(
        &self,
        task: &Task,
        services: &Services,
        journal: Option<Journal>,
    ) -> Result<Played, Failure> {
        let inputs = LiveInputs::of_task(services, task);
        let mut job = RemoteJob::new(self, task, task.files.as_deref(), Mode::Batch)?;
        if let Some(file) = journal.filter(|_| !matches!(task.agent, Agent::Program(_))) {
            job.journal.store_in(file);
        }
        let output = job.finish(&inputs);
        job.conclude(task, services, output).inspect(|played| inputs.conclude(&played.outcome))
    }
}
