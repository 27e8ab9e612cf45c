//! Agents in one episode: models, packs and programs.

mod llama;
mod modes;
#[cfg(unix)]
mod programs;

use std::fs;

use scripted_model::{Response, Server};
use serde_json::{Value, json};

use crate::models::{answer, by_step, seen, with_model};
use crate::support::{Output, Sandbox, assert_mentions};

const FIND: &str = "scenario_find_image_file";
const LS: &str = "SandboxLocalFileSystem__ls";

fn trace(sandbox: &Sandbox) -> Value {
    serde_json::from_slice(&fs::read(sandbox.path("t.json")).unwrap()).unwrap()
}

/// The seconds after the start at which the agent made each call.
fn call_times(trace: &Value) -> Vec<f64> {
    let start = trace["metadata"]["definition"]["start_time"].as_f64().unwrap();
    let calls = trace["completed_events"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["event_type"] == "AGENT");
    calls.map(|event| event["event_time"].as_f64().unwrap() - start).collect()
}

#[test]
fn the_default_agent_solves_a_task_in_each_wire_format() {
    for provider in ["openai", "openai-responses", "anthropic"] {
        let server = Server::with(|request| {
            match Value::from(request.messages()).to_string().contains("photo_") {
                false => request.reply("", &[(LS, json!({}))]),
                true => request.reply(&seen(request, "photo_", ".png"), &[]),
            }
        });
        let (sandbox, url) = (Sandbox::new(), server.url());
        let args = with_model(&["run", FIND, "--provider", provider, "--export", "t.json"], &url);
        let outcome = sandbox.run(&args).exits(0).json();

        assert_eq!(
            (&outcome["steps"], &outcome["calls"], &outcome["malformed"]),
            (&json!(2), &json!(2), &json!(0))
        );
        assert_eq!(outcome["tokens"], json!({"input_tokens": 200, "output_tokens": 20}));
        assert_mentions(
            &trace(&sandbox)["soundstage"]["run"]["agent"],
            &["scripted", "List my files"],
        );
        sandbox.run(&["replay", "t.json"]).exits(0);
        assert_eq!(sandbox.run(&["judge", "t.json", "--json"]).json()[0]["steps"], 2);
    }
}

#[test]
fn react_acts_through_text_and_its_bytes_arrive_unchanged() {
    const SAID: &str = "True \"quoted\" \\ Observation: {é}";
    let server = by_step(|step, _| match step {
        0 => Response::chat("I am not sure what to do."),
        _ => {
            let action =
                json!({"action": crate::models::ANSWER, "action_input": {"content": SAID}});
            Response::chat(&format!("Thought: so.\nAction:\n{action}<end_action>"))
        }
    });
    let (sandbox, url) = (Sandbox::new(), server.url());
    let outcome = sandbox
        .run(&with_model(&["run", FIND, "-a", "react", "--export", "t.json"], &url))
        .exits(1)
        .json();

    assert_eq!(outcome["malformed"], 1);
    assert!(server.requests()[0].body.get("tools").is_none());
    assert_eq!(trace(&sandbox)["completed_events"][1]["action"]["args"][0]["value"], SAID);
}

#[test]
fn only_what_the_user_set_is_sent() {
    let server = by_step(|_, _| answer("No."));
    let (sandbox, url) = (Sandbox::new(), server.url());
    sandbox.write("prompt.txt", "\u{feff}Be brief.\r\n");
    sandbox.run(&with_model(&["run", FIND], &url));
    let flags = [
        "run",
        FIND,
        "--temperature",
        "0.5",
        "--model-arg",
        "top_p=0.9",
        "--system-prompt",
        "@prompt.txt",
    ];
    sandbox.run(&with_model(&flags, &url));

    let [plain, set] = &server.requests()[..] else { panic!("expected two requests") };
    assert!(plain.body.get("temperature").is_none());
    assert_eq!((&set.body["temperature"], &set.body["top_p"]), (&json!(0.5), &json!(0.9)));
    assert!(set.messages()[0]["content"].as_str().unwrap().starts_with("Be brief."));
}

#[test]
fn a_model_sees_the_picture_that_a_tool_returns() {
    let server = by_step(|step, request| match step {
        0 => Response::call(LS, json!({})),
        1 => Response::call(
            "SandboxLocalFileSystem__cat",
            json!({"path": seen(request, "photo_", ".png")}),
        ),
        _ => answer("Grey."),
    });
    Sandbox::new().run(&with_model(&["run", FIND], &server.url()));
    assert_mentions(&server.requests()[2].body, &["data:image/png;base64,iVBOR"]);
}

#[test]
fn an_agent_waits_for_notifications_and_goes_on_into_the_next_turn() {
    let shown = Sandbox::new().run(&["show", "tutorial_event_graph", "--json"]).json();
    let cart = shown["events"]
        .as_array()
        .unwrap()
        .iter()
        .find(|event| event["id"] == "add_to_cart#4")
        .unwrap();
    let cart = cart["action"]["oracle"]["call"]["args"].clone();
    let server = by_step(move |step, request| match step {
        0 | 1 => Response::call("SystemApp__wait_for_notification", json!({"timeout": 600})),
        2 => Response::call("ShoppingApp__add_to_cart", cart.clone()),
        3 => Response::call("ShoppingApp__checkout", json!({})),
        4 => answer("Ordered"),
        5 => {
            let results: Vec<_> =
                request.messages().iter().filter(|message| message["role"] == "tool").collect();
            seen(request, "The trip is off", ".");
            Response::call("ShoppingApp__cancel_order", json!({"order_id": results[3]["content"]}))
        }
        _ => answer("Cancelled"),
    });
    let outcome = Sandbox::new()
        .run(&with_model(&["run", "tutorial_event_graph"], &server.url()))
        .exits(0)
        .json();
    assert_eq!(outcome["steps"], 7);
}

