//! Reports as the web page gets them. Each figure comes with the words that the terminal prints for it,
//! so the page works out none.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;
use serde_json::{Value, json};

use crate::plot::Picture;
use crate::report::breakdown::{CRITERION, NONE};
use crate::report::kinds::{Figures, kind_of};
use crate::report::pairs::{Task, pairs};
use crate::report::render::page::{Shown, ShownComparison, extent, notes, notices};
use crate::report::settling::is_cut_short;
use crate::report::{
    Breakdown, Change, Comparison, Episode, EpisodeLine, Part, Report, RunReport, Summary,
};
use crate::store::{Run, is_being_written, kind};

const MOST_PLOTS_ON_PAGE: usize = 60;
/// Beside capabilities and criteria. Scenarios are worth a table only if they have several episodes.
const BREAKDOWNS: [&str; 3] = ["tag", "pack", "scenario"];

/// One run: its figures, and a row for each episode or trial.
pub fn describe(run: &Run) -> Result<Value> {
    let report = Report::of(vec![run.clone()])?;
    let own = match &report.figures {
        Figures::Bench(bench) => bench.runs[0].clone(),
        _ => RunReport::of(run),
    };
    let is_experiment = run.manifest.kind == kind::EXPERIMENT;
    let state = match is_cut_short(run) {
        true if is_being_written(&run.folder) => "running",
        true if run.missing_shards.is_empty() => "stopped",
        _ => "ended",
    };
    let mut view = json!({
        "folder": own.folder,
        "kind": own.kind,
        "family": kind_of(std::slice::from_ref(run))?,
        "agent": own.agent,
        "model": own.model,
        "soft": own.soft,
        "state": state,
        "started": run.started(),
        "shard": own.shard,
        "only_failed": own.only_failed,
        "k": own.k,
        "extent": extent(&own),
        "overall": figures(&own.overall),
        "notices": notices(&own),
        "doubt": own.overall.counts.doubt(if is_experiment { "trial" } else { "episode" }),
        "settling": own.settling,
        "notes": notes(&own.overall),
        "failures": own.failures,
        "errors": own.errors,
        "episodes": episodes(run, &own),
    });
    match &report.figures {
        Figures::Bench(_) => {
            view["breakdowns"] = breakdowns(run, &own);
            return Ok(view);
        }
        Figures::Experiment(it) => {
            view["soft"] = json!(it.variants.iter().find_map(|variant| variant.soft));
        }
        Figures::Society(it) => {
            (view["society"], view["doubt"]) = (json!(it.runs[0].outcome), Value::Null);
            view["statistics"] = json!(it.runs[0].table());
        }
    }
    view["findings"] = report.findings();
    Ok(view)
}

fn figures(summary: &Summary) -> Value {
    let mut figures = json!(summary.counts);
    (figures["pass_at_1"], figures["shown"]) =
        (json!(summary.pass_at_1), json!(Shown::of(summary)));
    (figures["steps"], figures["has_tokens"]) =
        (summary.steps.into(), summary.tokens.is_some().into());
    figures
}

/// Each with the `kinds` of its reasons, among the commonest.
fn episodes(run: &Run, report: &RunReport) -> Value {
    let mut kinds = HashMap::<_, Vec<_>>::new();
    for kind in report.failures.iter().chain(&report.errors) {
        kind.keys.iter().for_each(|key| kinds.entry(key).or_default().push(&kind.reason));
    }
    let lines = run.episodes().zip(EpisodeLine::all(run)).map(|((planned, _), it)| {
        json!({
            "key": it.key,
            "scenario": it.scenario,
            // JavaScript's numbers cannot hold every seed.
            "seed": planned.seed.map(|seed| seed.to_string()),
            "run": it.run,
            "phase": it.phase,
            "capability": it.capability,
            "pack": it.pack,
            "tags": it.tags,
            "verdict": it.verdict,
            "reasons": it.reasons,
            "kinds": kinds.remove(&planned.key).unwrap_or_default(),
            "criteria": it.criteria,
            "limit": it.limit,
            "steps": it.steps,
            "traced": it.trace.is_some(),
        })
    });
    lines.collect()
}

