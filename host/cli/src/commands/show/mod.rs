//! `show`

mod component;
mod scenario;
mod sheet;

use anyhow::Result;
use sheet::Sheet;
use soundstage_api::wire::{ENVIRONMENT, group};
use soundstage_check::module::default_state;
use soundstage_engine::Catalog;

use crate::Exit;
use crate::args::Show;
use crate::session::{Session, Source};
use crate::watchdog::Watchdog;

pub fn show(mut session: Session, args: &Show) -> Result<Exit> {
    let watchdog = Watchdog::start(args.patience.limit());
    if let Some(entry) = session
        .registry
        .get(&args.scenario)
        .filter(|entry| entry.info.group != group::SCENARIO || entry.info.is_procedure())
    {
        let class = (entry.info.group == group::APP)
            .then(|| session.registry.app_class(&entry.info.id))
            .transpose()?;
        let is_environment = entry.info.interfaces.iter().any(|its| its == ENVIRONMENT);
        // One that needs `kwargs` is still worth showing; `check` says why it does not start.
        let kwargs = is_environment.then(|| default_state(&session.registry, &entry.info.id).ok());
        drop(watchdog);
        return component::show(&mut session.console, entry, class.as_deref(), kwargs.flatten());
    }
    let source = session.find(&args.scenario)?;
    let build = session.builder(&args.building, &args.building.open_files()?, &[]);
    let sheet = match &source {
        Source::Pack(component) => Sheet {
            summary: Some(component.info.summary.clone()),
            config: component.info.config.clone(),
            ..Sheet::of_scenario(&*source.build(&args.building, &build)?)?
        },
        Source::File(_, document) => {
            let lacks = document.lacks(&build);
            let sheet = match lacks.is_empty() {
                true => Sheet::of_scenario(&*source.build(&args.building, &build)?)?,
                false => Sheet::of_document(document, &session.registry)?,
            };
            Sheet { lacks, completed_events: document.completed_events.len(), ..sheet }
        }
    };
    drop(watchdog);
    match session.console.json {
        true => session.console.value(&sheet)?,
        false => sheet.print(&mut session.console, args.full)?,
    }
    Ok(Exit::Done)
}
