//! What a reader is shown of a benchmark, whatever the markup. All text here is raw; the markup escapes it.

use soundstage_formats::text::counted;

use super::Block;
use crate::report::{
    BenchReport, Comparison, Group, Range, Rate, Reason, RunReport, Settling, Summary,
};

const UNKNOWN: &str = "-";
const MOST_NAMED: usize = 10;

/// A column's title, and how to fill it.
type Column<'a> = (&'a str, fn(&Summary) -> String);

pub(super) fn of(report: &BenchReport) -> Vec<Block> {
    let mut page: Vec<_> = report.runs.iter().flat_map(run_blocks).collect();
    if let (Some(comparison), [first, second]) = (&report.comparison, &report.runs[..]) {
        page.push(Block::Heading(format!("{} against {}", second.folder, first.folder)));
        page.push(Block::Lines(comparison_lines(comparison)));
    }
    page
}

fn run_blocks(run: &RunReport) -> Vec<Block> {
    let groups = labelled_groups(run);
    let table = |columns: &[Column]| {
        let header = ["capability"].into_iter().chain(columns.iter().map(|(title, _)| *title));
        let rows = groups.iter().map(|(label, summary)| {
            [label.clone()].into_iter().chain(columns.iter().map(|(_, cell)| cell(summary)))
        });
        Block::table(header, rows)
    };

    let (any, all) = (format!("pass@{}", run.k), format!("pass^{}", run.k));
    let mut scores: Vec<Column> = vec![
        ("pass@1", |s| percent(s.counts.pass_rate())),
        ("95% interval", |s| s.pass_at_1.map_or(UNKNOWN.into(), interval)),
        ("played", |s| format!("{}/{}", s.counts.played(), s.counts.planned)),
    ];
    if run.k > 1 {
        scores.push((&any, |s| percent(range(s.pass_at_k, s.pass_at_k_upper))));
        scores.push((&all, |s| percent(range(s.pass_hat_k, s.pass_hat_k_upper))));
    }
    if run.k > 1 && run.overall.complete_scenarios < run.overall.scenarios {
        scores.push(("complete", |s| format!("{}/{}", s.complete_scenarios, s.scenarios)));
    }
    let soft = run.soft.map(|soft| format!("Judged with {}.", soft.notice()));
    let versions = (run.hosts.len() > 1).then(|| {
        format!("Its verdicts are by several versions of soundstage: {}.", run.hosts.join(", "))
    });
    let mut blocks = vec![
        Block::Heading(run.folder.clone()),
        Block::Lines(
            [about(run)]
                .into_iter()
                .chain(soft)
                .chain(versions)
                .chain(missing_shards(run))
                .collect(),
        ),
        table(&scores),
    ];
    blocks.extend(run.overall.counts.doubt("episode").map(|doubt| Block::Lines(vec![doubt])));
    blocks.extend(run.settling.iter().map(Settling::block));
    blocks.extend([
        table(&[
            ("planned", |s| s.counts.planned.to_string()),
            ("pass", |s| s.counts.pass.to_string()),
            ("fail", |s| s.counts.fail.to_string()),
            ("undecided", |s| s.counts.undecided.to_string()),
            ("error", |s| s.counts.error.to_string()),
            ("not run", |s| s.counts.not_run.to_string()),
        ]),
        table(&[
            ("tokens in", |s| tokens(s.tokens.map(|known| known.total.input_tokens))),
            ("tokens out", |s| tokens(s.tokens.map(|known| known.total.output_tokens))),
            ("judge tokens", |s| tokens(s.judge_tokens.map(|known| known.total.total()))),
            ("cost", |s| s.cost.map_or(UNKNOWN.into(), |known| format!("{:.4}", known.total))),
            ("model", |s| duration(s.seconds.model)),
            ("judge", |s| duration(s.seconds.judge)),
            ("simulation", |s| duration(s.seconds.simulation)),
        ]),
        Block::Lines(notes(&run.overall)),
    ]);
    blocks.extend(reasons("commonest reasons for failure", &run.failures));
    blocks.extend(reasons("commonest errors", &run.errors));
    blocks
}

