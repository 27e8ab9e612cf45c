//! `run`, and the beginning and end of an episode, which `play` shares.

use std::sync::Arc;

use anyhow::{Result, ensure};
use soundstage_engine::{Broke, Driver};
use soundstage_episode::{Episode, Outcome, Scenario, Settings};
use soundstage_text_judge::Referee;
use soundstage_trace::{Recording, SuppliedFiles};

use crate::args::{Agent, Playing, Run};
use crate::session::{self, Session};
use crate::{Exit, report};

pub fn run(session: Session, args: &Run) -> Result<Exit> {
    let (name, driver) = match args.oracle || args.agent == Some(Agent::Oracle) {
        true => ("oracle", Driver::Oracle),
        false => ("noop", Driver::Agent),
    };
    Take::prepare(session, &args.playing, |take| {
        if !args.oracle && args.agent.is_none() {
            take.session
                .console
                .warn("no agent is playing; add --oracle, or be the agent with `soundstage play`");
        }
        let mut episode =
            Episode::at_start(take.scenario.clone(), driver, take.settings(), take.referee.clone());
        episode.play_out();
        take.wrap_up(
            &mut episode,
            soundstage_trace::Agent { name: name.into(), messages: Vec::new() },
        )
    })
}

/// A scenario that is ready to be played once, with all that the episode takes from outside.
pub struct Take<'a> {
    pub session: Session,
    pub scenario: Arc<Scenario>,
    pub referee: Arc<Referee>,
    files: Arc<SuppliedFiles>,
    args: &'a Playing,
}

impl<'a> Take<'a> {
    /// A pack that breaks before `play` can be called still gets a verdict.
    pub fn prepare(
        mut session: Session,
        args: &'a Playing,
        play: impl FnOnce(&mut Self) -> Result<Exit>,
    ) -> Result<Exit> {
        if let Some(path) = &args.export {
            ensure!(!path.is_dir(), "--export {}: that is a folder; name a file", path.display());
        }
        let (files, referee) =
            (args.building.open_files()?, Arc::new(session::referee(&args.judging)?));
        let build = session.builder(&args.building, &files, &args.judging.evaluators);
        match session.find(&args.scenario).and_then(|source| source.build(&args.building, &build)) {
            Ok(scenario) => play(&mut Self { session, scenario, referee, files, args }),
            Err(error) if error.downcast_ref::<Broke>().is_some() => {
                let outcome = Outcome::broken(
                    &args.scenario,
                    args.building.seed.unwrap_or(0),
                    format!("{error:#}"),
                );
                report::outcome(&mut session.console, &outcome)
            }
            Err(error) => Err(error),
        }
    }

    pub fn settings(&self) -> Settings {
        Settings {
            step_seconds: self.args.step_seconds,
            notifications: self.args.notifications(),
            debug: false,
        }
    }

    /// Judges, exports and reports. Each of the last two is tried even if the other fails.
    pub fn wrap_up(
        &mut self,
        episode: &mut Episode,
        agent: soundstage_trace::Agent,
    ) -> Result<Exit> {
        let mut outcome = episode.finish();
        outcome.warnings.extend(self.files.warning());
        let (soft, answers) = (self.args.judging.fallback(), self.referee.used());
        let recording =
            Recording { episode, outcome: &outcome, agent, soft, answers, files: &self.files };
        let exported = self.args.export.as_ref().map(|path| recording.export(path)).transpose();

        let console = &mut self.session.console;
        if !console.json {
            report::timeline(console, &self.scenario.id, self.scenario.seed, episode.world())?;
        }
        let exit = report::outcome(console, &outcome)?;
        exported?.iter().flatten().for_each(|warning| console.warn(warning));
        Ok(exit)
    }
}
