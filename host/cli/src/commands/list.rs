//! `list` and `packs`

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use soundstage_api::suggest;
use soundstage_api::wire::{ENVIRONMENT, group};
use soundstage_formats::text::{counted, shortened};
use soundstage_scenarios::registry::{Rights, Status, flags, lacking};
use soundstage_scenarios::suite::SuitePath;
use soundstage_worker::can_confine;

use crate::Exit;
use crate::args::{Global, List};
use crate::session::Session;

pub fn components(
    Session { mut console, registry }: Session,
    global: &Global,
    args: &List,
) -> Result<Exit> {
    const SUMMARY_WIDTH: usize = 90;
    let mut groups: BTreeSet<&str> = [
        "all",
        group::SCENARIO,
        group::APP,
        group::AGENT,
        group::USER,
        group::EVALUATOR,
        group::SUITE,
        group::RESIDENT,
        ENVIRONMENT,
    ]
    .into();
    groups.extend(registry.entries().map(|entry| entry.info.group.as_str()));
    let singular = args.group.strip_suffix('s').unwrap_or(&args.group);
    let Some(&group) = groups.get(args.group.as_str()).or(groups.get(singular)) else {
        if let Some(path) = SuitePath::find(&registry, &args.group, Path::new(""))? {
            return super::suite::list(&mut console, &registry, &path, args).map(|()| Exit::Done);
        }
        ensure!(
            !Path::new(&args.group).exists(),
            "{}: no suite reads it; `soundstage bench --dry-run` lists scenario files",
            args.group
        );
        bail!("there is no group `{}`{}", args.group, suggest::hint(&args.group, groups));
    };
    ensure!(args.split.is_none(), "--split is for the path of a suite");
    let pack = |id: &str| registry.get(id).map(|entry| entry.source.name());
    let host = (!global.no_builtin).then(|| "soundstage".to_owned());
    let mut entries: Vec<_> =
        (registry.infos().filter_map(|info| Some((info, pack(&info.id).or(host.clone())?))))
            .filter(|(info, _)| match group {
                "all" => true,
                ENVIRONMENT => info.interfaces.iter().any(|its| its == ENVIRONMENT),
                _ => info.group == group,
            })
            .filter(|(info, _)| !global.no_builtin || info.id != soundstage_scenarios::yaml::SUITE)
            .filter(|(info, _)| args.has_tags(&info.tags))
            .collect();
    entries.sort_by_key(|(info, _)| &info.id);

    if console.json {
        let rows = entries.iter().map(|(info, pack)| {
            json!({"id": info.id, "group": info.group, "summary": info.summary, "tags": info.tags, "pack": pack})
        });
        console.value(&rows.collect::<Vec<_>>())?;
    } else if entries.is_empty() {
        console.line("Nothing matches. `soundstage packs` shows where soundstage looked.")?;
    } else {
        let rows = entries.iter().map(|(info, pack)| {
            let summary = shortened(&info.summary, SUMMARY_WIDTH);
            let tags = if info.tags.is_empty() {
                String::new()
            } else {
                format!("  [{}]", info.tags.join(", "))
            };
            [info.id.clone(), info.group.clone(), pack.clone(), summary + &tags]
        });
        match group {
            "all" => console.listing(["ID", "GROUP", "PACK", "SUMMARY"], rows)?,
            _ => {
                let rows = rows.map(|[id, _, pack, summary]| [id, pack, summary]);
                console.listing(["ID", "PACK", "SUMMARY"], rows)?;
            }
        }
    }
    for (status, word) in [(Status::Rejected, "rejected"), (Status::Waiting, "waiting")] {
        if let count @ 1.. = registry.count(status) {
            console
                .warn(&format!("{} {word}; `soundstage packs` says why", counted(count, "file")));
        }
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
            (Status::Waiting, error) => ("waiting", error.clone().unwrap_or_default()),
        };
        let rights = rights_line(&report.needs, &report.granted).map(|line| format!("; {line}"));
        let (news, mut heads) =
            (news + &rights.unwrap_or_default(), [status.into(), report.path.clone()]);
        for line in news.lines() {
            let [status, path] = std::mem::take(&mut heads);
            rows.push([status, path, line.into()]);
        }
    }
    let built_in = registry.entries().filter(|entry| entry.source.path.is_none());
    let names: Vec<String> = built_in.map(|entry| entry.source.name()).collect();
    for name in BTreeSet::from_iter(&names) {
        let count = names.iter().filter(|its| *its == name).count();
        rows.push(["built in".into(), name.clone(), counted(count, "component")]);
    }
    console.table("", &rows)?;
    let folders: Vec<_> =
        global.plugin_folders().iter().map(|folder| folder.display().to_string()).collect();
    console.line("")?;
    console.line(format!("Looked in: {}", folders.join(", ")))?;
    console.line(match (global.trust().is_unconfined, can_confine()) {
        (true, _) => "Packs run with all your rights, because of --unconfined.",
        (_, true) => "Packs run confined.",
        (_, false) => "This system cannot confine packs: they see none of your keys, but can use your files and network.",
    })?;
    Ok(Exit::Done)
}

/// What a pack may do beyond the usual, and what it still asks for.
pub fn rights_line(needs: &Rights, granted: &Rights) -> Option<String> {
    let parts = [("granted", granted), ("needs", &lacking(needs, granted))];
    let parts = parts.iter().filter(|(_, rights)| !rights.is_empty());
    parts
        .map(|(word, rights)| format!("{word} {}", flags(*rights)))
        .reduce(|a, b| format!("{a}; {b}"))
}
