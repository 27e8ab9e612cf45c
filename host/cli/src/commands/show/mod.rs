//! `show`

mod component;
mod scenario;

use std::path::Path;

use anyhow::Result;
pub(super) use component::print_config;
use soundstage_api::wire::group;
use soundstage_check::describe::{DescribeApp, DescribeScenario};
use soundstage_scenarios::suite::SuitePath;
use soundstage_scenarios::{Named, ScenarioSource};
use soundstage_worker::Mode;

use crate::args::{Global, Show};
use crate::session::Session;
use crate::{Exit, workers};

pub fn show(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &Show,
) -> Result<Exit> {
    let (name, pool) =
        (args.scenario.clone(), workers::pool(global, &registry, 1, args.limits.of_workers())?);
    let entry = registry.get(&name);
    if let Some(entry) =
        entry.filter(|it| it.info.group != group::SCENARIO || it.info.is_procedure())
    {
        let app = (entry.info.group == group::APP)
            .then(|| pool.run(&DescribeApp(name), None, Mode::Once));
        let (tools, kwargs) = app.transpose()?.unwrap_or_default();
        return component::show(&mut console, entry, &tools, kwargs);
    }
    if let Named::Suite(path @ SuitePath { id: None, .. }) =
        Named::look_up(&registry, &name, Path::new(""))?
    {
        return super::suite::show(&mut console, &registry, &path).map(|()| Exit::Done);
    }
    let source = ScenarioSource::resolve(&registry, &name)?;
    let job = DescribeScenario { name, source, build: args.world.build() };
    let description = pool.run(&job, args.world.files.as_deref(), Mode::Once)?;
    match console.json {
        true => console.value(&description)?,
        false => scenario::print(&description, &mut console, args.full)?,
    }
    Ok(Exit::Done)
}
