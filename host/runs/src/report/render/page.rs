//! What a reader is shown of a benchmark, whatever the markup. All text here is raw; the markup escapes it.

use indexmap::IndexMap;
use serde::Serialize;
use soundstage_api::wire::Verdict;
use soundstage_formats::text::counted;

use super::Block;
use crate::report::breakdown::{CRITERION, NONE};
use crate::report::{
    BenchReport, Change, Comparison, Counts, EpisodeLine, Group, Part, Range, Rate, Reason,
    RunReport, Settling, Summary,
};

const UNKNOWN: &str = "-";
const MOST_NAMED: usize = 10;
const MOST_CRITERIA: usize = 15;

/// A column's title, and how to fill it.
type Column<'a> = (&'a str, fn(&Summary) -> String);

pub(super) fn of(report: &BenchReport) -> Vec<Block> {
    let mut page: Vec<_> = report.runs.iter().flat_map(run_blocks).collect();
    if let (Some(comparison), [first, second]) = (&report.comparison, &report.runs[..]) {
        page.push(Block::Heading(format!("{} against {}", second.folder, first.folder)));
        page.push(Block::Lines(comparison_lines(comparison, [first, second])));
        page.extend(changes(comparison));
    }
    page.extend((!report.by.is_empty()).then(|| Block::Heading("All runs".into())));
    page.extend(report.by.iter().map(|it| parts(&it.by, &it.groups)));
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
        ("pass@1", |s| Shown::of(s).rate),
        ("95% interval", |s| Shown::of(s).interval),
        ("played", |s| format!("{}/{}", s.counts.played(), s.counts.planned)),
    ];
    if run.k > 1 {
        scores.push((&any, |s| Shown::of(s).pass_at_k));
        scores.push((&all, |s| Shown::of(s).pass_hat_k));
    }
    if run.k > 1 && run.overall.complete_scenarios < run.overall.scenarios {
        scores.push(("complete", |s| format!("{}/{}", s.complete_scenarios, s.scenarios)));
    }
    let mut blocks = vec![
        Block::Heading(run.folder.clone()),
        Block::Lines([about(run)].into_iter().chain(notices(run)).collect()),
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
            ("tokens in", |s| Shown::of(s).tokens_in),
            ("tokens out", |s| Shown::of(s).tokens_out),
            ("judge tokens", |s| tokens(s.judge_tokens.map(|known| known.total.total()))),
            ("cost", |s| Shown::of(s).cost),
            ("model", |s| duration(s.seconds.model)),
            ("judge", |s| duration(s.seconds.judge)),
            ("simulation", |s| duration(s.seconds.simulation)),
        ]),
        Block::Lines(notes(&run.overall)),
    ]);
    blocks.extend(reasons("commonest reasons for failure", &run.failures));
    blocks.extend(reasons("commonest errors", &run.errors));
    // A lone criterion only repeats the run's rate.
    if run.criteria.len() > 1 && run.by.iter().all(|it| it.by != CRITERION) {
        let (shown, rest) = run.criteria.split_at(run.criteria.len().min(MOST_CRITERIA));
        blocks.push(parts(CRITERION, shown));
        let more = format!("`--by criterion` shows {} more.", rest.len());
        blocks.extend((!rest.is_empty()).then(|| Block::Lines(vec![more])));
    }
    blocks.extend(run.by.iter().map(|it| parts(&it.by, &it.groups)));
    blocks.extend(run.episodes.as_deref().map(episodes));
    blocks
}

/// A summary's figures in words, for the terminal and the web page alike.
#[derive(Serialize)]
pub(in crate::report) struct Shown {
    rate: String,
    interval: String,
    pass_at_k: String,
    pass_hat_k: String,
    verdicts: String,
    tokens_in: String,
    tokens_out: String,
    cost: String,
}

