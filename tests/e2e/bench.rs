//! `bench`, `report` and `judge RUN`.

mod changes;
mod choosing;
mod gates;
mod limits;
mod money;
mod reading;
mod resume;
mod secrets;
mod shards;

use std::fs;
use std::sync::{Arc, Barrier};

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use crate::models::{answer, by_step, with_model};
use crate::support::{Output, Sandbox, assert_mentions, expect_lost_workers};

/// A scenario whose oracle answers the user with this text.
fn quiz(id: &str, tag: &str, reply: &str) -> String {
    let event = |id: &str, kind: &str, after: &[&str], function: &str, content: &str| {
        let args = [json!({"name": "content", "value": content, "value_type": "str"})];
        let action = json!({"app": "AgentUserInterface", "function": function, "args": args});
        json!({"event_id": id, "event_type": kind, "dependencies": after, "action": action})
    };
    let events = [
        event("task", "USER", &[], "send_message_to_agent", id),
        event("reply", "AGENT", &["task"], "send_message_to_user", reply),
    ];
    let metadata = json!({"definition": {"scenario_id": id, "tags": [tag]}});
    json!({"version": "are_simulation_v1", "metadata": metadata, "apps": [{"name": "AgentUserInterface"}], "events": events}).to_string()
}

/// Three scenarios under `data`, of which an agent that answers "Yes" passes two.
fn with_quizzes() -> Sandbox {
    let sandbox = Sandbox::new();
    for (id, tag, reply) in [("a", "Search", "Yes"), ("b", "Time", "Yes"), ("c", "Time", "No")] {
        sandbox.write(&format!("data/{id}.json"), quiz(id, tag, reply));
    }
    sandbox
}

/// Pass, fail, undecided, error, and not run.
#[track_caller]
fn counts(output: &Output) -> [u64; 5] {
    let overall = output.json()["runs"][0]["overall"].take();
    ["pass", "fail", "undecided", "error", "not_run"].map(|count| overall[count].as_u64().unwrap())
}

/// A suite in `sums.yaml`, whose tasks are called by their numbers. Each has the criteria `greets` and
/// `counts`, and the tags `odd` or `even`, and `size=small` below 4.
fn with_sums(tasks: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |n: usize| {
        let size = if n < 4 { "small" } else { "large" };
        format!("{n},{}; size={size}\n", ["even", "odd"][n % 2])
    };
    sandbox.write("tasks.csv", format!("id,tags\n{}", String::from_iter((1..=tasks).map(row))));
    let checks = "{greets: {said: [hello]}, counts: {said: [number $id]}}";
    let rest = "task: Say number $id.\noracle: {say: Hello number $id}";
    sandbox
        .write("sums.yaml", format!("tasks: tasks.csv\n{rest}\nsuccess: {{checks: {checks}}}\n"));
    sandbox
}

/// Plays that suite with a model that, by a letter for each task, passes, fails or causes an error.
fn play_sums(sandbox: &Sandbox, letters: &'static str, flags: &str) -> Output {
    let model = by_step(move |_, request| {
        let text = Value::from(request.messages()).to_string();
        let task =
            (1..=letters.len()).find(|n| text.contains(&format!("Say number {n}."))).unwrap();
        match letters.as_bytes()[task - 1] {
            b'p' => answer(&format!("Hello number {task}")),
            b'f' => answer("Hello"),
            _ => {
                Response::new(400, json!({"error": {"message": format!("task {task} is too odd")}}))
            }
        }
    });
    let flags = format!("bench {flags} --model scripted --endpoint {}", model.url());
    Output::of(&mut sandbox.line(&flags))
}

fn command(sandbox: &Sandbox, words: &str) -> Output {
    Output::of(&mut sandbox.line(words))
}

fn files_in(sandbox: &Sandbox, folder: &str) -> usize {
    fs::read_dir(sandbox.path(folder)).map_or(0, Iterator::count)
}

#[test]
fn a_run_stores_each_world_once_and_traces_that_replay() {
    let sandbox = with_quizzes();
    let run = sandbox
        .run(&[
            "bench",
            "data",
            "tutorial_validation",
            "tutorial_events",
            "-o",
            "--runs",
            "2",
            "--out",
            "r",
            "--json",
        ])
        .exits(0);
    assert_eq!(counts(&run), [10, 0, 0, 0, 0]);
    assert_eq!((files_in(&sandbox, "r/worlds"), files_in(&sandbox, "r/traces")), (5, 10));

    fs::remove_dir_all(sandbox.path("data")).unwrap();
    fs::rename(sandbox.path("r"), sandbox.path("moved")).unwrap();
    for trace in fs::read_dir(sandbox.path("moved/traces")).unwrap() {
        sandbox.run(&["replay", trace.unwrap().path().to_str().unwrap()]).exits(0);
    }
    assert_eq!(fs::read_to_string(sandbox.path("moved/output.jsonl")).unwrap().lines().count(), 10);
    assert!(sandbox.path("moved/benchmark_stats.json").is_file());
}

