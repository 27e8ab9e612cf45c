use std::fs;

use serde_json::{Value, json};
use soundstage_api::model::Usage;
use soundstage_api::wire::Verdict;
use soundstage_runs::report::{BenchReport, Format, Render, write_are_outputs};
use soundstage_runs::store::{FORMAT, Manifest, Phase, Planned, Row, Run, RunWriter, Seconds};
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

/// A scenario's phase, capability and id, and a letter for each run: pass, fail, undecided, error, or `-`.
type Played<'a> = (Phase, &'a str, &'a str, &'a str);

const MIXED: &[Played] = &[
    (Phase::Standard, "search", "a", "ppp"),
    (Phase::Standard, "search", "b", "pff"),
    (Phase::Standard, "time", "c", "fff"),
    (Phase::Standard, "time", "d", "pue"),
    (Phase::Noise, "mini", "a", "pf-"),
];

fn row(planned: &Planned, letter: char) -> Option<Row> {
    let Planned { key, run, scenario, .. } = planned;
    let (verdict, reasons) = match letter {
        'p' => (Verdict::Pass, vec![]),
        'f' => (
            Verdict::Fail,
            vec![format!("oracle: turn {run}: missing call A__b(id: {run}) (`{scenario}`)"); 2],
        ),
        'u' => (Verdict::Undecided, vec!["needs a judge".into()]),
        'e' => return Some(Row::error(key, format!("{scenario} broke"))),
        _ => return None,
    };
    Some(Row {
        verdict,
        reasons,
        limit: (letter == 'u').then(|| "steps".into()),
        malformed: 1,
        tokens: Some(Usage::new(10_000, 200)),
        cost: Some(0.1 * f64::from(*run)),
        seconds: Seconds { user: 0.0, model: 30.0, judge: 1.0, simulation: 0.25 },
        ..Row::error(key, "")
    })
}

fn stored(played: &[Played], arrival: fn(&mut Vec<Row>)) -> (TempDir, Run) {
    let (mut episodes, mut rows) = (Vec::new(), Vec::new());
    for &(phase, capability, scenario, letters) in played {
        for (run, letter) in (1..).zip(letters.chars()) {
            let planned = Planned {
                key: format!("{phase} {scenario} {run}"),
                scenario: scenario.into(),
                run,
                capability: Some(capability.into()),
                phase,
                ..Planned::default()
            };
            rows.extend(row(&planned, letter));
            episodes.push(planned);
        }
    }
    arrival(&mut rows);
    let folder = TempDir::new().unwrap();
    let writer = RunWriter::create(&folder).unwrap();
    let manifest =
        Manifest { format: FORMAT, agent: "react".into(), episodes, ..Manifest::default() };
    writer.set_manifest(&manifest).unwrap();
    rows.iter().for_each(|row| writer.add_row(row).unwrap());
    let run = Run::open(&folder).unwrap();
    (folder, run)
}

fn run(played: &[Played]) -> Run {
    let (_, mut run) = stored(played, |_| ());
    run.folder = "runs/x".into();
    run
}

#[track_caller]
fn assert_holds(found: &Value, expected: Value) {
    for (key, expected) in expected.as_object().unwrap() {
        match (found[key].as_f64(), expected.as_f64()) {
            (Some(found), Some(expected)) => {
                assert!((found - expected).abs() < 1e-4, "{key}: {found}")
            }
            _ => assert_eq!(&found[key], expected, "{key}"),
        }
    }
}

#[test]
fn every_planned_episode_is_counted() {
    let report = json!(BenchReport::of(&[run(MIXED)]));
    let run = &report["runs"][0];
    assert_holds(
        &run["overall"],
        json!({
            "planned": 15, "pass": 6, "fail": 6, "undecided": 1, "error": 1, "not_run": 1,
            "unscored": 2, "passed_of_planned": 0.4, "scenarios": 5, "complete_scenarios": 4,
            "pass_at_k": 0.75, "pass_at_k_upper": 0.75, "pass_hat_k": 0.25, "pass_hat_k_upper": 0.5,
            "malformed": 13, "limits": {"steps": 1},
            "tokens": {"total": {"input_tokens": 130_000, "output_tokens": 2600}, "episodes": 13},
            "judge_tokens": null,
        }),
    );
    assert_holds(&run["overall"]["pass_at_1"], json!({"value": 6.0 / 14.0, "upper": 8.0 / 14.0}));
    assert_holds(&run["by_phase"][1], json!({"phase": "noise", "planned": 3, "pass_at_k": null}));
    assert_holds(&run["by_capability"][1], json!({"capability": "time", "pass": 1, "fail": 3}));
    assert_eq!(
        run["failures"],
        json!([{"reason": "oracle: missing call A__b", "episodes": 6, "example": "b"}])
    );
    assert_eq!(run["errors"][0]["reason"], "d broke");
}

