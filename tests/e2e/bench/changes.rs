//! A resume never pays twice unasked, and never mixes two versions in silence.

use std::fs;
use std::path::Path;

use scripted_model::{Response, Server};
use serde_json::json;
use walkdir::WalkDir;

use super::{counts, quiz, with_quizzes};
use crate::models::{ANSWER, answer, by_step};
use crate::support::{Output, ROOT, Sandbox, assert_mentions};

fn resume(sandbox: &Sandbox, words: &str) -> Output {
    Output::of(&mut sandbox.line(&format!("{words} --out r --resume --json")))
}

#[test]
fn equal_settings_are_equal_however_they_are_spelt() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let url = server.url();
    let bench =
        |flags: &str| resume(&sandbox, &format!("bench data tutorial_environment -m m {flags}"));
    bench(&format!("--endpoint {url} --temperature 1 --model-arg a=1 --model-arg b=2")).exits(1);
    let asked = server.requests().len();
    let named = url.replace("http://127.0.0.1", "localhost");
    for flags in [
        format!(
            "--endpoint {url}/v1/ --provider LOCAL --temperature 1.0 --model-arg b=2 --model-arg a=1"
        ),
        format!(
            "--endpoint {named}/v1/chat/completions --model-arg temperature=1 --model-arg a=1.0 --model-arg b=2"
        ),
    ] {
        let usual =
            r#"--max-steps 80 --seed 0 --thinking fixed --config {} -a 'default={"max_images":5}'"#;
        assert!(
            !bench(&format!("{flags} {usual} --header x-team:a"))
                .exits(1)
                .stderr
                .contains("changed")
        );
    }
    assert_eq!(server.requests().len(), asked);
}

#[test]
fn a_change_is_named_and_nothing_is_paid_for_until_the_user_decides() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let bench = |flags: &str| {
        resume(&sandbox, &format!("bench data -m m --endpoint {} {flags}", server.url()))
    };
    bench("").exits(1);
    let manifest = fs::read(sandbox.path("r/manifest.json")).unwrap();
    assert_mentions(
        &bench("--max-steps 9").exits(2).stderr,
        &["3 earlier results", "steps`, from 80 to 9"],
    );
    assert_mentions(
        &bench("--soft reject").exits(2).stderr,
        &["`judge.soft`", "soundstage judge r"],
    );
    sandbox.write("data/a.json", quiz("a", "Search", "Maybe"));
    assert_mentions(&bench("").exits(2).stderr, &["1 earlier result ", "`scenario.a`"]);
    assert_eq!(
        (fs::read(sandbox.path("r/manifest.json")).unwrap(), server.requests().len()),
        (manifest, 3)
    );

    assert_eq!(counts(&bench("--on-change keep")), [2, 0, 1, 0, 0]);
    assert_eq!((counts(&bench("")), server.requests().len()), ([2, 0, 1, 0, 0], 3));
    // What cost nothing is simply played again.
    let free = with_quizzes();
    resume(&free, "bench data -o").exits(0);
    assert_mentions(
        &resume(&free, "bench data -o --seed 1").exits(0).stderr,
        &["played again", "`seed`"],
    );
}

