//! `run`

use anyhow::Result;
use soundstage_runs::Export;
use soundstage_scenarios::ScenarioSource;
use soundstage_worker::{Task, TraceForm};

use crate::args::{Global, Run};
use crate::session::Session;
use crate::{Exit, outcome, workers};

pub fn run(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Run,
) -> Result<Exit> {
    let (name, mut options) = (&args.scenario, args.options.clone());
    options.check(&registry)?;
    let services = args.cost.services(&options)?;
    let source = ScenarioSource::resolve(&registry, name)?;
    let export = Export::check(args.export.as_deref(), &source)?;
    if !options.agent.is_named() {
        console.warn("no agent is playing; add --oracle, or --model and its --provider");
    }
    options.prepare(&registry, std::slice::from_ref(name))?;
    let task = Task {
        trace: if export.is_some() { TraceForm::Whole } else { TraceForm::None },
        timeline: !console.json,
        ..options.task(name, source)
    };
    let played = workers::pool(global, &registry, 1, args.limits.of_workers())?
        .play(&task, &services, None)?;
    outcome::conclude(&mut console, &played, export.as_ref())
}