#[test]
fn a_resumed_run_reports_what_an_unbroken_one_does() {
    let (_, mut resumed) = stored(MIXED, |rows| {
        rows.reverse();
        rows.insert(0, Row::error(&rows[5].key, "tried again later"));
        rows.push(Row::error("stale", "of an edited scenario"));
    });
    let unbroken = run(MIXED);
    resumed.folder.clone_from(&unbroken.folder);
    assert_eq!(BenchReport::of(&[resumed]), BenchReport::of(&[unbroken]));
}

#[test]
fn two_runs_are_paired_where_both_played() {
    let second = run(&[
        (Phase::Standard, "search", "a", "ppf"),
        (Phase::Standard, "search", "b", "ppp"),
        (Phase::Standard, "time", "c", "eee"),
        (Phase::Standard, "time", "d", "ppp"),
        (Phase::Standard, "time", "new", "ppp"),
    ]);
    let mut report = BenchReport::of(&[run(MIXED), second]);
    // The commands that settle a run depend on its folder, which is gone.
    report.runs.iter_mut().for_each(|run| run.settling.clear());
    let comparison = json!(report.comparison);
    assert_holds(
        &comparison,
        json!({
            "scenarios": 4, "unpaired": 1, "unscored": 5, "p_value": 1.0,
            "first": 5.0 / 12.0, "first_upper": 7.0 / 12.0, "second": 8.0 / 12.0, "second_upper": 11.0 / 12.0,
            "won": ["b"], "lost": ["a"], "open": ["c", "d"],
        }),
    );
    assert_holds(
        &comparison["difference"],
        json!({"value": 1.0 / 12.0, "lower": 1.0 / 12.0, "upper": 0.5}),
    );
    assert_eq!(report.render(Format::Table), include_str!("comparison.txt"));
}

#[test]
fn a_noisy_run_pairs_with_a_standard_one() {
    let runs = [run(&[(Phase::Standard, "x", "a", "p")]), run(&[(Phase::Noise, "x", "a", "f")])];
    assert_eq!(BenchReport::of(&runs).comparison.unwrap().lost, ["a"]);
}

/// For each scenario, the letters of each seed's repeats.
fn seeded(scenarios: &[&[&str]]) -> Run {
    let tasks = (0..)
        .zip(scenarios)
        .flat_map(|(id, seeds)| (0..).zip(*seeds).map(move |(seed, it)| (id, seed, *it)));
    let tasks =
        Vec::from_iter(tasks.map(|(id, seed, it): (u8, u64, _)| (format!("{id}/{seed}"), it)));
    let mut run =
        run(&Vec::from_iter(tasks.iter().map(|(id, it)| (Phase::Standard, "x", &**id, *it))));
    for planned in &mut run.manifest.episodes {
        let (id, seed) = planned.scenario.split_once('/').unwrap();
        (planned.seed, planned.scenario) = (seed.parse().ok(), id.into());
    }
    run
}

#[test]
fn seeds_are_evidence_only_as_far_as_they_differ() {
    let interval = |run: Run| {
        let rate = BenchReport::of(&[run]).runs[0].overall.pass_at_1.unwrap();
        format!("{:.4} {:.4}", rate.low, rate.high)
    };
    // Scenarios whose seeds all agree are worth one episode each.
    assert_eq!(interval(seeded(&[&["p"; 9], &["p"; 9], &["f"; 9]])), interval(singles("ppf")));
    assert_eq!(interval(seeded(&[&["p"; 9], &["p"; 9]])), interval(singles("pp")));
    // Scenarios that are alike are worth all their seeds, but not the repeats of those.
    assert_eq!(interval(seeded(&[&["ppp", "fff"], &["fff", "ppp"]])), interval(singles("pfpf")));
    assert_eq!(interval(seeded(&[&["pp"; 5]])), interval(singles("ppppp")));

    let runs = [seeded(&[&["p", "f", "p"]]), seeded(&[&["f", "p"]])];
    let paired = BenchReport::of(&runs).comparison.unwrap();
    assert_eq!(
        (paired.scenarios, paired.unpaired, &*paired.lost),
        (2, 1, &["0 (seed 0)".to_owned()][..])
    );
}

/// One episode of each of as many scenarios.
fn singles(letters: &str) -> Run {
    let ids: Vec<_> = (0..letters.len()).map(|at| at.to_string()).collect();
    let played =
        ids.iter().enumerate().map(|(at, id)| (Phase::Standard, "x", &**id, &letters[at..=at]));
    run(&played.collect::<Vec<_>>())
}

