//! `list` and `packs`

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::json;
use soundstage_api::suggest;
use soundstage_api::wire::group;
use soundstage_registry::{Entry, Status, plugin_folders};

use crate::Exit;
use crate::args::{Global, List};
use crate::report::counted;
use crate::session::Session;

pub fn components(Session { mut console, registry }: Session, args: &List) -> Result<Exit> {
    const SUMMARY_WIDTH: usize = 90;
    let mut groups: BTreeSet<&str> = ["all", group::SCENARIO, group::APP, group::EVALUATOR].into();
    groups.extend(registry.entries().map(|entry| entry.info.group.as_str()));
    let singular = args.group.strip_suffix('s').unwrap_or(&args.group);
    let Some(&group) = groups.get(args.group.as_str()).or(groups.get(singular)) else {
        bail!("there is no group `{}`{}", args.group, suggest::hint(&args.group, groups));
    };
    let has_tag = |entry: &Entry, wanted: &str| {
        entry.info.tags.iter().any(|tag| tag.eq_ignore_ascii_case(wanted.trim()))
    };
    let entries: Vec<_> = (registry.entries())
        .filter(|entry| group == "all" || entry.info.group == group)
        .filter(|entry| args.tags.iter().all(|tag| has_tag(entry, tag)))
        .collect();

    if console.json {
        let rows = entries.iter().map(|Entry { info, provider, .. }| {
            json!({"id": info.id, "group": info.group, "summary": info.summary, "tags": info.tags, "pack": provider.name()})
        });
        console.value(&rows.collect::<Vec<_>>())?;
    } else if entries.is_empty() {
        console.line("Nothing matches. `soundstage packs` shows where soundstage looked.")?;
    } else {
        let rows = entries.iter().map(|Entry { info, provider, .. }| {
            let mut summary: String = info.summary.chars().take(SUMMARY_WIDTH).collect();
            summary += if summary.len() < info.summary.len() { "…" } else { "" };
            let tags = if info.tags.is_empty() {
                String::new()
            } else {
                format!("  [{}]", info.tags.join(", "))
            };
            [info.id.clone(), provider.name(), summary + &tags]
        });
        let header = ["ID", "PACK", "SUMMARY"].map(String::from);
        console.table("", &[header].into_iter().chain(rows).collect::<Vec<_>>())?;
    }
    if registry.rejected() > 0 {
        console.warn(&format!(
            "{} rejected; `soundstage packs` says why",
            counted(registry.rejected(), "file")
        ));
    }
    Ok(Exit::Done)
}

pub fn packs(Session { mut console, registry }: Session, global: &Global) -> Result<Exit> {
    if console.json {
        console.value(&registry.reports())?;
        return Ok(Exit::Done);
    }
    let mut rows = Vec::new();
    for report in registry.reports() {
        let title = [&report.name, &report.version]
            .into_iter()
            .flatten()
            .cloned()
            .collect::<Vec<_>>()
            .join(" ");
        let what = match &report.copy_of {
            Some(first) => format!("the same as {first}"),
            None => format!("{title}: {}", counted(report.components.len(), "component")),
        };
        let (status, news) = match (report.status, &report.error) {
            (Status::Loaded, None) => ("loaded", what),
            (Status::Loaded, Some(clash)) => ("loaded", format!("{what}; {clash}")),
            (Status::Rejected, error) => ("rejected", error.clone().unwrap_or_default()),
        };
        rows.push([status.into(), report.path.clone(), news]);
    }
    let built_in = registry.entries().filter(|entry| entry.provider.path.is_none());
    let names: Vec<String> = built_in.map(|entry| entry.provider.name()).collect();
    for name in BTreeSet::from_iter(&names) {
        let count = names.iter().filter(|its| *its == name).count();
        rows.push(["built in".into(), name.clone(), counted(count, "component")]);
    }
    console.table("", &rows)?;
    let folders: Vec<_> =
        plugin_folders(&global.plugins).iter().map(|folder| folder.display().to_string()).collect();
    console.line("")?;
    console.line(format!("Looked in: {}", folders.join(", ")))?;
    Ok(Exit::Done)
}
