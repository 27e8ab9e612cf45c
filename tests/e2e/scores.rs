//! No episode leaves a denominator, and `judge` settles a run without paying twice.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use crate::models::{answer, by_step};
use crate::support::{Output, Sandbox, assert_mentions, scenario_file};

fn ss(sandbox: &Sandbox, words: &str) -> Output {
    Output::of(&mut sandbox.line(words))
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.path(path)).unwrap()
}

fn overall(sandbox: &Sandbox, run: &str) -> Value {
    ss(sandbox, &format!("report {run} --json")).json()["runs"][0]["overall"].take()
}

/// Four questions under `data`, and the run `r` of an agent whose one reply is right for the first.
fn played() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, right) in [("a", "Thai"), ("b", "Oslo"), ("c", "Blue"), ("d", "Rome")] {
        sandbox
            .write(&format!("data/{id}.json"), scenario_file(id, "Well?").replace("Done", right));
    }
    let agent = by_step(|_, _| answer("Thai"));
    ss(&sandbox, &format!("bench data --model m --endpoint {} --out r", agent.url())).exits(1);
    sandbox
}

fn judge_flags(judge: &Server) -> String {
    format!("--judge-model j --judge-endpoint {}", judge.url())
}

fn rejecting() -> Server {
    Server::with(|_| Response::chat("They differ. [[Failure]]"))
}

#[test]
fn unscored_episodes_make_every_form_a_range() {
    let sandbox = played();
    for format in ["table", "markdown"] {
        assert_mentions(
            &ss(&sandbox, &format!("report r --format {format}")).stdout,
            &["25.0% to 100.0%", "Unscored: 3 of 4", "soundstage judge r --judge-provider"],
        );
    }
    let json = overall(&sandbox, "r");
    let rate = &json["pass_at_1"];
    assert_eq!(json!([rate["value"], rate["upper"], json["unscored"]]), json!([0.25, 1.0, 3]));

    let sheet = ss(&sandbox, "report r --format csv").stdout;
    let [header, first] = [0, 1].map(|at| sheet.lines().nth(at).unwrap().split(','));
    let record: Value = header.zip(first).collect();
    let cells = ["pass_at_1", "pass_at_1_upper", "unscored"].map(|name| &record[name]);
    assert_eq!(cells, ["0.25", "1", "3"]);

    let stats: Value = read(&sandbox, "r/benchmark_stats.json").parse().unwrap();
    let global = &stats["statistics"]["global"];
    for name in ["micro_success_rate", "macro_success_rate", "pass_k_percent"] {
        assert_eq!([&global[name], &global[format!("{name}_upper")]], [25.0, 100.0]);
    }
}

#[test]
fn soft_is_named_for_as_long_as_it_decides() {
    let sandbox = played();
    ss(&sandbox, "judge r --soft accept --out lenient").exits(0);
    ss(&sandbox, "bench data --agent noop --soft reject --out runs/strict").exits(1);
    ss(&sandbox, "judge lenient --out plain").exits(1);
    let header = |run: &str| {
        let report = ss(&sandbox, &format!("report {run}")).stdout;
        report.split("pass@1").next().unwrap().to_owned()
    };
    assert_mentions(&header("lenient"), &["--soft accept"]);
    assert_mentions(&header("runs/strict"), &["--soft reject"]);
    assert_mentions(&ss(&sandbox, "report").stdout, &["4 fail, --soft reject"]);
    assert!(!header("plain").contains("--soft") && !header("r").contains("--soft"));

    let compared = ss(&sandbox, "report r lenient --json").json()["comparison"].take();
    assert_eq!(json!([compared["difference"]["value"], compared["won"]]), json!([0.0, []]));
}

