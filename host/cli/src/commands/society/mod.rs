//! `society run` and `society show`

pub mod report;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::builder::styling::Style;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use soundstage_api::time;
use soundstage_models::Client;
use soundstage_society_run::{
    Branch, Chronicle, InitConfig, Pulse, Request, Runner, Steps, Summary,
};

use crate::Exit;
use crate::args::{LogLevel, SocietyRun, SocietyShow};
use crate::console::{self, Console, terminal};
use crate::report::{counted, criteria, style};
use crate::session::Session;
use crate::watchdog::Watchdog;

const LOG_EVERY: Duration = Duration::from_secs(10);
const DRAWN_PER_SECOND: u8 = 20;

pub fn run(Session { mut console, registry }: Session, args: &SocietyRun) -> Result<Exit> {
    let client =
        args.model_spec().map(|spec| Client::new(&spec).context("the model")).transpose()?;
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
        provider: args.provider.clone(),
        pulse: Pulse::default(),
    };
    let chronicle = watched(&request.pulse, args.pack_timeout(), || {
        let mut runner = Runner::open(&registry, &request)?;
        runner.warnings.iter().for_each(|warning| console.warn(warning));
        follow(&mut runner, console.level() >= LogLevel::Warn)?;
        runner.finish()
    })?;
    summarise(&mut console, &chronicle.summary)?;
    Ok(chronicle.summary.verdict.map_or(Exit::Done, Exit::from))
}

/// Ends this process if the pulse stops for too long while the work goes on.
fn watched<T>(pulse: &Pulse, limit: Duration, work: impl FnOnce() -> T) -> T {
    use std::sync::mpsc::{RecvTimeoutError::Timeout, channel};
    const GLANCE: Duration = Duration::from_millis(100);
    let (watchdog, (working, has_ended)) =
        (Watchdog::start(limit.saturating_add(GLANCE)), channel::<()>());
    thread::scope(|scope| {
        scope.spawn(move || {
            while has_ended.recv_timeout(GLANCE) == Err(Timeout) {
                if pulse.take() {
                    watchdog.excuse(|| ());
                }
            }
        });
        let _working = working;
        work()
    })
}

/// Makes every move, with a bar on a terminal and a line now and then in a log.
fn follow(runner: &mut Runner, is_shown: bool) -> Result<()> {
    let (made, all) = runner.position();
    if is_shown {
        let agents = counted(runner.society().agents().len(), "agent");
        let (folder, steps) = (runner.folder().display(), runner.society().steps());
        console::complain("society", &format!("{agents} into {folder}, from step {steps}"));
    }
    let target = match is_shown {
        true => ProgressDrawTarget::term(terminal::stderr(), DRAWN_PER_SECOND),
        false => ProgressDrawTarget::hidden(),
    };
    let bar = ProgressBar::with_draw_target(Some(all), target)
        .with_style(ProgressStyle::with_template("{bar:24} {msg}  {eta} left")?)
        .with_position(made)
        .with_finish(ProgressFinish::AndClear);
    bar.reset_eta();
    let (is_logged, mut logged) = (is_shown && bar.is_hidden(), Instant::now());
    while runner.advance()? {
        let (steps, errors) = (runner.society().steps(), runner.society().failures().count);
        let news = format!("step {steps}  {}", counted(errors as usize, "error"));
        if is_logged && logged.elapsed() >= LOG_EVERY {
            logged = Instant::now();
            console::complain("society", &format!("{news}  {} left", HumanDuration(bar.eta())));
        }
        bar.set_message(news);
        bar.inc(1);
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

fn about(summary: &Summary) -> String {
    let Summary { agents, steps, seed, time, .. } = summary;
    let (agents, steps) = (counted(*agents, "agent"), counted(*steps as usize, "step"));
    let branch = summary.from.as_ref().map(|Branch { run, step }| {
        format!(", a branch of {} at step {}", run.display(), step.unwrap_or_default())
    });
    format!(
        "{agents}, {steps}, seed {seed}, until {} UTC{}",
        time::format(*time),
        branch.unwrap_or_default()
    )
}

fn standing(summary: &Summary) -> String {
    match (summary.finished, summary.verdict) {
        (_, Some(verdict)) => verdict.to_string().to_uppercase(),
        (true, None) => "DONE".into(),
        (false, None) => "UNFINISHED".into(),
    }
}

fn error_lines(Summary { errors, .. }: &Summary) -> Vec<String> {
    let first = errors.first.iter();
    let mut lines: Vec<_> =
        first.map(|it| format!("agent {} in step {}: {}", it.agent, it.step, it.message)).collect();
    let more = errors.count.saturating_sub(lines.len() as u64);
    lines.extend((more > 0).then(|| format!("and {more} more, in replay/acts")));
    lines
}

fn summarise(console: &mut Console, summary: &Summary) -> Result<()> {
    if console.json {
        return console.value(summary);
    }
    let folder = summary.folder.display().to_string();
    console.styled(Style::new().bold(), &folder, format!("  {}", about(summary)))?;
    let figures = summary.statistics.iter();
    let rows: Vec<_> =
        figures.map(|(name, value)| [name.clone(), report::figure(*value)]).collect();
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
        error_lines(summary).iter().try_for_each(|line| console.line(format!("  {line}")))?;
    }
    console.line("")?;
    console.styled(summary.verdict.map_or(Style::new().bold(), style), &standing(summary), "")?;
    criteria(console, &summary.criteria)
}