#[test]
fn a_comparison_holds_however_the_unscored_are_settled() {
    for (first, second) in [("fffffffufp", "pppppppepu"), ("puuu", "ffff"), ("puuu", "pppf")] {
        let claimed = BenchReport::of(&[singles(first), singles(second)]).comparison.unwrap();
        let (gap, mut highest_p) = (claimed.difference.unwrap(), 0.0_f64);
        for outcomes in 0..8 {
            let mut bits = (0..).map(|bit| if outcomes >> bit & 1 == 1 { 'p' } else { 'f' });
            let runs = [first, second].map(|letters| {
                let settle =
                    |letter| if "ue".contains(letter) { bits.next().unwrap() } else { letter };
                singles(&letters.chars().map(settle).collect::<String>())
            });
            let settled = BenchReport::of(&runs).comparison.unwrap();
            let its = settled.difference.unwrap();
            assert!(gap.lower <= its.value && its.value <= gap.upper);
            assert!(gap.low <= its.low && its.high <= gap.high);
            assert!(gap.value == 0.0 || its.value / gap.value >= 1.0);
            assert!(claimed.won.iter().all(|id| settled.won.contains(id)));
            assert!(claimed.lost.iter().all(|id| settled.lost.contains(id)));
            highest_p = highest_p.max(settled.p_value.unwrap());
        }
        assert_eq!(claimed.p_value, Some(highest_p), "{first} {second}");
    }
}

#[test]
fn runs_with_nothing_played_have_no_rates() {
    let report = BenchReport::of(&[run(&[]), run(&[(Phase::Standard, "x", "a", "--")])]);
    assert!(report.runs.iter().all(|run| run.overall.pass_at_1.is_none()));
    assert!(report.render(Format::Table).contains("No scenario was played in both runs."));
    for format in [Format::Table, Format::Csv, Format::Markdown] {
        assert!(!report.render(format).contains("NaN"));
    }
}

#[test]
fn text_stays_text() {
    let long = "長い名前 ".repeat(30) + &"x".repeat(300);
    let hostile = "=1+1,\"|<b>[a](b)\n\u{1b}[2J\u{202e}";
    let report = BenchReport::of(&[run(&[
        (Phase::Standard, hostile, hostile, "fe"),
        (Phase::Standard, &long, &long, "pe"),
    ])]);
    let [table, csv, markdown] =
        [Format::Table, Format::Csv, Format::Markdown].map(|f| report.render(f));
    for text in [&table, &csv, &markdown] {
        assert!(!text.contains(['\u{1b}', '\u{202e}']), "{text}");
    }
    assert!(table.lines().all(|line| line.width() <= 100), "{table}");
    assert!(
        markdown.contains(r#"| =1+1,"\|\<b\>\[a\](b)\\n\\u{1b}\[2J\\u{202e} | 0.0% to 50.0% |"#),
        "{markdown}"
    );
    let records: Vec<_> =
        csv::Reader::from_reader(csv.as_bytes()).records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 3);
    assert_eq!(&records[1][7], r#"'=1+1,"|<b>[a](b)\n\u{1b}[2J\u{202e}"#);
}

#[test]
fn are_files_follow_ares_definitions() {
    let (folder, run) = stored(MIXED, |_| ());
    write_are_outputs(&run).unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();

    let lines: Vec<Value> =
        read("output.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(lines.len(), 15);
    let metadata =
        json!({"scenario_id": "a", "run_number": 1, "status": "success", "has_exception": false});
    assert_eq!(
        lines[0],
        json!({"task_id": "a", "trace_id": null, "score": 1.0, "score_upper": 1.0, "metadata": metadata})
    );
    for (at, status, ends) in [
        (10, "no_validation", json!([0.0, 1.0])),
        (11, "exception", json!([0.0, 1.0])),
        (14, "no_validation", json!([null, null])),
    ] {
        assert_eq!(json!([lines[at]["score"], lines[at]["score_upper"]]), ends);
        assert_eq!(lines[at]["metadata"]["status"], status);
    }

    let stats: Value = read("benchmark_stats.json").parse().unwrap();
    let capabilities = &stats["statistics"]["per_capability"];
    assert_holds(
        &capabilities["search"],
        json!({"success_rate": 66.66667, "success_rate_std": 28.86751, "success_rate_sem": 16.66667}),
    );
    assert_holds(&capabilities["mini_noise"], json!({"total_runs": 3, "success_rate": 50.0}));
    assert_holds(
        &stats["statistics"]["global"],
        json!({
            "validated_runs": 12, "exception_runs": 1, "no_validation_runs": 2, "total_scenarios": 5,
            "unscored_runs": 2, "not_run_runs": 1, "complete_scenarios": 4,
            "micro_success_rate": 42.85714, "micro_success_rate_upper": 57.14286,
            "macro_success_rate": 44.44444, "macro_success_rate_upper": 55.55556,
            "pass_at_k": 3, "pass_k": 1, "pass_k_upper": 2, "pass_k_percent": 25.0,
        }),
    );
    assert_holds(
        &stats["run_configurations"][2],
        json!({"phase_name": "noise", "has_env_events": "True"}),
    );
}
