//! Lines that go into a fixed scenario of two turns: the ids of two events, and then arguments.

use anyhow::Result;
use serde_json::{Value, json};
use soundstage_engine::PlayedBy;
use soundstage_episode::Settings;

use crate::{invariants, rig};

pub fn run(input: &[u8]) -> Result<()> {
    let input = String::from_utf8_lossy(input);
    let mut lines = input.split('\n');
    let mut next = |usual| lines.next().filter(|line| !line.is_empty()).unwrap_or(usual);
    let (list, send) = (next("list"), next("send"));
    let [email, offset, recipients, words, thread] =
        ["e1", "0", "[]", "Hello", "e1"].map(&mut next);

    let event = |id: &str, after: &[&str], kind: &str, call: &str, args: &[[&str; 3]]| {
        let (app, function) = call.split_once("__").unwrap();
        let args = args.iter().map(
            |[name, declared, value]| json!({"name": name, "value_type": declared, "value": value}),
        );
        let action = json!({"app": app, "function": function, "args": Value::from_iter(args)});
        json!({"event_id": id, "dependencies": after, "event_type": kind, "action": action})
    };
    let (ask, answer) = ("Chat__send_message_to_agent", "Chat__send_message_to_user");
    let letter = [["recipients", "list[str]", recipients], ["content", "str", words]];
    let reaction = [["sender", "str", "ana@x"], ["email_id", "str", thread]];
    let events = [
        event("task", &[], "USER", ask, &[]),
        event(list, &["task"], "AGENT", "Mail__list_emails", &[["offset", "int", offset]]),
        event(send, &[list], "AGENT", "Mail__send_email", &letter),
        event("reply", &[send], "AGENT", "Mail__reply_to_email", &[["email_id", "str", email]]),
        event("answer", &["reply"], "AGENT", answer, &[]),
        event("reaction", &["answer"], "ENV", "Mail__reply_to_email_from_user", &reaction),
        event("thanks", &["answer"], "USER", ask, &[["content", "str", words]]),
        event("bye", &["thanks", "reaction"], "AGENT", answer, &[]),
    ];
    let email = json!({"email_id": "e1", "sender": "ana@x", "recipients": ["me@x"]});
    let mail = json!({"user_email": "me@x", "folders": {"INBOX": {"emails": [email]}}});
    let file = json!({
        "version": soundstage_scenarios::are::VERSION,
        "metadata": {"definition": {"scenario_id": "placeholders"}},
        "apps": [
            {"name": "Chat", "class_name": "AgentUserInterface"},
            {"name": "Mail", "app_state": mail},
        ],
        "events": events,
    });

    let scenario = rig::scenario(file.to_string().as_bytes())?;
    let mut episode = rig::begin(&scenario, PlayedBy::Oracle, Settings::default());
    episode.play_out();
    let outcome = episode.finish();
    invariants::replays_alike(&episode, &outcome);
    // This has an agent make the oracle's calls, so that placeholders get the agent's results.
    soundstage_check::check(&scenario);
    Ok(())
}