impl Shown {
    pub fn of(summary: &Summary) -> Self {
        let used = summary.tokens.map(|known| known.total);
        Self {
            rate: rate(summary.counts.pass_rate()),
            interval: summary.pass_at_1.map_or(UNKNOWN.into(), interval),
            pass_at_k: rate(range(summary.pass_at_k, summary.pass_at_k_upper)),
            pass_hat_k: rate(range(summary.pass_hat_k, summary.pass_hat_k_upper)),
            verdicts: summary.counts.in_words(),
            tokens_in: tokens(used.map(|used| used.input_tokens)),
            tokens_out: tokens(used.map(|used| used.output_tokens)),
            cost: summary.cost.map_or(UNKNOWN.into(), |known| format!("{:.4}", known.total)),
        }
    }
}

fn parts(title: &str, parts: &[Part]) -> Block {
    let rows = parts.iter().map(|Part { name, summary }| {
        let (Shown { rate, interval, .. }, counts) = (Shown::of(summary), summary.counts);
        let played = format!("{}/{}", counts.played(), counts.planned);
        let verdicts = [counts.pass, counts.fail, counts.unscored].map(|count| count.to_string());
        [name.clone(), rate, interval, played].into_iter().chain(verdicts)
    });
    Block::table([title, "pass@1", "95% interval", "played", "pass", "fail", "unscored"], rows)
}

fn episodes(all: &[EpisodeLine]) -> Block {
    let rows = all.iter().map(|episode| {
        let reasons = episode.reasons.iter().filter(|_| episode.verdict != Some(Verdict::Pass));
        let why =
            reasons.enumerate().map(|(at, it)| format!("{} {it}", if at == 0 { ':' } else { ';' }));
        let steps = episode.steps.map_or(UNKNOWN.into(), |steps| steps.to_string());
        [episode.name.clone() + &String::from_iter(why), episode.standing(), steps]
    });
    Block::table(["episode", "verdict", "steps"], rows)
}

/// What a reader must know before its figures.
pub(in crate::report) fn notices(run: &RunReport) -> Vec<String> {
    let only_failed = run.only_failed.as_ref().map(|of| {
        let (own, all) = (run.overall.scenarios, counted(of.tasks, "task"));
        format!("NOT A FULL SCORE: it has only what did not pass in {}, {own} of {all}.", of.run)
    });
    let soft = run.soft.map(|soft| format!("Judged with {}.", soft.notice()));
    let versions = (run.hosts.len() > 1).then(|| {
        format!("Its verdicts are by several versions of soundstage: {}.", run.hosts.join(", "))
    });
    [only_failed, soft, versions, missing_shards(run)].into_iter().flatten().collect()
}

