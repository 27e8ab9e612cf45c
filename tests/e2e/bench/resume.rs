//! Whatever stops a run, `--resume` ends where an unbroken run ends.

use std::fs;
use std::process::Stdio;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, mpsc};

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use super::{counts, quiz, with_quizzes};
use crate::models::{answer, by_step, with_model};
use crate::support::{Sandbox, assert_mentions, shared};

/// A report without what depends on the wall clock or the folder.
fn totals(mut report: Value) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.retain(|name, _| name != "seconds" && name != "folder");
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    strip(&mut report);
    report
}

/// Starts the command, and kills it when `moment` gives the word.
fn kill_at(sandbox: &Sandbox, args: &[&str], moment: &mpsc::Receiver<()>) {
    let mut child =
        sandbox.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    moment.recv_timeout(std::time::Duration::from_secs(300)).expect("the run never got that far");
    child.kill().unwrap();
    child.wait().unwrap();
}

fn killed_twice_is_unbroken(sandbox: &Sandbox, source: &str, episodes: usize) {
    const JOBS: usize = 8;
    let (requests, replies) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (word, moment) = mpsc::channel();
    let server = by_step({
        let (requests, replies) = (requests.clone(), replies.clone());
        move |step, _| {
            if requests.fetch_add(1, SeqCst) % 7 == 3 {
                return Response::rate_limited();
            }
            if [episodes / 2, episodes].contains(&replies.fetch_add(1, SeqCst)) {
                word.send(()).unwrap();
            }
            if step == 0 {
                Response::call("SystemApp__get_current_time", json!({}))
            } else {
                answer("Yes")
            }
        }
    });
    let (url, jobs) = (server.url(), JOBS.to_string());
    let bench = |out| {
        with_model(
            &[
                "bench", source, "--runs", "3", "--jobs", &jobs, "--price", "1,2", "--resume",
                "--out", out,
            ],
            &url,
        )
    };

    kill_at(sandbox, &bench("broken"), &moment);
    kill_at(sandbox, &bench("broken"), &moment);
    assert!(counts(&sandbox.run(&["report", "broken", "--json"]))[4] > 0);
    let resumed = sandbox.run(&bench("broken")).exits(1);
    let spent = replies.load(SeqCst);
    let unbroken = sandbox.run(&bench("unbroken")).exits(1);

    assert_eq!(counts(&resumed).iter().sum::<u64>(), episodes as u64);
    assert_eq!(totals(resumed.json()), totals(unbroken.json()));
    // Only the replies that were on their way at a kill are asked for again.
    assert!(spent <= replies.load(SeqCst) - spent + 2 * JOBS);
}

#[test]
fn a_run_that_is_killed_twice_reports_what_an_unbroken_one_does() {
    let sandbox = Sandbox::new();
    let lines: String = (0..40)
        .map(|n| quiz(&format!("q{n}"), "Search", if n % 3 == 0 { "No" } else { "Yes" }) + "\n")
        .collect();
    sandbox.write("quizzes.jsonl", lines);
    killed_twice_is_unbroken(&sandbox, "quizzes.jsonl", 120);
}

#[test]
fn a_trace_that_a_power_cut_took_is_played_again_unless_it_was_paid_for() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let url = server.url();
    let paid = with_model(&["bench", "data", "--resume", "--out", "paid"], &url);
    let free = vec!["bench", "data", "--resume", "--out", "free", "--oracle"];
    for (folder, args) in [("free", &free), ("paid", &paid)] {
        sandbox.run(args);
        let traces = fs::read_dir(sandbox.path(folder).join("traces")).unwrap();
        let traces = Vec::from_iter(traces.map(|file| file.unwrap().path()));
        let whole = Vec::from_iter(traces.iter().map(|file| fs::read(file).unwrap()));
        fs::write(&traces[0], "").unwrap();
        fs::write(&traces[1], &whole[1][..whole[1].len() - 1]).unwrap();
        sandbox.run(args);
        let now = Vec::from_iter(traces.iter().map(|file| fs::read(file).unwrap()));
        assert_eq!(now == whole, folder == "free");
    }
    assert_eq!(server.requests().len(), 3);
}

#[test]
#[ignore = "slow"]
fn so_does_one_over_the_shared_scenarios() {
    let Some(folder) = shared("scenarios/scenarios") else { return };
    killed_twice_is_unbroken(&Sandbox::new(), folder.to_str().unwrap(), 270);
}

#[test]
fn a_kill_while_judging_does_not_ask_the_agent_again() {
    let (sandbox, agent) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let ((word, moment), is_first) = (mpsc::channel(), AtomicBool::new(true));
    let judge = Server::with(move |_| {
        if is_first.swap(false, SeqCst) {
            word.send(()).unwrap();
            std::thread::sleep(std::time::Duration::from_secs(2));
        }
        Response::chat("[[Success]]")
    });
    let (agent_url, judge_url) = (agent.url(), judge.url());
    let args = with_model(
        &[
            "bench",
            "data/c.json",
            "--out",
            "r",
            "--resume",
            "--judge-model",
            "j",
            "--judge-endpoint",
            &judge_url,
        ],
        &agent_url,
    );
    kill_at(&sandbox, &args, &moment);
    assert_eq!(counts(&sandbox.run(&args).exits(0)), [1, 0, 0, 0, 0]);
    assert_eq!(agent.requests().len(), 1);
}

