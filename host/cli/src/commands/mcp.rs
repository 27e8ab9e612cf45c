//! `mcp`

use anyhow::{Context, Result};
use soundstage_engine::Broke;
use soundstage_episode::DEFAULT_MOVES;
use soundstage_runs::store::kind;
use soundstage_runs::{Export, SharedRun};
use soundstage_scenarios::ScenarioSource;
use soundstage_server::mcp::{PATH, Server};
use soundstage_worker::options::RunOptions;
use soundstage_worker::{Played, RemoteEpisode, Task, TraceForm};

use crate::args::{Global, LogLevel, Mcp};
use crate::session::Session;
use crate::{Exit, console, workers};

const USUAL_FOLDER: &str = "runs/mcp";

pub fn mcp(mut session: Session, global: &Global, args: &Mcp) -> Result<Exit> {
    let (registry, name) = (&session.registry, &args.scenario);
    let mut options = RunOptions::of_client("mcp", &args.episode, DEFAULT_MOVES);
    let source = ScenarioSource::resolve(registry, name)?;
    let export = Export::check(args.export.as_deref(), &source)?;
    options.prepare(registry, std::slice::from_ref(name))?;
    let task = Task { trace: TraceForm::Whole, ..options.task(name, source) };
    let pool = workers::pool(global, registry, 1, args.limits.of_workers())?;
    let episode = RemoteEpisode::open(&pool, &args.cost.services(&options)?, task)?;
    let folder = args.out.clone().or_else(|| args.export.is_none().then(|| USUAL_FOLDER.into()));
    let run = folder
        .map(|folder| SharedRun::at(folder, kind::MCP, args.episode.judge.settings())?.begin())
        .transpose()?;

    let (level, run) = (global.log_level, run.map(|run| (run, name.clone())));
    let server = Server::new(episode, Box::new(move |played| save(played, run, export, level)));
    let served = match args.http {
        true => args.listening.serve(&mut session.console, PATH, server.router()),
        false => server.serve_stdio(session.console.into_output()),
    };
    soundstage_server::exit_on_ctrl_c();
    let verdict = server.conclude().context(Broke("the episode could not be saved".into()))?;
    served.map(|()| verdict.map_or(Exit::Done, Exit::from))
}

/// Standard output is the client's, so the verdict goes to standard error. Each place is tried even if
/// the other fails.
fn save(
    played: &Played,
    run: Option<(SharedRun, String)>,
    export: Option<Export>,
    level: LogLevel,
) -> Result<()> {
    let Played { outcome, trace, .. } = played;
    if level >= LogLevel::Warn {
        outcome.warnings.iter().for_each(|warning| console::complain("warning", warning));
        console::complain(&outcome.verdict.to_string().to_uppercase(), &outcome.reasons.join("\n"));
        if trace.is_none() {
            console::complain(
                "warning",
                "there is no trace, because the pack broke before there was one",
            );
        }
    }
    let exported = (export.zip(trace.as_ref()))
        .map_or(Ok(None), |(export, trace)| export.write(&outcome.scenario, trace.get()))
        .map(|warning| warning.iter().for_each(|it| console::complain("warning", it)));
    let saved =
        run.map_or(Ok(()), |(run, source)| run.add_episode(None, &source, played)).and(exported);
    saved.inspect_err(|error| console::complain("error", &format!("{error:#}")))
}