#[test]
fn thinking_takes_world_time_and_retries_do_not() {
    let script = || {
        [
            Response::rate_limited().header("retry-after-ms", "1500"),
            Response::call(LS, json!({})),
            answer("No."),
        ]
    };
    let sandbox = Sandbox::new();
    let fixed = ["run", FIND, "--thinking-seconds", "7", "--export", "t.json"];
    sandbox.run(&with_model(&fixed, &Server::play(script()).url()));
    assert_eq!(call_times(&trace(&sandbox)), [7.0, 15.0]);

    let slow = by_step(|_, _| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        answer("No.")
    });
    sandbox.run(&with_model(&["run", FIND, "--export", "t.json"], &slow.url()));
    assert!(call_times(&trace(&sandbox))[0] >= 0.049);
}

#[test]
fn each_limit_ends_the_episode_and_is_named() {
    let server = by_step(|_, _| Response::call("Nothing__like_it", json!({})));
    let waiter = by_step(|_, _| {
        Response::call("SystemApp__wait_for_notification", json!({"timeout": 9999}))
    });
    let cases = [
        (&server, "--max-steps=3", "steps", 3),
        (&server, "--max-tokens=200", "tokens", 2),
        (&server, "--max-time=0", "time", 0),
        (&waiter, "--seed=0", "duration", 0),
    ];
    for (server, flag, limit, malformed) in cases {
        let outcome = Sandbox::new()
            .run(&with_model(&["run", "my_custom_scenario", flag], &server.url()))
            .exits(1)
            .json();
        assert_eq!(
            (&outcome["limit"], &outcome["malformed"]),
            (&json!(limit), &json!(malformed)),
            "{outcome}"
        );
    }
}

#[test]
fn a_providers_failure_is_an_error_that_shows_no_key() {
    const KEY: &str = "sk-very-secret-0123456789";
    let server = Server::with(|request| {
        Response::new(401, json!({"error": {"message": request.headers["authorization"]}}))
    });
    let (sandbox, url) = (Sandbox::new(), server.url());
    sandbox.write(".env", format!("OPENAI_API_KEY={KEY}\r\n"));
    let args = with_model(
        &["run", FIND, "--provider", "openai", "--export", "t.json", "--log-level", "debug"],
        &url,
    );
    let output = Output::of(sandbox.command(&args).env_remove("OPENAI_API_KEY")).exits(3);

    assert_eq!(output.json()["verdict"], "error");
    assert_mentions(&server.requests()[0].headers["authorization"], &[KEY]);
    assert!(!format!("{}{}{}", output.stdout, output.stderr, trace(&sandbox)).contains(KEY));
    assert_eq!(sandbox.run(&["judge", "t.json", "--json"]).json()[0]["verdict"], "error");
    sandbox.run(&["replay", "t.json"]).exits(0);
}

#[test]
fn a_packs_agent_plays_with_its_config() {
    let sandbox = Sandbox::new();
    sandbox.add_pack("troupe");
    assert_mentions(
        &sandbox.run(&["list", "agent"]).stdout,
        &["troupe_tidier", "default", "react", "oracle", "noop"],
    );
    sandbox
        .run(&["run", "tutorial_scenario", "-a", r#"troupe_tidier={"job": "Plumber"}"#])
        .exits(0);
    sandbox
        .run(&["run", "tutorial_scenario", "-a", r#"troupe_tidier={"job": "Dentist"}"#])
        .exits(1);
    assert_mentions(
        &sandbox.run(&["run", "tutorial_scenario", "-a", "troupe_tidier"]).exits(2).stderr,
        &["job"],
    );

    let panicked = sandbox
        .run(&["run", "tutorial_scenario", "-a", "troupe_panicker", "--json"])
        .exits(3)
        .json();
    assert_mentions(&panicked["reasons"], &["troupe_panicker", "stage fright"]);
    assert_eq!(
        sandbox.run(&["run", "tutorial_scenario", "-a", "troupe_fidget", "--json"]).json()["limit"],
        "steps"
    );
}

#[test]
fn an_agent_that_cannot_play_is_refused_first() {
    let sandbox = Sandbox::new();
    assert_mentions(&sandbox.run(&["run", FIND, "-a", "default"]).exits(2).stderr, &["--model"]);
    assert_mentions(&sandbox.run(&["run", FIND, "-a", "reakt"]).exits(2).stderr, &["`react`"]);
    assert_mentions(
        &sandbox.run(&["run", FIND, "-m", "some-model"]).exits(2).stderr,
        &["provider"],
    );
}

#[test]
fn ares_command_line_works() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&[
            "run",
            "-s",
            FIND,
            "-o",
            "--kwargs",
            r#"{"text_files": 2}"#,
            "--output_dir",
            "out",
            "-e",
        ])
        .exits(0);
    assert_mentions(
        &fs::read_to_string(sandbox.path(&format!("out/{FIND}.json"))).unwrap(),
        &["note_2.txt"],
    );

    let report = sandbox
        .run(&["bench", "-d", "out", "-o", "--num_runs", "2", "--output_dir", "run", "--json"])
        .exits(0)
        .json();
    assert_eq!(report["runs"][0]["overall"]["pass"], 2);
}
