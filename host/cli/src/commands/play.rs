//! `play`: an episode over standard input and output.

use std::io;
use std::sync::Arc;

use anyhow::{Result, ensure};
use soundstage_engine::{Broke, Json};
use soundstage_episode::driver::lines::{self, Request};
use soundstage_episode::{Action, Episode, Outcome, Settings};
use soundstage_runs::Export;
use soundstage_scenarios::trace::{Agent, Recording};
use soundstage_worker::Played;

use crate::args::Play;
use crate::console::Console;
use crate::session::Session;
use crate::watchdog::Watchdog;
use crate::{Exit, outcome};

pub fn play(mut session: Session, args: &Play) -> Result<Exit> {
    session.console.json = true;
    let (building, judging) = (&args.playing.building, &args.playing.judging);
    let (files, referee) = (building.open_files()?, Arc::new(judging.referee()?));
    let export = Export::check(args.export.as_deref(), &session.locate(&args.scenario)?)?;
    let watchdog = Watchdog::start(args.playing.patience.limit());
    let build = session.builder(building, &files, &judging.evaluators);
    let scenario = match session
        .find(&args.scenario)
        .and_then(|source| source.build(building, &build))
    {
        Err(error) if error.downcast_ref::<Broke>().is_some() => {
            let outcome =
                Outcome::broken(&args.scenario, building.seed.unwrap_or(0), format!("{error:#}"));
            return outcome::print(&mut session.console, &outcome);
        }
        built => built?,
    };

    let mut episode = Episode::start(
        scenario,
        Settings { debug: args.debug, ..args.playing.settings() },
        watchdog.excusing(referee.clone()),
    );
    let mut agent = Agent { name: "play".into(), ..Agent::default() };
    converse(&mut episode, &mut session.console, &watchdog, |line| {
        agent.messages.extend(args.export.is_some().then(|| line.into()))
    })?;
    let outcome = episode.finish();

    let (soft, answers) = (judging.fallback(), referee.used());
    let recording = Recording {
        episode: &episode,
        outcome: &outcome,
        agent,
        soft,
        answers,
        files: &files,
        noise: None,
    };
    let (document, unseen) = args.export.as_ref().map(|_| recording.whole()).transpose()?.unzip();
    let trace = document.map(|document| serde_json::to_string(&document)).transpose()?;
    let played = Played { trace, unseen: unseen.unwrap_or_default(), ..Played::of(outcome) };
    watchdog.excuse(|| outcome::conclude(&mut session.console, &played, export.as_ref()))
}

fn converse(
    episode: &mut Episode,
    console: &mut Console,
    watchdog: &Watchdog,
    mut hear: impl FnMut(&str),
) -> Result<()> {
    let opening = episode.observe(None);
    let tools: Vec<_> = episode.tools().into_iter().map(|(_, spec)| spec).collect();
    watchdog
        .excuse(|| console.value(&lines::opening(opening.time, &tools, &opening.notifications)))?;

    let mut input = io::stdin().lock();
    while !console.is_closed()
        && let Some(line) = watchdog.excuse(|| lines::read(&mut input))?
    {
        let request = line.inspect(|line| hear(line)).and_then(|line| lines::parse(&line));
        let observation = match request {
            Ok(Request::Finish) => break,
            Ok(Request::Call { tool, args }) => {
                episode.step(Action::Call { tool, args: Json::of(&args) })
            }
            Ok(Request::Wait(seconds)) => episode.step(Action::Wait(seconds)),
            Ok(Request::State(app)) => {
                let state = state(episode, &app).map_err(|error| format!("{error:#}"));
                episode.observe(Some(state))
            }
            Err(error) => episode.observe(Some(Err(format!("{error:#}")))),
        };
        watchdog.excuse(|| console.value(&observation))?;
    }
    Ok(())
}

fn state(episode: &Episode, app: &str) -> Result<Json> {
    ensure!(episode.settings().debug, "an agent cannot see an app's state; that takes --debug");
    episode.world().saved_state(episode.world().cast().app(app)?)
}