#[test]
fn a_killed_judge_goes_on_and_pays_for_no_ruling_twice() {
    let (sandbox, asked) = (played(), AtomicUsize::new(0));
    let ((arrived, arrival), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let released = std::sync::Mutex::new(released);
    let judge = Server::with(move |_| {
        if asked.fetch_add(1, Ordering::Relaxed) == 2 {
            arrived.send(()).unwrap();
            let _ = released.lock().unwrap().recv();
        }
        Response::chat("They differ. [[Failure]]")
    });
    let words = format!("judge r {} --jobs 1 --out again", judge_flags(&judge));
    let mut first = sandbox.line(&words).stdout(std::process::Stdio::null()).spawn().unwrap();
    arrival.recv().unwrap();
    first.kill().unwrap();
    first.wait().unwrap();
    drop(release);
    assert_eq!(overall(&sandbox, "again")["not_run"], 1);

    for _ in 0..2 {
        ss(&sandbox, &words).exits(1);
        assert_eq!(judge.requests().len(), 4, "only the one that was cut short is asked again");
    }
    assert_eq!(read(&sandbox, "again/results.jsonl").lines().count(), 4);
    let again = overall(&sandbox, "again");
    assert_eq!([&again["fail"], &again["judge_tokens"]["episodes"]], [3, 3]);
    assert!(again["judge_tokens"]["total"]["input_tokens"].as_u64().unwrap() > 0);
    assert!(again["seconds"]["judge"].as_f64().unwrap() > 0.0);

    ss(&sandbox, "judge again --evaluator call_budget --out third").exits(1);
    assert_eq!(overall(&sandbox, "third")["judge_tokens"], again["judge_tokens"]);
}

#[test]
fn rulings_are_kept_without_out_too() {
    let (sandbox, judge) = (played(), rejecting());
    for flags in ["", "", "--out again"] {
        ss(&sandbox, &format!("judge r {} {flags}", judge_flags(&judge))).exits(1);
    }
    assert_eq!(judge.requests().len(), 3);
    assert_eq!([&overall(&sandbox, "r")["undecided"], &overall(&sandbox, "again")["fail"]], [3, 3]);
}

#[test]
fn judge_writes_only_into_its_own_verdicts_on_the_same_run() {
    let sandbox = played();
    sandbox.write("mine/output.jsonl", "precious");
    ss(&sandbox, "judge r --soft reject --out again").exits(1);
    // Another run of the same settings, whose keys are therefore the same.
    ss(&sandbox, "judge r --out copy").exits(1);
    ss(&sandbox, "judge copy --out twin").exits(1);
    let trace = fs::read_dir(sandbox.path("copy/traces")).unwrap().next().unwrap().unwrap();
    fs::write(trace.path(), "{}").unwrap();

    let before = ["r", "again", "twin"].map(|run| read(&sandbox, &format!("{run}/manifest.json")));
    for (words, why) in [
        ("r --out mine", "holds files"),
        ("r --out r", "did not write"),
        ("r --soft accept --out again", "differs in `soft`"),
        ("again --soft reject --out again", "another run"),
        ("copy --out twin", "another run"),
    ] {
        assert_mentions(&ss(&sandbox, &format!("judge {words}")).exits(2).stderr, &[why]);
    }
    assert_eq!(
        before,
        ["r", "again", "twin"].map(|run| read(&sandbox, &format!("{run}/manifest.json")))
    );
    assert_eq!(read(&sandbox, "mine/output.jsonl"), "precious");
    assert_eq!(fs::read_dir(sandbox.path("mine")).unwrap().count(), 1);
}

#[test]
fn an_experiment_that_is_judged_again_keeps_its_trials() {
    let (sandbox, agent) = (Sandbox::new(), by_step(|_, _| answer("Finished")));
    sandbox.write("quiz.json", scenario_file("quiz", "Say done."));
    let run = format!("{{model: m, endpoint: '{}', soft: accept}}", agent.url());
    sandbox.write("quiz.yaml", format!("factory_id: quiz.json\nrun: {run}"));
    let first = ss(&sandbox, "experiment run quiz.yaml extraction-eval --repeats 2 --out e");
    assert_mentions(&first.exits(0).stdout, &["--soft accept", "(quiz)"]);

    let judge = rejecting();
    ss(&sandbox, &format!("judge e {} --out again", judge_flags(&judge))).exits(1);
    let [before, after] =
        ["e", "again"].map(|run| ss(&sandbox, &format!("report {run} --json")).json());
    let (quiz, procedure) = (&after["variants"][0], &after["variants"][1]);
    assert_eq!([&quiz["counts"]["fail"], &procedure["counts"]["pass"]], [2, 2]);
    assert_eq!(procedure["figures"], before["variants"][1]["figures"]);
    assert!(quiz["soft"].is_null());

    let trial = quiz["trials"][0]["folder"].as_str().unwrap();
    let result: Value =
        read(&sandbox, &format!("again/{trial}/conclusion/result.json")).parse().unwrap();
    assert_eq!(result["verdict"], "fail");
    assert!(sandbox.path("again").join(result["trace"].as_str().unwrap()).is_file());
    assert_eq!(read(&sandbox, "again/trials.csv").lines().count(), 5);
}