fn about(run: &RunReport) -> String {
    let named = |what, name: &Option<String>| name.as_ref().map(|name| format!("{what} {name}"));
    let parts = [
        Some(format!("agent {}", run.agent)),
        named("model", &run.model),
        named("provider", &run.provider),
        named("user model", &run.user_model),
        Some(format!("{} of {}", counted(run.k, "run"), extent(run))),
        run.shard.map(|shard| format!("shard {shard} alone")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(in crate::report) fn extent(run: &RunReport) -> String {
    if run.seeds < 2 {
        return counted(run.overall.scenarios, "scenario");
    }
    let (tasks, scenarios) = (run.overall.scenarios, counted(run.distinct_scenarios, "scenario"));
    format!("{tasks} tasks ({scenarios}, {} seeds)", run.seeds)
}

fn missing_shards(run: &RunReport) -> Option<String> {
    let named: Vec<_> = run.missing_shards.iter().map(ToString::to_string).collect();
    (!named.is_empty()).then(|| format!("missing shards: {}", named.join(", ")))
}

/// The rows of a run's tables, without those that would only repeat a total.
fn labelled_groups(run: &RunReport) -> Vec<(String, &Summary)> {
    let name = |group: &Group| group.capability.clone().unwrap_or_else(|| NONE.into());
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

pub(in crate::report) fn notes(summary: &Summary) -> Vec<String> {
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

/// A comparison's figures in words, for the terminal and the web page alike.
#[derive(Serialize)]
pub(in crate::report) struct ShownComparison {
    first: String,
    second: String,
    difference: String,
    certainty: String,
    basis: String,
    notes: Vec<String>,
}

impl ShownComparison {
    /// `None` if no scenario was played in both.
    pub fn of(comparison: &Comparison, runs: [&RunReport; 2]) -> Option<Self> {
        let (difference, p) = comparison.difference.zip(comparison.p_value)?;
        let Comparison { scenarios, unpaired, unscored, .. } = comparison;
        let unit = if runs.iter().any(|run| run.seeds > 1) { "task" } else { "scenario" };
        let points = |difference: f64| format!("{:+.1}", difference * 100.0);
        let p = match (p < 0.001, unscored) {
            (true, _) => "p < 0.001".into(),
            (false, 0) => format!("p = {p:.3}"),
            (false, _) => format!("p up to {p:.3}"),
        };
        let open = (*unscored > 0 && difference.value == 0.0).then(|| {
            format!(
                "Neither run is ahead: that depends on {}.",
                counted(*unscored, "unscored episode")
            )
        });
        let chosen = runs.iter().any(|run| run.only_failed.is_some()).then(|| {
            "These were chosen for having failed, so chance alone makes some of them better.".into()
        });
        Some(Self {
            first: rate(range(comparison.first, comparison.first_upper)),
            second: rate(range(comparison.second, comparison.second_upper)),
            difference: format!("{} points", difference.range().shown(points)),
            certainty: format!(
                "95% interval {} to {}, {p}",
                points(difference.low),
                points(difference.high)
            ),
            basis: format!(
                "on {} played in both runs ({unpaired} left out)",
                counted(*scenarios, unit)
            ),
            notes: open.into_iter().chain(chosen).collect(),
        })
    }
}

fn comparison_lines(comparison: &Comparison, runs: [&RunReport; 2]) -> Vec<String> {
    let Some(ShownComparison { first, second, difference, certainty, basis, notes }) =
        ShownComparison::of(comparison, runs)
    else {
        return vec!["No scenario was played in both runs.".into()];
    };
    let lines = [
        format!("pass@1 is {second} against {first} {basis}."),
        format!("Difference: {difference}, {certainty}."),
    ];
    lines.into_iter().chain(notes).collect()
}

/// All that got worse, and some of what got better.
fn changes(Comparison { worse, better, difference, .. }: &Comparison) -> Vec<Block> {
    if difference.is_none() {
        return Vec::new();
    }
    let mut lines = vec![format!("Worse: {}. Better: {}.", worse.len(), better.len())];
    let names = Vec::from_iter(by_scenario(better).into_iter().map(|(name, _)| name));
    if !names.is_empty() {
        let (named, rest) = names.split_at(names.len().min(MOST_NAMED));
        let rest =
            if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
        lines.push(format!("Got better: {}{rest}.", named.join(", ")));
    }
    let rows = by_scenario(worse).into_iter();
    let rows = rows.map(|(name, [before, after])| [name, before.in_words(), after.in_words()]);
    let table = (!worse.is_empty()).then(|| Block::table(["got worse", "before", "after"], rows));
    [Block::Lines(lines)].into_iter().chain(table).collect()
}

/// The seeds of a scenario together, each under a name that lists them.
fn by_scenario(changes: &[Change]) -> Vec<(String, [Counts; 2])> {
    let mut groups = IndexMap::<_, (Vec<_>, [Counts; 2])>::new();
    for Change { scenario, seed, phase, first, second } in changes {
        let (seeds, [before, after]) = groups.entry((scenario, phase)).or_default();
        seeds.extend(seed.map(|seed| seed.to_string()));
        *before += *first;
        *after += *second;
    }
    let named = groups.into_iter().map(|((scenario, phase), (seeds, counts))| {
        let word = if seeds.len() == 1 { "seed" } else { "seeds" };
        let seeds = (!seeds.is_empty()).then(|| format!("{word} {}", seeds.join(", ")));
        match Vec::from_iter(phase.map(|phase| phase.to_string()).into_iter().chain(seeds))
            .join(", ")
        {
            which if which.is_empty() => (scenario.clone(), counts),
            which => (format!("{scenario} ({which})"), counts),
        }
    });
    named.collect()
}

fn range(lower: Option<f64>, upper: Option<f64>) -> Option<Range> {
    Some(Range { lower: lower?, upper: upper? })
}

pub(in crate::report) fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn rate(range: Option<Range>) -> String {
    range.map_or(UNKNOWN.into(), |range| range.shown(percent))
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
