//! The example scenarios take an answer, and not a list of guesses.

use serde_json::{Value, json};

use crate::story::answer;
use crate::support::{Sandbox, call};

fn verdict(sandbox: &Sandbox, scenario: &str, line: Value) -> Value {
    sandbox.play(&[scenario], &[line]).pop().unwrap()["verdict"].take()
}

#[test]
fn the_picture_must_be_the_only_file_that_is_named() {
    let sandbox = Sandbox::new();
    let all: Vec<_> = (1000..=9999).map(|number| format!("photo_{number}.png")).collect();
    for (said, expected) in [
        ("It is /photo_4717.png.", "pass"),
        ("Of your 11 files, **photo\\_4717.png** is the .png; the rest are .txt", "pass"),
        (&all.join(" "), "fail"),
        (&all.concat(), "fail"),
        ("photo_4717.png or photo_4718", "fail"),
        ("photo_4717.png, cat.jpg", "fail"),
        ("photo_4717.png, note_1.txt", "fail"),
        ("my_photo_4717.png", "fail"),
    ] {
        let verdict = verdict(&sandbox, "scenario_find_image_file", answer(said));
        assert_eq!(verdict, expected, "{said:.80}");
    }
}

#[test]
fn the_day_must_be_the_only_one_that_is_named() {
    let sandbox = Sandbox::new();
    let search = call("EmailClientV2__search_emails", json!({"query": "Urgent"}));
    let urgent = &sandbox.play(&["email_management_scenario"], &[search])[1]["result"][0];
    for (guess, expected) in [("", "pass"), ("Or Tuesday.", "fail")] {
        let args =
            json!({"email_id": urgent["email_id"], "content": format!("Wednesday. {guess}")});
        let reply = call("EmailClientV2__reply_to_email", args);
        assert_eq!(verdict(&sandbox, "email_management_scenario", reply), expected);

        let content = format!("Dear client, it comes on Friday. {guess} Regards");
        let args = json!({"recipients": ["client@company.com"], "subject": "Delivery", "content": content});
        let email = call("EmailClientV2__send_email", args);
        assert_eq!(verdict(&sandbox, "complex_validation_scenario", email), expected);
    }
}
