//! What `list` and `show` say of a suite.

use anyhow::Result;
use clap::builder::styling::Style;
use serde_json::json;
use soundstage_api::wire::group;
use soundstage_formats::text::{counted, shortened};
use soundstage_scenarios::registry::Registry;
use soundstage_scenarios::suite::SuitePath;

use super::show::print_config;
use crate::args::List;
use crate::console::Console;

const SUMMARY_WIDTH: usize = 80;

pub fn list(
    console: &mut Console,
    registry: &Registry,
    path: &SuitePath,
    args: &List,
) -> Result<()> {
    let suite = path.read(registry, None)?;
    let mut tasks = suite.select(args.split.as_deref())?;
    tasks.retain(|task| args.has_tags(&task.tags));
    if console.json {
        let rows = tasks.iter().map(|task| {
            json!({
                "id": task.id,
                "name": suite.address(task),
                "summary": task.summary,
                "tags": task.tags,
                "splits": task.splits,
            })
        });
        return console.value(&Vec::from_iter(rows));
    }
    let rows = tasks.iter().map(|task| [task.id.clone(), shortened(&task.summary, SUMMARY_WIDTH)]);
    console.listing(["ID", "SUMMARY"], rows)?;
    console.line("")?;
    let (shown, all) = (tasks.len(), counted(suite.tasks.len(), "task"));
    console.line(format!("{shown} of {all}. Name one as '{}#ID'.", path.path.display()))
}

pub fn show(console: &mut Console, registry: &Registry, path: &SuitePath) -> Result<()> {
    let (suite, entry) = (path.read(registry, None)?, registry.find(group::SUITE, &path.suite)?);
    let (splits, default) = (suite.splits(), suite.default_split.as_deref());
    if console.json {
        return console.value(&json!({
            "name": suite.name,
            "suite": path.suite,
            "tasks": suite.tasks.len(),
            "splits": splits,
            "default_split": default,
            "config": entry.info.config,
        }));
    }
    let about =
        format!("  {}, read by the suite `{}`", counted(suite.tasks.len(), "task"), path.suite);
    console.styled(Style::new().bold(), &suite.name, about)?;
    if !splits.is_empty() {
        console.heading("Splits")?;
    }
    let rows = splits.iter().map(|(name, count)| {
        let note = if Some(*name) == default { ", the default" } else { "" };
        [(*name).into(), counted(*count, "task") + note]
    });
    console.table("  ", &Vec::from_iter(rows))?;
    print_config(console, &entry.info.config)
}