#[test]
fn an_edit_to_what_the_agents_program_reads_is_a_change_and_its_log_is_none() {
    let sandbox = with_quizzes();
    sandbox.write(
        "agent/main.sh",
        "read -r task\n. agent/say.sh\necho started >> log.txt\nsay \"$(cat reply.txt)\"",
    );
    let say =
        format!(r#"say() {{ echo '{{"call": "{ANSWER}", "args": {{"content": "'$1'"}}}}'; }}"#);
    sandbox.write("agent/say.sh", &say);
    sandbox.write("reply.txt", "Yes");
    sandbox.write("log.txt", "");
    let bench = |flags: &str| {
        resume(&sandbox, &format!("bench data --agent-cmd 'sh  agent/main.sh' {flags}"))
    };
    assert_eq!(counts(&bench("")), [2, 0, 1, 0, 0]);
    sandbox.write("unrelated.sh", "");
    assert_eq!(counts(&bench("--runs 2")), [4, 0, 2, 0, 0]);
    assert_eq!(fs::read_to_string(sandbox.path("log.txt")).unwrap().lines().count(), 6);

    sandbox.write("agent/say.sh", say.clone() + "\n");
    assert_mentions(&bench("--runs 2").exits(2).stderr, &["agent/say.sh"]);
    sandbox.write("agent/say.sh", say);
    sandbox.write("reply.txt", "No");
    assert_mentions(&bench("--runs 2").exits(2).stderr, &["reply.txt"]);
    assert_eq!(counts(&bench("--runs 2 --on-change rerun")), [2, 0, 4, 0, 0]);
}

#[test]
fn an_edit_during_a_run_stops_it() {
    let sandbox = with_quizzes();
    sandbox.write("agent.sh", "read -r task\necho >> agent.sh\nexit");
    let stopped = resume(&sandbox, "bench data --agent-cmd 'sh agent.sh' --jobs 1").exits(3);
    assert_mentions(&stopped.stderr, &["agent.sh was edited during the run"]);
    assert_eq!(counts(&stopped), [0, 1, 0, 0, 2]);
}

#[test]
fn so_is_an_edit_to_the_data_that_a_pack_reads() {
    let (sandbox, server) = (Sandbox::new(), by_step(|_, _| answer("Yes")));
    sandbox.add_pack("troupe");
    sandbox.write("task.txt", "Say yes.");
    let bench =
        format!("bench troupe_from_file --allow-read task.txt -m m --endpoint {}", server.url());
    (0..2).for_each(|_| drop(resume(&sandbox, &bench).exits(0)));
    sandbox.write("task.txt", "Say no.");
    assert_mentions(
        &resume(&sandbox, &bench).exits(2).stderr,
        &["data from which `troupe_from_file` is built"],
    );
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn an_experiment_says_what_differs_too() {
    let (sandbox, server) = (Sandbox::new(), by_step(|_, _| Response::chat("{}")));
    let run = |flags: &str| {
        let words = "experiment run extraction-eval --set agent=model-extractor -m m --endpoint";
        resume(&sandbox, &format!("{words} {}{flags}", server.url()))
    };
    run(" --set sample=2").exits(1);
    run("/v1 --set sample=2").exits(1);
    assert_mentions(&run(" --set sample=3").exits(2).stderr, &["`config.sample`, from 2 to 3"]);
    assert_eq!(server.requests().len(), 2);
}

/// Release 1.0.0 made these folders by the same commands, under a budget that ran out in the middle
/// of the second of three episodes. Each takes two replies.
#[test]
fn a_run_of_the_first_release_is_resumed_without_asking_anything_twice() {
    for (folder, command) in
        [("bench", "bench quiz.json --runs 3"), ("experiment", "experiment run quiz.yaml")]
    {
        let sandbox = Sandbox::new();
        let stored = Path::new(ROOT).join("tests/e2e/bench/interrupted");
        for file in
            WalkDir::new(&stored).into_iter().flatten().filter(|it| it.file_type().is_file())
        {
            let path = file.path().strip_prefix(&stored).unwrap().to_str().unwrap();
            sandbox.write(path, fs::read(file.path()).unwrap());
        }
        let server: Server = by_step(|step, _| match step {
            0 => Response::call("AgentUserInterface__get_all_messages", json!({})),
            _ => answer("Yes"),
        });
        let resume = |flags: &str| {
            let words = format!("{command} -m m --provider vllm --out {folder} --resume {flags}");
            Output::of(sandbox.line(&words).env("VLLM_BASE_URL", server.url()))
        };
        assert_mentions(
            &resume("--token-budget 330").exits(1).stderr,
            &["is spent", "soundstage 1.0.0"],
        );
        assert_eq!(server.requests().len(), 0);
        (0..2).for_each(|_| drop(resume("").exits(0)));
        assert_eq!(server.requests().len(), 3, "{folder}");
    }
}

#[test]
fn a_forgotten_phase_or_a_renamed_experiment_is_a_change() {
    let (sandbox, server) = (with_quizzes(), by_step(|_, _| answer("Yes")));
    let model = format!("-m m --endpoint {}", server.url());
    resume(&sandbox, &format!("bench data {model} --a2a 0.1")).exits(1);
    assert_mentions(
        &resume(&sandbox, &format!("bench data {model}")).exits(2).stderr,
        &["experts"],
    );

    let sandbox = with_quizzes();
    for (name, code) in [("one", 0), ("two", 2)] {
        sandbox.write(&format!("{name}.yaml"), "factory_id: data/a.json");
        resume(&sandbox, &format!("experiment run {name}.yaml {model}")).exits(code);
    }
    assert_eq!(server.requests().len(), 4);
}

/// The programs are never reached: their first line ends them.
#[test]
fn a_programs_files_are_found_however_it_names_them() {
    for (command, line, edited) in [
        (
            "sh agent.sh",
            r#"Path(__file__).parent / "prompts" / "system.txt""#,
            "prompts/system.txt",
        ),
        ("sh agent.sh", "import helper", "lib/helper.py"),
        ("sh agent.sh", "from brain.deep import think", "brain/deep/__init__.py"),
        ("sh agent.sh", "use Brain;", "Brain.pm"),
        ("sh agent.sh", "from dotenv import load_dotenv", ".env"),
        ("sh agent.sh prompts", "", "prompts/any"),
        ("true .", "", "src/index.js"),
    ] {
        let sandbox = with_quizzes();
        sandbox.write("agent.sh", format!("exit 0\n{line}"));
        let bench = |text: &str| {
            sandbox.write(edited, text);
            resume(&sandbox, &format!("bench data/a.json --agent-cmd '{command}'"))
        };
        (0..2).for_each(|_| drop(bench("MODEL=a").exits(1)));
        assert_mentions(&bench("MODEL=b").exits(2).stderr, &[edited]);
    }
}

#[test]
fn shards_of_two_prompts_are_not_merged() {
    let sandbox = with_quizzes();
    sandbox.write("agent.sh", "cat prompt.txt > /dev/null");
    for (shard, prompt) in [("1", "Be brief."), ("2", "Be bold.")] {
        sandbox.write("prompt.txt", prompt);
        Output::of(&mut sandbox.line(&format!(
            "bench data --agent-cmd 'sh agent.sh' --shard {shard}/2 --out {shard}"
        )));
    }
    assert_mentions(&sandbox.run(&["report", "1", "2"]).exits(2).stderr, &["prompt.txt"]);
}
