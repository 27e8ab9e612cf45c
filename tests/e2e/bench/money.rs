//! A budget counts all that a folder has cost.

use scripted_model::{Response, Server};

use super::with_quizzes;
use crate::models::{answer, by_step, with_model};
use crate::support::assert_mentions;

#[test]
fn results_that_no_longer_count_were_paid_for_all_the_same() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let bench = |temperature| {
        let args = "bench data --jobs 1 --token-budget 440 --out r --resume --on-change rerun --temperature";
        let args = Vec::from_iter(args.split(' ').chain([temperature]));
        sandbox.run(&with_model(&args, &server.url())).exits(1)
    };
    bench("0");
    assert_mentions(&bench("1").stderr, &["--token-budget 440 is spent"]);
    bench("2");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn so_were_a_judges_replies_that_gave_no_verdict_and_those_of_a_later_judge() {
    let (sandbox, agent) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let judge = Server::with(|_| Response::chat("Hard to say."));
    let (agent_url, judge_url) = (agent.url(), judge.url());
    let flags = ["--judge-model", "j", "--judge-endpoint", &judge_url];
    let args =
        [&["bench", "data/c.json", "--token-budget", "400", "--out", "r", "--resume"][..], &flags]
            .concat();
    (0..2).for_each(|_| drop(sandbox.run(&with_model(&args, &agent_url)).exits(3)));
    assert_eq!((agent.requests().len(), judge.requests().len()), (1, 3));

    sandbox.run(&with_model(&["bench", "data/c.json", "--out", "later"], &agent_url)).exits(1);
    sandbox.run(&[&["judge", "later"][..], &flags].concat()).exits(3);
    let more = [
        "bench",
        "data/c.json",
        "--out",
        "later",
        "--resume",
        "--runs",
        "2",
        "--token-budget",
        "400",
    ];
    assert_mentions(&sandbox.run(&with_model(&more, &agent_url)).stderr, &["is spent"]);
    assert_eq!(agent.requests().len(), 2);
}

#[test]
fn the_judge_is_sent_its_own_settings() {
    let (agent, judge) =
        (by_step(|_, _| answer("Yes")), Server::with(|_| Response::chat("[[Success]]")));
    let flags = "--judge-temperature 0 --judge-reasoning-effort low --judge-model-arg seed=7 --judge-header x-team:a";
    let judge_url = judge.url();
    let args = ["run", "data/c.json", "--judge-model", "j", "--judge-endpoint", &judge_url];
    with_quizzes()
        .run(&with_model(&Vec::from_iter(args.into_iter().chain(flags.split(' '))), &agent.url()))
        .exits(0);
    let request = judge.requests().remove(0);
    assert_mentions(
        &request.body,
        &[r#""temperature":0.0"#, r#""reasoning_effort":"low""#, r#""seed":7"#],
    );
    assert_eq!(request.headers["x-team"], "a");
    assert!(!agent.requests()[0].headers.contains_key("x-team"));
}
