//! Gaia2's noise and Agent2Agent modes.

use scripted_model::Response;
use serde_json::json;

use super::{FIND, LS, call_times, trace};
use crate::models::{answer, by_step, seen, tool_names, with_model};
use crate::support::{Sandbox, assert_mentions, shared};

#[test]
fn under_noise_about_a_tenth_of_calls_fail_and_the_seed_says_which() {
    let server = by_step(|step, request| {
        if step < 5 { request.reply("", &vec![(LS, json!({})); 40]) } else { answer("No.") }
    });
    let logged = |seed| {
        let sandbox = Sandbox::new();
        let args =
            ["run", FIND, "--noise", "--thinking", "fixed", "--seed", seed, "--export", "t.json"];
        sandbox.run(&with_model(&args, &server.url())).exits(1);
        sandbox.run(&["replay", "t.json"]).exits(0);
        call_times(&trace(&sandbox))
    };
    let first = logged("1");
    assert!((165..=195).contains(&first.len()), "{} of 201 calls got through", first.len());
    assert_eq!(first, logged("1"));
    assert_ne!(first, logged("2"));
}

#[test]
fn under_noise_tools_are_renamed_and_a_trace_replays_its_stray_events() {
    let Some(file) = shared("scenarios/scenarios/adaptability_driver_cancels_1.json.gz") else {
        return;
    };
    let server = by_step(|step, _| match step {
        0..4 => Response::call("Chats__retrieve_user_identifier", json!({"user_name": "Nobody"})),
        _ => Response::call("SystemApp__wait_for_notification", json!({"timeout": 60})),
    });
    let sandbox = Sandbox::new();
    let args = ["run", file.to_str().unwrap(), "--noise", "--max-steps", "9", "--export", "t.json"];
    sandbox.run(&with_model(&args, &server.url())).exits(1);

    let requests = server.requests();
    let names = tool_names(&requests[0]);
    assert!(names.contains(&"Emails__post_mail") && !names.contains(&"Emails__send_email"));
    assert!(names.contains(&"Chats__lookup_user_id") || names.contains(&"Chats__get_user_id"));
    assert_mentions(&trace(&sandbox)["completed_events"], &["env_expansion_", "_user_id"]);
    sandbox.run(&["replay", "t.json"]).exits(0);
}

#[test]
fn with_agent2agent_an_app_is_reached_through_an_expert() {
    const EXPERT: &str = "SandboxLocalFileSystem__expert_agent";
    let server =
        by_step(|step, request| match (tool_names(request).contains(&"final_answer"), step) {
            (false, 0) => Response::call(EXPERT, json!({"task": "Which file is a picture?"})),
            (true, 0) => Response::call(LS, json!({})),
            (true, _) => {
                Response::call("final_answer", json!({"answer": seen(request, "photo_", ".png")}))
            }
            (false, _) => answer(&seen(request, "photo_", ".png")),
        });
    let outcome = Sandbox::new()
        .run(&with_model(&["run", FIND, "--a2a", "1"], &server.url()))
        .exits(0)
        .json();

    assert_eq!((&outcome["steps"], &outcome["tokens"]["input_tokens"]), (&json!(2), &json!(400)));
    let requests = server.requests();
    assert!(tool_names(&requests[0]).contains(&EXPERT) && !tool_names(&requests[0]).contains(&LS));
    assert_mentions(&requests[1].body["messages"], &["Which file is a picture?"]);
}

#[test]
fn a_notification_that_came_before_an_expert_was_asked_ends_the_wait_that_follows() {
    let server =
        by_step(|step, request| match (tool_names(request).contains(&"final_answer"), step) {
            (true, _) => Response::call("final_answer", json!({"answer": "Nothing new."})),
            (false, 0) => request.reply(
                "",
                &[
                    ("Files__expert_agent", json!({"task": "Is there anything new?"})),
                    ("SystemApp__wait_for_notification", json!({"timeout": 600})),
                ],
            ),
            (false, _) => answer("Done"),
        });
    let sandbox = Sandbox::new();
    // The file's reminder falls due 20 seconds in, during the first thought.
    sandbox.write("a.json", include_str!("../../fuzz/seeds/scenario_file/errand.json"));
    let args = ["run", "a.json", "--a2a", "1", "--thinking-seconds", "25", "--export", "t.json"];
    sandbox.run(&with_model(&args, &server.url())).exits(1);

    assert_mentions(&server.requests()[2].body["messages"], &["Nothing new.", "Stir"]);
    let answered = *call_times(&trace(&sandbox)).last().unwrap();
    assert!((75.0..100.0).contains(&answered), "three thoughts and no wait took {answered} s");
}