#[test]
fn an_unreadable_file_and_a_repeated_id_are_rows() {
    let sandbox = with_quizzes();
    sandbox.write("data/d.json", "{\"version\": ");
    sandbox.write(
        "data/e.jsonl",
        format!("{}\n\nnonsense\n{}\n", quiz("a", "Search", "Again"), quiz("f", "Search", "Yes")),
    );
    let run = sandbox.run(&["bench", "data", "-o", "--out", "r", "--json"]).exits(3);
    assert_eq!(counts(&run), [4, 0, 0, 3, 0]);
    assert_mentions(&run.stderr, &["d.json", "duplicate id `a`", "e.jsonl:3"]);
}

#[test]
fn filters_select_and_a_dry_run_plays_nothing() {
    let sandbox = with_quizzes();
    let planned = |flags: &[&str]| -> Vec<Value> {
        let rows = sandbox
            .run(&[&["bench", "data", "--dry-run", "--json"], flags].concat())
            .exits(0)
            .json();
        rows.as_array().unwrap().iter().map(|row| row["scenario"].clone()).collect()
    };
    assert_eq!(planned(&["--capability", "time_sensitivity"]), ["b", "c"]);
    assert_eq!(planned(&["--capability", "time", "--limit", "1", "--runs", "2"]), ["b", "b"]);
    assert_eq!(planned(&["--tags", "search"]), ["a"]);
    assert_eq!(planned(&["--leaderboard"]).len(), 27);

    assert_mentions(
        &sandbox.run(&["bench", "data", "-o", "--capability", "ambiguity"]).exits(2).stderr,
        &["none of the 3"],
    );
    assert_mentions(
        &sandbox.run(&["bench", "data", "-o", "--capability", "serch"]).exits(2).stderr,
        &["`search`"],
    );
    assert_mentions(&sandbox.run(&["bench", "data"]).exits(2).stderr, &["no agent"]);
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn two_runs_never_overwrite_each_other_and_can_be_compared() {
    let sandbox = with_quizzes();
    sandbox.run(&["bench", "data", "-o", "--out", "good"]).exits(0);
    assert_mentions(
        &sandbox.run(&["bench", "data", "-a", "noop", "--out", "good"]).exits(2).stderr,
        &["--resume"],
    );
    sandbox.run(&["bench", "data", "-a", "noop", "--out", "bad"]).exits(1);
    sandbox.run(&["bench", "data", "-o"]).exits(0);
    sandbox.run(&["bench", "data", "-o"]).exits(0);
    assert_eq!(files_in(&sandbox, "runs"), 2);

    assert!(
        sandbox.run(&["report", "good", "bad", "--json"]).exits(0).json()["comparison"].is_object()
    );
    for format in ["table", "csv", "markdown"] {
        assert_mentions(
            &sandbox.run(&["report", "bad", "--format", format]).exits(0).stdout,
            &["search", "time"],
        );
    }
    sandbox.run(&["report", "data"]).exits(2);
}

#[test]
fn a_pack_that_crashes_hangs_or_eats_memory_costs_one_episode() {
    expect_lost_workers();
    let sandbox = with_quizzes();
    sandbox.add_pack("troupe");
    let server = by_step(|_, _| answer("Yes"));
    let mut culprits =
        vec![("troupe_crash", "crashed", "--seed=0"), ("troupe_hang", "hung", "--pack-timeout=3")];
    culprits.extend(cfg!(target_os = "linux").then_some((
        "troupe_glutton",
        "memory",
        "--pack-memory=300",
    )));
    for (scenario, how, limit) in culprits {
        let asked = server.requests().len();
        let run = sandbox
            .run(&with_model(
                &["bench", scenario, "data", limit, "--soft", "reject", "--out", scenario],
                &server.url(),
            ))
            .exits(3);
        assert_eq!(counts(&run), [2, 1, 0, 1, 0]);
        assert_mentions(&run.stderr, &[scenario, how]);
        assert_eq!(server.requests().len() - asked, 4, "each episode asks once");
        assert_mentions(
            &sandbox.run(&["run", scenario, "-o", limit, "--json"]).exits(3).json()["reasons"],
            &[how],
        );
    }
}

#[test]
fn a_pack_that_hangs_under_play_is_an_error_too() {
    expect_lost_workers();
    let sandbox = Sandbox::new();
    sandbox.add_pack("troupe");
    let lines = sandbox.play(&["troupe_hang", "--pack-timeout", "3"], &[]);
    assert_mentions(lines.last().unwrap(), &[r#""verdict":"error""#, "hung"]);
}

#[test]
fn a_pack_that_is_replaced_during_a_run_does_not_change_it() {
    expect_lost_workers();
    let sandbox = Sandbox::new();
    let (library, cache) = (sandbox.add_pack("troupe"), sandbox.path(".cache"));
    let server = by_step(move |_, _| {
        fs::write(&library, "half a build").unwrap();
        let _ = fs::remove_dir_all(&cache);
        answer("Yes")
    });
    // The crash makes the run start new workers after the library and its copy are gone.
    let run = sandbox
        .run(&with_model(&["bench", "troupe_crash", "--runs", "2", "--jobs", "1"], &server.url()))
        .exits(3);
    let errors = run.stderr.lines().filter(|line| line.starts_with("error: troupe_crash"));
    assert_eq!(errors.filter(|line| line.contains("crashed")).count(), 1, "{}", run.stderr);
    assert_mentions(&run.stderr, &["2 episodes in all had an error like that"]);
}

#[test]
fn hundreds_of_episodes_wait_for_the_model_at_once() {
    const EPISODES: usize = 200;
    // No request is answered until all have come, so this ends only if they overlap.
    let everyone = Arc::new(Barrier::new(EPISODES));
    let server = by_step(move |_, _| {
        everyone.wait();
        answer("Yes")
    });
    let (count, url) = (EPISODES.to_string(), server.url());
    let args = with_model(&["bench", "data/a.json", "--runs", &count, "--jobs", &count], &url);
    assert_eq!(counts(&with_quizzes().run(&args).exits(0)), [200, 0, 0, 0, 0]);
}

#[test]
fn a_run_is_judged_again_without_asking_the_agent() {
    let (sandbox, agent) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    assert_eq!(
        counts(&sandbox.run(&with_model(&["bench", "data", "--out", "r"], &agent.url())).exits(1)),
        [2, 0, 1, 0, 0]
    );

    let judge = Server::with(|_| Response::chat("They differ. [[Failure]]"));
    let again = sandbox
        .run(&[
            "judge",
            "r",
            "--judge-model",
            "j",
            "--judge-endpoint",
            &judge.url(),
            "--out",
            "again",
            "--json",
        ])
        .exits(1);
    let verdicts: Vec<_> =
        again.json().as_array().unwrap().iter().map(|row| row["verdict"].clone()).collect();
    assert_eq!(verdicts, ["pass", "pass", "fail"]);
    assert_eq!((agent.requests().len(), judge.requests().len()), (3, 1));

    assert_eq!(counts(&sandbox.run(&["report", "r", "--json"])), [2, 0, 1, 0, 0]);
    assert_eq!(counts(&sandbox.run(&["report", "again", "--json"])), [2, 1, 0, 0, 0]);
    assert_eq!(
        sandbox.run(&["judge", "again", "--json"]).json()[2]["verdict"],
        "fail",
        "the answer is kept"
    );
}

#[test]
fn the_leaderboard_has_three_phases_of_three_runs_with_react() {
    let server = Server::with(|_| {
        Response::chat(
            &json!({"action": crate::models::ANSWER, "action_input": {"content": "Yes"}})
                .to_string(),
        )
    });
    let run = with_quizzes()
        .run(&with_model(&["bench", "data", "--leaderboard", "--soft", "reject"], &server.url()))
        .exits(1);
    assert_eq!(counts(&run), [18, 9, 0, 0, 0]);
    let report = run.json()["runs"][0].take();
    assert_eq!(
        (&report["agent"], report["by_phase"].as_array().unwrap().len()),
        (&json!("react"), 3)
    );
}

#[test]
fn a_trace_holds_only_the_files_that_its_own_episode_read() {
    let (sandbox, is_first) = (Sandbox::new(), std::sync::atomic::AtomicBool::new(true));
    sandbox.add_pack("workbench");
    sandbox.write("given/word", "one");
    let server =
        by_step(move |_, _| match is_first.swap(false, std::sync::atomic::Ordering::SeqCst) {
            true => Response::call("Notebook__read_supplied", json!({"path": "word"})),
            false => answer("Done"),
        });
    let bench = ["bench", "two_turns", "--runs", "4", "-j", "1", "--files", "given", "--out", "r"];
    sandbox.run(&with_model(&bench, &server.url())).exits(1);
    let rows = fs::read_to_string(sandbox.path("r/results.jsonl")).unwrap();
    let has_read = rows.lines().map(|row| row.contains(r#""files":{"word""#));
    assert_eq!(Vec::from_iter(has_read), [true, false, false, false]);
    assert_eq!(files_in(&sandbox, "r/worlds"), 1);
}

#[test]
fn tasks_that_differ_only_in_their_ids_each_have_their_own_trace() {
    let sandbox = Sandbox::new();
    let twins = "task: Say hello.\noracle: {say: Hello}\nscenarios: [{id: one}, {id: two}]\n";
    sandbox.write("twins.yaml", twins);
    sandbox.run(&["bench", "twins.yaml", "--oracle", "-j", "1", "--out", "r"]).exits(0);
    let rows = fs::read_to_string(sandbox.path("r/results.jsonl")).unwrap();
    let ids = rows.lines().map(|row| {
        let trace = serde_json::from_str::<Value>(row).unwrap()["trace"].take();
        let path = sandbox.path("r").join(trace.as_str().unwrap());
        soundstage_scenarios::are::read_alone(&path).unwrap().id().to_owned()
    });
    assert_eq!(Vec::from_iter(ids), ["twins#one", "twins#two"]);
}