#[test]
fn an_edit_never_returns_a_stale_result() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let bench = |flags: &[&str]| {
        let asked = server.requests().len();
        let run = sandbox.run(&with_model(
            &[&["bench", "data", "--out", "r", "--resume", "--on-change", "rerun"], flags].concat(),
            &server.url(),
        ));
        (counts(&run), server.requests().len() - asked)
    };
    assert_eq!(bench(&[]), ([2, 0, 1, 0, 0], 3));
    assert_eq!(bench(&[]), ([2, 0, 1, 0, 0], 0));
    sandbox.write("data/a.json", quiz("a", "Search", "Maybe"));
    assert_eq!(bench(&[]), ([1, 0, 2, 0, 0], 1));
    assert_eq!(bench(&["--soft", "reject"]), ([1, 2, 0, 0, 0], 3));
    assert_eq!(bench(&["--temperature", "1"]).1, 3);
    sandbox.add_pack("standard_apps");
    assert_eq!(bench(&[]).1, 3);
}

#[test]
fn a_spent_quota_stops_the_batch_and_its_errors_are_tried_again() {
    let has_credit = Arc::new(AtomicBool::new(false));
    let server = Server::with({
        let has_credit = has_credit.clone();
        move |_| match has_credit.load(SeqCst) {
            true => answer("Yes"),
            false => Response::new(
                429,
                json!({"error": {"type": "insufficient_quota", "message": "No credit."}}),
            ),
        }
    });
    let (sandbox, url) = (with_quizzes(), server.url());
    let args = with_model(&["bench", "data", "--jobs", "1", "--out", "r", "--resume"], &url);
    let stopped = sandbox.run(&args).exits(3);
    assert_eq!((counts(&stopped), server.requests().len()), ([0, 0, 0, 1, 2], 1));
    assert_mentions(&stopped.stderr, &["credit", "--resume"]);

    has_credit.store(true, SeqCst);
    assert_eq!(counts(&sandbox.run(&args)), [2, 0, 1, 0, 0]);
}

#[test]
fn a_budget_stops_the_run_cleanly() {
    for budget in [["--token-budget", "200"], ["--max-cost", "0.0002"]] {
        let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
        let url = server.url();
        let args = with_model(
            &["bench", "data", "--jobs", "1", "--price", "1,2", "--out", "r", "--resume"],
            &url,
        );
        let stopped = sandbox.run(&[&args[..], &budget].concat()).exits(1);
        assert_eq!(counts(&stopped), [2, 0, 0, 0, 1]);
        assert_mentions(&stopped.stderr, &[budget[0]]);
        assert_eq!((counts(&sandbox.run(&args)), server.requests().len()), ([2, 0, 1, 0, 0], 3));
    }
}

#[test]
fn a_budget_that_cannot_be_kept_is_not_ignored() {
    let message = json!({"role": "assistant", "content": "Yes"});
    let uncounted = json!({"choices": [{"message": message, "finish_reason": "stop"}]});
    let (sandbox, server) = (with_quizzes(), by_step(move |_, _| Response::new(200, &uncounted)));
    let url = server.url();
    let args =
        with_model(&["bench", "data", "--jobs", "1", "--price", "1,2", "--max-cost", "9"], &url);
    assert_mentions(&sandbox.run(&args).exits(3).stderr, &["counts no tokens"]);
    assert_eq!(server.requests().len(), 1);
    let judged = [&args[..], &["--judge-model", "judge", "--judge-endpoint", &url]].concat();
    assert_mentions(&sandbox.run(&judged).exits(2).stderr, &["--judge-price"]);
}

#[test]
fn a_resumed_run_takes_new_prices_and_finds_results_of_earlier_settings() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let url = server.url();
    let bench = |flags: &[&str]| {
        let args = [&["bench", "data", "--out", "r", "--resume"], flags].concat();
        sandbox.run(&with_model(&args, &url)).json()
    };
    let cost = |report: Value| report["runs"][0]["overall"]["cost"]["total"].as_f64().unwrap();
    let cheap = cost(bench(&["--price", "1,2"]));
    assert_eq!((cost(bench(&["--price", "2,4"])), server.requests().len()), (2.0 * cheap, 3));
    bench(&["--temperature", "0", "--on-change", "rerun"]);
    assert_eq!(crate::support::column(&bench(&["--dry-run"]), "state"), ["done"; 3]);
}

/// A limit on the size of files makes writes fail as a full disk does, and needs no privilege.
#[cfg(unix)]
#[test]
fn a_full_disk_loses_nothing() {
    let sandbox = with_quizzes();
    let args = ["bench", "data", "-o", "--runs", "20", "--out", "r", "--resume", "--json"];
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 36; exec \"$@\"", "sh", crate::support::BINARY])
        .args(args);
    let stopped = crate::support::Output::of(
        limited.current_dir(sandbox.path("")).env("SOUNDSTAGE_CACHE", sandbox.path(".cache")),
    )
    .exits(3);

    let [kept, .., not_run] = counts(&stopped);
    assert!(kept > 0 && not_run > 0, "{}", stopped.stdout);
    assert_eq!(counts(&sandbox.run(&args).exits(0)), [60, 0, 0, 0, 0]);
}