/// Those that say more than the run's own rate.
fn breakdowns(run: &Run, report: &RunReport) -> Value {
    let named = |parts: &[Part]| {
        let parts = parts.iter().filter(|part| !part.name.starts_with('('));
        Vec::from_iter(parts.map(|part| figures_of(&part.name, &part.summary)))
    };
    let has_phases = !report.by_phase.is_empty();
    let has_capabilities = report.by_capability.iter().any(|it| it.capability.is_some());
    let own = report
        .by_capability
        .iter()
        .filter(|it| it.capability.is_some() || has_capabilities && !has_phases);
    let capabilities = report.by_phase.iter().chain(own).map(|it| {
        let phase = has_phases.then(|| it.phase.to_string());
        figures_of(&capability_name(phase, &it.capability), &it.summary)
    });
    let mut all = vec![("capability", capabilities.collect())];
    all.extend((report.criteria.len() > 1).then(|| (CRITERION, named(&report.criteria))));
    for by in BREAKDOWNS {
        let parts = Breakdown::of(&[run], by, report.k).groups;
        let is_telling = by == "tag" || (2..report.overall.counts.planned).contains(&parts.len());
        all.extend(is_telling.then(|| (by, named(&parts))));
    }
    all.retain(|(_, groups)| !groups.is_empty());
    all.into_iter().map(|(by, groups)| json!({"by": by, "groups": groups})).collect()
}

fn figures_of(name: &str, summary: &Summary) -> Value {
    let mut group = figures(summary);
    group["name"] = name.into();
    group
}

impl Report {
    /// The runs together. Of benchmarks, only two can be compared.
    pub fn findings(&self) -> Value {
        let pictures = |plots: Vec<Picture>| json!(plots[..plots.len().min(MOST_PLOTS_ON_PAGE)]);
        match (&self.figures, &self.runs[..]) {
            (Figures::Bench(report), [first, second]) => {
                json!({"paired": paired([first, second], [&report.runs[0], &report.runs[1]])})
            }
            (Figures::Bench(_), _) => json!({}),
            (Figures::Experiment(it), _) => {
                json!({"variants": it.shown_variants(), "plots": pictures(it.plots())})
            }
            (Figures::Society(it), _) => {
                json!({"compared": it.comparison(), "plots": pictures(it.plots())})
            }
        }
    }
}

/// Every figure is over the tasks that both played, so that none contradicts another.
fn paired(runs: [&Run; 2], reports: [&RunReport; 2]) -> Value {
    let (pairs, mut changes) = (pairs(runs), Vec::new());
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let has_capabilities = runs[1].episodes().any(|(planned, _)| planned.capability.is_some());
    for pair @ (task, episodes) in &pairs {
        let change = Change::of(task, episodes);
        let Some(direction) = change.direction() else { continue };
        let names = group_names(task, episodes, has_capabilities);
        names.iter().for_each(|name| groups.entry(name.clone()).or_default().push(pair));
        let direction = match direction {
            Ordering::Less => "worse",
            Ordering::Greater => "better",
            Ordering::Equal if change.first.unscored + change.second.unscored > 0 => "open",
            Ordering::Equal => continue,
        };
        changes.push(json!({
            "direction": direction,
            "scenario": change.scenario,
            "seed": change.seed.map(|seed| seed.to_string()),
            "phase": change.phase,
            "groups": names,
            "keys": episodes.each_ref().map(|its| Vec::from_iter(its.iter().map(|it| &it.0.key))),
        }));
    }
    let groups = groups.into_iter().map(|((by, name), pairs)| {
        let its = Comparison::over(pairs);
        let (worse, better) = (its.worse.len(), its.better.len());
        json!({"by": by, "name": name, "shown": ShownComparison::of(&its, reports), "worse": worse, "better": better})
    });
    let shown = ShownComparison::of(&Comparison::over(&pairs), reports);
    json!({"shown": shown, "groups": Vec::from_iter(groups), "changes": changes})
}

/// A task's capability and tags, as the second run has them.
fn group_names(
    task: &Task,
    [_, episodes]: &[Vec<Episode>; 2],
    has_capabilities: bool,
) -> Vec<(&'static str, String)> {
    let Some((planned, _)) = episodes.first() else { return Vec::new() };
    let name = capability_name(task.phase.map(|it| it.to_string()), &planned.capability);
    let capability = (has_capabilities || task.phase.is_some()).then_some(("capability", name));
    let tags = BTreeSet::from_iter(&planned.tags).into_iter().map(|tag| ("tag", tag.clone()));
    capability.into_iter().chain(tags).collect()
}

fn capability_name(phase: Option<String>, capability: &Option<String>) -> String {
    let words = Vec::from_iter(phase.into_iter().chain(capability.clone()));
    if words.is_empty() { NONE.into() } else { words.join(" ") }
}
