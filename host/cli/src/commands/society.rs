//! `society run` and `society show`

use anyhow::Result;
use clap::builder::styling::Style;
use serde_json::json;
use soundstage_formats::digest;
use soundstage_formats::text::{counted, figure};
use soundstage_runs::society::{
    Branch, BudgetSpent, MODEL, News, Position, Request, SocietyFolder, SocietyParent, Summary,
    TextFile,
};
use soundstage_runs::store::{Destination, kind};
use soundstage_worker::{Models, Services};

use crate::args::{Global, SocietyRun, SocietyShow};
use crate::console::{self, Console};
use crate::progress::Progress;
use crate::session::Session;
use crate::{Exit, outcome, workers};

pub fn run(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &SocietyRun,
) -> Result<Exit> {
    let spec = args.model.spec();
    let services = Services::new(args.cost.prices(false, false)?)
        .with_models(Models { agent: spec.clone(), ..Models::default() })?;
    let libraries = registry.entries().map(|entry| &entry.source);
    let libraries = libraries.filter(|source| source.is_library());
    let inputs = (libraries
        .map(|pack| (format!("the pack `{}`", pack.name()), json!(pack.digest()))))
    .chain(spec.map(|spec| (MODEL.into(), spec.identity(digest))));
    let request = Request {
        config: args.config.as_deref().map(TextFile::read).transpose()?,
        steps: args.steps.as_deref().map(TextFile::read).transpose()?,
        from: args.from.clone().map(|run| Branch { run, step: args.at }),
        seed: args.seed,
        checkpoint_every: args.checkpoint_every,
        no_replay: args.no_replay,
        model: services.agent_model().map(|client| client.model().into()),
        provider: args.model.provider.clone(),
        inputs: inputs.collect(),
        accepts_change: args.on_change == "keep",
    };
    let destination =
        Destination { kind: kind::SOCIETY, folder: args.out.clone(), resume: args.resume };
    let pool = workers::pool(global, &registry, 1, args.limits.of_workers())?;
    let run = SocietyParent::new(destination, &services, args.jobs.into(), &mut follow(&console))?
        .run(&pool, request);
    let run = match run {
        Err(stop) if stop.is::<BudgetSpent>() => {
            console::complain("stopped", &format!("{stop}\nto go on, raise it and give --resume"));
            return Ok(Exit::NotPassed);
        }
        finished => finished?,
    };
    summarise(&mut console, &run.summary)?;
    Ok(run.summary.verdict.map_or(Exit::Done, Exit::from))
}

/// Shows how far the run has got.
fn follow(console: &Console) -> impl FnMut(News) {
    let (mut bar, mut shown) = (None::<Progress>, 0);
    move |news| match news {
        News::Warning(warning) => console.warn(warning),
        News::Moved(folder, Position { agents, step, errors, made, all }) => {
            let news = format!("step {step}  {}", counted(errors as usize, "error"));
            if let Some(bar) = &bar {
                bar.advance(made.saturating_sub(shown), &news);
            } else {
                let what = format!("{} from step {step}", counted(agents, "agent"));
                bar.insert(Progress::start(console, kind::SOCIETY, &what, folder, all))
                    .skip(made, news);
            }
            shown = made;
        }
    }
}

pub fn show(mut console: Console, args: &SocietyShow) -> Result<Exit> {
    let run = SocietyFolder::open(&args.run)?;
    let value = match (args.agent, &args.env) {
        (Some(id), _) if args.history => {
            run.agent(id, None)?;
            serde_json::to_value(run.agent_history(id)?)?
        }
        (Some(id), _) => run.agent(id, args.at)?,
        (_, Some(name)) => run.environment(name, args.at)?,
        (None, None) => {
            return summarise(&mut console, &run.summary).map(|()| Exit::Done);
        }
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
