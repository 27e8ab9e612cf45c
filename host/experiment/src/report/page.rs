//! The report, for a reader.

use soundstage_api::wire::Verdict;
use soundstage_plot::figure;
use soundstage_report::Block;

use super::{Figure, Report, TrialSummary, VariantSummary};

const MOST_REASONS: usize = 12;
const RARE: [&str; 3] = ["undecided", "error", "not run"];

impl Report {
    pub(super) fn blocks(&self) -> Vec<Block> {
        let header =
            ["variant", "trials", "pass", "fail", "undecided", "error", "not run", "pass rate"];
        let verdicts =
            self.variants.iter().map(|VariantSummary { label, counts: c, pass_rate, .. }| {
                let counts = [c.planned, c.pass, c.fail, c.undecided, c.error, c.not_run];
                let percent = |share: f64| format!("{:.0}%", 100.0 * share);
                let rate = pass_rate.map_or("-".into(), |rate| {
                    format!(
                        "{} ({} to {})",
                        percent(rate.value),
                        percent(rate.low),
                        percent(rate.high)
                    )
                });
                [label.clone()]
                    .into_iter()
                    .chain(counts.map(|n| n.to_string()))
                    .chain([rate])
                    .collect()
            });
        let mut page =
            vec![Block::Heading(self.folders.join(", ")), table(&header, verdicts.collect())];

        match &self.variants[..] {
            [only] => {
                let rows = only.figures.iter().map(|(name, figure)| row(name, figure));
                page.push(table(&header_of("figure"), rows.collect()));
            }
            variants => page.extend(self.figure_names().into_iter().map(|name| {
                let rows =
                    variants.iter().filter_map(|its| Some(row(&its.label, its.figures.get(name)?)));
                table(&header_of(name), rows.collect())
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
        let line = |(verdict, variant, trial): &(Verdict, &VariantSummary, &TrialSummary)| {
            format!("{verdict}  {}, {}: {}", variant.label, trial.folder, trial.reasons.join("; "))
        };
        let mut lines: Vec<_> = unpassed.iter().take(MOST_REASONS).map(line).collect();
        if unpassed.len() > MOST_REASONS {
            lines.push(format!("and {} more", unpassed.len() - MOST_REASONS));
        }
        page.extend((!lines.is_empty()).then_some(Block::Lines(lines)));
        page
    }
}

fn header_of(name: &str) -> [&str; 6] {
    [name, "over", "mean", "95% interval", "vs first", "95% interval"]
}

fn row(label: &str, Figure { mean, interval, over, n, difference }: &Figure) -> Vec<String> {
    let ends = |interval: Option<(f64, f64)>| {
        interval.map_or("-".into(), |(low, high)| format!("{} to {}", figure(low), figure(high)))
    };
    let signed = |number: f64| format!("{}{}", if number > 0.0 { "+" } else { "" }, figure(number));
    vec![
        label.into(),
        format!("{n} {}", if *n == 1 { over.trim_end_matches('s') } else { over }),
        figure(*mean),
        ends(*interval),
        difference.as_ref().map_or("-".into(), |its| signed(its.mean)),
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
