//! The report, for a reader.

use indexmap::IndexMap;
use serde_json::{Value, json};
use soundstage_api::wire::Verdict;
use soundstage_formats::text::{counted, figure};

use super::{Figure, Report, VariantSummary};
use crate::report::{Block, Counts, Range, Rate, Settling, Soft, reason_kind};

const MOST_REASONS: usize = 12;
const RARE: [&str; 3] = ["undecided", "error", "not run"];

impl Report {
    pub(super) fn blocks(&self) -> Vec<Block> {
        let header =
            ["variant", "trials", "pass", "fail", "undecided", "error", "not run", "pass rate"];
        let verdicts =
            self.variants.iter().map(|VariantSummary { label, counts: c, pass_rate, .. }| {
                let counts = [c.planned, c.pass, c.fail, c.undecided, c.error, c.not_run];
                let rate = shown_rate(*pass_rate)
                    .map_or("-".into(), |[rate, interval]| format!("{rate} ({interval})"));
                [label.clone()]
                    .into_iter()
                    .chain(counts.map(|n| n.to_string()))
                    .chain([rate])
                    .collect()
            });
        let mut page = vec![Block::Heading(self.folders.join(", "))];
        let notices = self.soft_notices();
        page.extend((!notices.is_empty()).then_some(Block::Lines(notices)));
        page.push(table(&header, verdicts.collect()));
        let trials = self.variants.iter().flat_map(|variant| &variant.trials);
        let counts = trials.map(|trial| trial.verdict).fold(Counts::default(), Counts::with);
        page.extend(counts.doubt("trial").map(|doubt| Block::Lines(vec![doubt])));
        page.extend(self.settling.iter().map(Settling::block));

        match &self.variants[..] {
            [only] => page.extend(figures("figure", &Vec::from_iter(&only.figures))),
            variants => page.extend(self.figure_names().into_iter().flat_map(|name| {
                let rows =
                    variants.iter().filter_map(|its| Some((&its.label, its.figures.get(name)?)));
                figures(name, &rows.collect::<Vec<_>>())
            })),
        }
        page.retain(|block| !matches!(block, Block::Table(rows) if rows.len() < 2));

        let mut unpassed: Vec<_> = (self.variants.iter())
            .flat_map(|variant| variant.trials.iter().map(move |trial| (variant, trial)))
            .filter_map(|(variant, trial)| {
                Some((trial.verdict.filter(|v| *v != Verdict::Pass)?, variant, trial))
            })
            .collect();
        unpassed.sort_by_key(|(verdict, ..)| std::cmp::Reverse(*verdict));
        // Errors of one kind are one line: the first of them, and how many there are.
        let mut kinds = IndexMap::<_, (String, usize)>::new();
        for (at, (verdict, variant, trial)) in unpassed.into_iter().enumerate() {
            let reasons = trial.reasons.join("; ");
            let kind =
                if verdict == Verdict::Error { Ok(reason_kind("", &reasons)) } else { Err(at) };
            let line = format!("{verdict}  {}, {}: {reasons}", variant.label, trial.folder);
            kinds.entry(kind).or_insert((line, 0)).1 += 1;
        }
        let line = |(line, count): &(String, usize)| match count {
            1 => line.clone(),
            _ => format!("{line} (and {} like it)", counted(count - 1, "more trial")),
        };
        let mut lines: Vec<_> = kinds.values().take(MOST_REASONS).map(line).collect();
        let unnamed: usize = kinds.values().skip(MOST_REASONS).map(|(_, count)| count).sum();
        lines.extend((unnamed > 0).then(|| format!("and {unnamed} more")));
        page.extend((!lines.is_empty()).then_some(Block::Lines(lines)));
        page
    }

