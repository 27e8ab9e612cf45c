//! The process in which one module is tried, for `check` and for the workspace's routes.

use std::time::Duration;

use anyhow::{Context, Result};
use soundstage_api::Pack;
use soundstage_check::module::{Depth, Subject, examine};
use soundstage_check::workspace::Examiner;
use soundstage_scenarios::registry::Registry;

use crate::args::{CheckModule, Global};
use crate::console::Console;
use crate::{Exit, session, supervisor};

/// `flag` is the one that set the limit.
pub fn examiner(global: &Global, time_limit: Duration, flag: &'static str) -> Examiner {
    let args = global.for_child("check-module");
    let command = Box::new(move || -> Result<_> {
        let mut worker = supervisor::worker()?;
        worker.args(&args);
        Ok(worker)
    });
    Examiner { command, time_limit, flag }
}

pub fn check_module(
    mut console: Console,
    global: &Global,
    built_in: &[Pack],
    args: &CheckModule,
) -> Result<Exit> {
    let built_in = if global.no_builtin { &[] } else { built_in };
    let registry = Registry::scan(&args.libraries, built_in, session::scanner(false)?)?;
    let entry = registry.get(&args.id).with_context(|| format!("no pack has `{}` now", args.id))?;
    let subject = Subject {
        catalog: &registry,
        info: &entry.info,
        companions: &args.companions,
        depth: if args.shape_only { Depth::Shape } else { Depth::Behaviour },
    };
    // The parent takes news that does not arrive for a crash.
    examine(subject, &mut |news| drop(console.value(&news)));
    Ok(Exit::Done)
}
