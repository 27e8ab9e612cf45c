//! `society run` and `society show`

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::styling::Style;
use serde_json::json;
use soundstage_formats::digest;
use soundstage_formats::text::{counted, figure};
use soundstage_models::{Budget, Client, Payer};
use soundstage_runs::society::{
    Branch, BudgetSpent, Chronicle, InitConfig, MODEL, Pulse, Request, Runner, Steps, Summary,
};
use soundstage_runs::store::kind;

use crate::args::{SocietyRun, SocietyShow};
use crate::console::{self, Console};
use crate::progress::Progress;
use crate::session::Session;
use crate::watchdog::Watchdog;
use crate::{Exit, outcome};

pub fn run(Session { mut console, registry }: Session, args: &SocietyRun) -> Result<Exit> {
    let (spec, budget) = (args.model.spec(), Arc::new(Budget::new(args.cost.prices(false)?)));
    let client = spec.as_ref().map(Client::new).transpose().context("the model")?;
    let client = client.map(|client| client.charging(&budget, Payer::Agent));
    let libraries = registry.entries().map(|entry| &entry.provider);
    let libraries = libraries.filter(|provider| provider.pack.is_some() && provider.path.is_some());
    let inputs = (libraries
        .map(|pack| (format!("the pack `{}`", pack.name()), json!(pack.digest()))))
    .chain(spec.map(|spec| (MODEL.into(), spec.identity(digest))));
    let request = Request {
        config: args.config.as_deref().map(InitConfig::read).transpose()?,
        steps: args.steps.as_deref().map(Steps::read).transpose()?,
        from: args.from.clone().map(|run| Branch { run, step: args.at }),
        seed: args.seed,
        out: args.out.clone(),
        resume: args.resume,
        checkpoint_every: args.checkpoint_every,
        no_replay: args.no_replay,
        model: client.map(|client| (client, args.jobs.into())),
        provider: args.model.provider.clone(),
        inputs: inputs.collect(),
        accepts_change: args.on_change == "keep",
        pulse: Pulse::default(),
    };
    let chronicle = watched(&request.pulse, args.patience.limit(), || {
        let mut runner = Runner::open(&registry, &request)?;
        runner.warnings.iter().for_each(|warning| console.warn(warning));
        follow(&mut runner, &console)?;
        runner.finish()
    });
    let chronicle = match chronicle {
        Err(stop) if stop.is::<BudgetSpent>() => {
            console::complain("stopped", &format!("{stop}\nto go on, raise it and give --resume"));
            return Ok(Exit::NotPassed);
        }
        finished => finished?,
    };
    summarise(&mut console, &chronicle.summary)?;
    Ok(chronicle.summary.verdict.map_or(Exit::Done, Exit::from))
}

/// Ends this process if the pulse stops for too long while the work goes on.
fn watched<T>(pulse: &Pulse, limit: Duration, work: impl FnOnce() -> T) -> T {
    const GLANCE: Duration = Duration::from_millis(100);
    let (watchdog, (working, has_ended)) =
        (Watchdog::start(limit.saturating_add(GLANCE)), channel::<()>());
    thread::scope(|scope| {
        scope.spawn(move || {
            while has_ended.recv_timeout(GLANCE) == Err(RecvTimeoutError::Timeout) {
                if pulse.take() {
                    watchdog.excuse(|| ());
                }
            }
        });
        let _working = working;
        work()
    })
}

/// Makes every move, and shows how far it has got.
fn follow(runner: &mut Runner, console: &Console) -> Result<()> {
    let news = |runner: &Runner| {
        let (steps, errors) = (runner.society().steps(), runner.society().failures().count);
        format!("step {steps}  {}", counted(errors as usize, "error"))
    };
    let ((made, all), society) = (runner.position(), runner.society());
    let what =
        format!("{} from step {}", counted(society.agents().len(), "agent"), society.steps());
    let progress = Progress::start(console, kind::SOCIETY, &what, runner.folder(), all);
    progress.skip(made, news(runner));
    while runner.advance()? {
        progress.advance(&news(runner));
    }
    Ok(())
}

pub fn show(mut console: Console, args: &SocietyShow) -> Result<Exit> {
    let chronicle = Chronicle::open(&args.run)?;
    let value = match (args.agent, &args.env) {
        (Some(id), _) if args.history => {
            chronicle.agent(id, None)?;
            serde_json::to_value(chronicle.agent_history(id)?)?
        }
        (Some(id), _) => chronicle.agent(id, args.at)?,
        (_, Some(name)) => chronicle.environment(name, args.at)?,
        (None, None) => return summarise(&mut console, &chronicle.summary).map(|()| Exit::Done),
    };
    match console.json {
        true => console.value(&value)?,
        false => format!("{value:#}").lines().try_for_each(|line| console.line(line))?,
    }
    Ok(Exit::Done)
}

fn summarise(console: &mut Console, summary: &Summary) -> Result<()> {
    if console.json {
        return console.value(summary);
    }
    let folder = summary.folder.display().to_string();
    console.styled(Style::new().bold(), &folder, format!("  {}", summary.about()))?;
    let figures = summary.statistics.iter();
    let rows: Vec<_> = figures.map(|(name, value)| [name.clone(), figure(*value)]).collect();
    console.table("  ", &rows)?;
    summary.artifacts.iter().try_for_each(|artifact| console.line(format!("  {artifact}")))?;
    if summary.model_calls > 0 {
        let (calls, used) = (counted(summary.model_calls as usize, "model call"), summary.tokens);
        console.line(format!(
            "  {calls}, {} tokens in and {} out",
            used.input_tokens, used.output_tokens
        ))?;
    }
    if summary.errors.count > 0 {
        console.heading(&counted(summary.errors.count as usize, "error"))?;
        summary.error_lines().iter().try_for_each(|line| console.line(format!("  {line}")))?;
    }
    console.line("")?;
    console.styled(
        summary.verdict.map_or(Style::new().bold(), outcome::style),
        &summary.standing(),
        "",
    )?;
    outcome::print_criteria(console, &summary.criteria)
}
