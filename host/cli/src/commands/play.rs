//! `play`: an episode over standard input and output.

use std::io;

use anyhow::{Context, Result};
use soundstage_episode::{Action, Limits, Outcome, lines};
use soundstage_runs::Export;
use soundstage_scenarios::ScenarioSource;
use soundstage_worker::options::RunOptions;
use soundstage_worker::{RemoteEpisode, TraceForm};

use crate::args::{Global, Play};
use crate::session::Session;
use crate::{Exit, outcome, workers};

pub fn play(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Play,
) -> Result<Exit> {
    console.json = true;
    let mut options = RunOptions::of_client("play", &args.episode, Limits::ENDLESS);
    let source = ScenarioSource::resolve(&registry, &args.scenario)?;
    let export = Export::check(args.export.as_deref(), &source)?;
    options.prepare(&registry, std::slice::from_ref(&args.scenario))?;
    let mut task = options.task(&args.scenario, source);
    task.settings.debug = args.debug;
    task.trace = if export.is_some() { TraceForm::Whole } else { TraceForm::None };
    let pool = workers::pool(global, &registry, 1, args.limits.of_workers())?;
    let mut episode = RemoteEpisode::open(&pool, &args.cost.services(&options)?, task)?;

    let (mut input, mut offer) = (io::stdin().lock(), episode.offer());
    // A pack or a user that has broken the episode leaves nothing to show but that.
    let is_shown = |outcome: &Outcome| outcome.ended.is_some() && !outcome.is_abandoned();
    while episode.played().is_none_or(|played| is_shown(&played.outcome)) {
        console.value(&lines::show(offer.take().as_ref(), episode.observation()))?;
        let line = if console.is_closed() { None } else { lines::read(&mut input)? };
        let is_last =
            line.as_deref().is_none_or(|line| matches!(lines::parse(line), Action::Finish));
        episode.send(line);
        if is_last {
            break;
        }
    }
    let played = episode.played().context("the episode did not end")?;
    outcome::conclude(&mut console, played, export.as_ref())
}