fn about(run: &RunReport) -> String {
    let named = |what, name: &Option<String>| name.as_ref().map(|name| format!("{what} {name}"));
    let parts = [
        Some(format!("agent {}", run.agent)),
        named("model", &run.model),
        named("provider", &run.provider),
        named("user model", &run.user_model),
        Some(format!(
            "{} of {}",
            counted(run.k, "run"),
            counted(run.overall.scenarios, "scenario")
        )),
        run.shard.map(|shard| format!("shard {shard} alone")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn missing_shards(run: &RunReport) -> Option<String> {
    let named: Vec<_> = run.missing_shards.iter().map(ToString::to_string).collect();
    (!named.is_empty()).then(|| format!("missing shards: {}", named.join(", ")))
}

/// The rows of a run's tables, without those that would only repeat a total.
fn labelled_groups(run: &RunReport) -> Vec<(String, &Summary)> {
    let name = |group: &Group| group.capability.clone().unwrap_or_else(|| "(none)".into());
    let mut rows = Vec::new();
    for phase in &run.by_phase {
        rows.push((phase.phase.to_string(), &phase.summary));
        let parts: Vec<_> =
            run.by_capability.iter().filter(|part| part.phase == phase.phase).collect();
        if parts.len() > 1 {
            rows.extend(parts.iter().map(|part| (format!("· {}", name(part)), &part.summary)));
        }
    }
    if run.by_phase.is_empty() {
        if let [only @ Group { capability: Some(_), .. }] = &run.by_capability[..] {
            return vec![(name(only), &run.overall)];
        }
        if run.by_capability.len() > 1 {
            rows.extend(run.by_capability.iter().map(|part| (name(part), &part.summary)));
        }
    }
    rows.push(("all".into(), &run.overall));
    rows
}

fn notes(summary: &Summary) -> Vec<String> {
    let Summary { counts, steps, calls, malformed, .. } = summary;
    let mut notes =
        vec![format!("Steps: {steps}. Tool calls: {calls}. Malformed actions: {malformed}.")];
    if summary.cut > 0 {
        let advice = "To allow longer ones, give --model-arg max_tokens=N";
        notes.push(format!("Replies cut short or refused: {}. {advice}.", summary.cut));
    }
    if let Some(total) =
        summary.tokens.map(|known| known.total).filter(|total| total.cached_tokens > 0)
    {
        let (cached, all) = (total.cached_tokens, total.input_tokens);
        notes.push(format!(
            "Tokens in that were read from the provider's cache: {cached} of {all}."
        ));
    }
    if let Some(used) = summary.user_tokens.map(|known| known.total) {
        let [sent, received] = [used.input_tokens, used.output_tokens].map(|it| tokens(Some(it)));
        let cost = summary.user_cost.map(|known| format!(", and cost {:.4}", known.total));
        let cost = cost.unwrap_or_default();
        notes.push(format!(
            "Beside these, the user's model took {sent} tokens in and {received} out{cost}."
        ));
    }
    if !summary.limits.is_empty() {
        let limits: Vec<_> =
            summary.limits.iter().map(|(limit, ended)| format!("{limit} {ended}")).collect();
        notes.push(format!("Episodes ended by a limit: {}.", limits.join(", ")));
    }
    let ended = counts.played();
    for (figure, known) in [
        ("Tokens are", summary.tokens.map(|known| known.episodes)),
        ("Cost is", summary.cost.map(|known| known.episodes)),
    ] {
        if let Some(known) = known.filter(|&known| known < ended) {
            notes.push(format!("{figure} known for {known} of the {ended} episodes that ended."));
        }
    }
    notes
}

fn reasons(title: &str, reasons: &[Reason]) -> Option<Block> {
    let rows = reasons.iter().map(|kind| [kind.reason.clone(), kind.episodes.to_string()]);
    (!reasons.is_empty()).then(|| Block::table([title, "episodes"], rows))
}

fn comparison_lines(comparison: &Comparison) -> Vec<String> {
    let (Some(difference), Some(p)) = (comparison.difference, comparison.p_value) else {
        return vec!["No scenario was played in both runs.".into()];
    };
    let Comparison { scenarios, unpaired, unscored, won, lost, open, .. } = comparison;
    let points = |difference: f64| format!("{:+.1}", difference * 100.0);
    let p = match (p < 0.001, unscored) {
        (true, _) => "p < 0.001".into(),
        (false, 0) => format!("p = {p:.3}"),
        (false, _) => format!("p up to {p:.3}"),
    };
    let mut lines = vec![
        format!(
            "pass@1 is {} against {} on {} played in both runs ({unpaired} left out).",
            percent(range(comparison.second, comparison.second_upper)),
            percent(range(comparison.first, comparison.first_upper)),
            counted(*scenarios, "scenario"),
        ),
        format!(
            "Difference: {} points, 95% interval {} to {}, {p}.",
            difference.range().shown(points),
            points(difference.low),
            points(difference.high),
        ),
    ];
    if *unscored > 0 && difference.value == 0.0 {
        let unscored = counted(*unscored, "unscored episode");
        lines.push(format!("Neither run is ahead: that depends on {unscored}."));
    }
    let open = (!open.is_empty()).then_some(("Open", open));
    for (outcome, ids) in [("Won", won), ("Lost", lost)].into_iter().chain(open) {
        let mut line = format!("{outcome} {}", ids.len());
        if !ids.is_empty() {
            line += &format!(": {}", ids[..ids.len().min(MOST_NAMED)].join(", "));
        }
        if ids.len() > MOST_NAMED {
            line += &format!(" and {} more", ids.len() - MOST_NAMED);
        }
        lines.push(line + ".");
    }
    lines
}

fn range(lower: Option<f64>, upper: Option<f64>) -> Option<Range> {
    Some(Range { lower: lower?, upper: upper? })
}

fn percent(rate: Option<Range>) -> String {
    rate.map_or(UNKNOWN.into(), |rate| rate.shown(|end| format!("{:.1}%", end * 100.0)))
}

fn interval(Rate { low, high, .. }: Rate) -> String {
    format!("{:.1} to {:.1}", low * 100.0, high * 100.0)
}

fn tokens(count: Option<u64>) -> String {
    match count {
        None => UNKNOWN.into(),
        Some(count @ ..10_000) => count.to_string(),
        Some(count @ ..1_000_000) => format!("{:.1}k", count as f64 / 1e3),
        Some(count) => format!("{:.1}M", count as f64 / 1e6),
    }
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..100.0 => format!("{seconds:.1}s"),
        ..6000.0 => format!("{:.1}m", seconds / 60.0),
        _ => format!("{:.1}h", seconds / 3600.0),
    }
}