    /// For the web page, with each figure in the words of the tables.
    pub(crate) fn shown_variants(&self) -> Value {
        let figure = |(name, its): (&String, &Figure)| {
            let ends = its.difference.as_ref().and_then(|difference| difference.interval);
            let is_clear = ends.is_some_and(|(low, high)| low > 0.0 || high < 0.0);
            (
                name.clone(),
                json!({"cells": row(name, its)[1..], "gaps": gaps(its), "is_clear": is_clear}),
            )
        };
        let variants = self.variants.iter().map(|variant| {
            let trials = variant.trials.iter().map(|trial| {
                json!({"key": trial.key, "seed": trial.seed.to_string(), "summary": trial.summary})
            });
            json!({
                "label": variant.label,
                "folder": variant.folder,
                "soft": variant.soft,
                "counts": variant.counts,
                "verdicts": variant.counts.in_words(),
                "rate": shown_rate(variant.pass_rate),
                "figures": Value::from_iter(variant.figures.iter().map(figure)),
                "trials": Vec::from_iter(trials),
            })
        });
        variants.collect()
    }

    fn soft_notices(&self) -> Vec<String> {
        let notices = [Soft::Accept, Soft::Reject].into_iter().filter_map(|soft| {
            let its = self.variants.iter().filter(|variant| variant.soft == Some(soft));
            let labels: Vec<_> = its.map(|variant| &*variant.label).collect();
            let which = match labels.len() {
                0 => return None,
                all if all == self.variants.len() => String::new(),
                _ => format!(" ({})", labels.join("; ")),
            };
            Some(format!("Judged with {}{which}.", soft.notice()))
        });
        notices.collect()
    }
}

/// The rate, and its interval.
fn shown_rate(rate: Option<Rate>) -> Option<[String; 2]> {
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    rate.map(|rate| {
        [rate.range().shown(percent), format!("{} to {}", percent(rate.low), percent(rate.high))]
    })
}

fn gaps(Figure { unscored, n, over, scored_mean, .. }: &Figure) -> Option<String> {
    let rest = figure(*scored_mean);
    (*unscored > 0).then(|| {
        format!("{unscored} of {n} {over} unscored; the values that there are average {rest}.")
    })
}

/// A table, and under it the rows that lack values.
fn figures(title: &str, rows: &[(&String, &Figure)]) -> Vec<Block> {
    let header = [title, "over", "mean", "95% interval", "vs first", "95% interval"];
    let table = table(&header, rows.iter().map(|(label, its)| row(label, its)).collect());
    let notes = rows.iter().filter_map(|(label, its)| Some(format!("{label}: {}", gaps(its)?)));
    let notes: Vec<_> = notes.collect();
    [table].into_iter().chain((!notes.is_empty()).then_some(Block::Lines(notes))).collect()
}

fn row(label: &str, its: &Figure) -> Vec<String> {
    let Figure { interval, over, n, difference, .. } = its;
    let ends = |interval: Option<(f64, f64)>| {
        interval.map_or("-".into(), |(low, high)| format!("{} to {}", figure(low), figure(high)))
    };
    let signed = |number: f64| format!("{}{}", if number > 0.0 { "+" } else { "" }, figure(number));
    let gap = difference.as_ref().map(|its| Range { lower: its.lower, upper: its.upper });
    vec![
        label.into(),
        format!("{n} {}", if *n == 1 { over.trim_end_matches('s') } else { over }),
        its.range().map_or("unknown".into(), |mean| mean.shown(figure)),
        ends(*interval),
        gap.map_or("-".into(), |gap| gap.shown(signed)),
        ends(difference.as_ref().and_then(|its| its.interval)),
    ]
}

/// Without the columns that say nothing.
fn table(header: &[&str], rows: Vec<Vec<String>>) -> Block {
    let is_blank = |at: usize, cell: &str| cell == "-" || cell == "0" && RARE.contains(&header[at]);
    let kept: Vec<_> = (0..header.len())
        .filter(|&at| at == 0 || !rows.iter().all(|row| is_blank(at, &row[at])))
        .collect();
    let rows = rows.iter().map(|row| kept.iter().map(|&at| row[at].clone()));
    Block::table(kept.iter().map(|&at| header[at]), rows)
}
