//! Scenarios as data.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_mentions, call, column, say};

const LUNCH: &str = "\
summary: Book lunch, and pass on the address when it comes.
tags: calendar
starts_at: 2024-01-15 08:00
lasts: 3600
apps:
  Calendar:
  Mail: {class: EmailClientV2}
setup:
  - call: Mail.create_and_add_email
    args: {sender: ben@example.org, subject: Where do we eat?}
    id: question
  - call: Calendar.add_calendar_event
    each: {include: meetings.csv}
task: Book lunch at noon, and tell Ben where.
events:
  - id: address
    when: {agent_did: Calendar.add_calendar_event, args: {title: Lunch}}
    after: 60
    call: Mail.send_email_to_user_only
    args: {sender: inn@example.org, content: We are at Harbour Street.}
oracle:
  - call: Calendar.add_calendar_event
    args: {title: Lunch, start_datetime: 2024-01-15 12:00:00, end_datetime: 2024-01-15 13:00:00}
  - call: Mail.reply_to_email
    args: {email_id: '{{question}}', content: Harbour Street.}
    depends_on: address
  - say: Ben knows.
success:
  must_say: [[Ben, Benjamin]]
  checks:
    booked: {state: Calendar.events, count: 3}
    told: {ask: Mail.list_emails, args: {folder_name: SENT}, path: emails.0.content, contains: harbour street}
  milestones:
    on_time: {state: Calendar.events.*.title, contains: Lunch}
  milestones_within: 30
  minefields:
    deleted: {any: [{agent_did: Mail.delete_email}, {not: {state: Calendar.events, at_least: 2}}]}
  evaluators:
    call_budget: {max_calls: 8}
";
const MEETINGS: &str = "Title;Start datetime;End datetime\nA;2024-01-15 09:00:00;2024-01-15 10:00:00\nB;2024-01-16 09:00:00;2024-01-16 10:00:00\n";

const DESK: &str = "\
tasks: tasks.csv
tags: desk
apps:
  Desk: {class: SupportDesk, state: {include: desk.json}}
user:
  wants: I want $$$amount back for $items.
  knows: [{cues: order, says: It is $order.}]
oracle:
  - {unless: too_late, call: refund_items, args: {order_id: $order, items: $items}}
  - say: It is $amount.
success:
  must_say: $amount
";
const TASKS: &str = "id,order,items,amount,too_late,tags\none,0977,lamp,40.5,no,easy\ntwo,1042,\"lamp, rug\",1250.25,,easy; big\nlate,1042,rug,7,yes,\n";

fn with_files() -> Sandbox {
    let sandbox = Sandbox::new();
    let order = json!({"email": "a@b.example", "status": "delivered", "days_since_delivery": 3, "address": "", "items": {"lamp": 40.5, "rug": 7.0}});
    let desk = json!({"orders": {"0977": order, "1042": order}, "refunds": []}).to_string();
    for (name, text) in [
        ("lunch.yaml", LUNCH),
        ("meetings.csv", MEETINGS),
        ("desk.yaml", DESK),
        ("tasks.csv", TASKS),
        ("desk.json", &desk),
    ] {
        sandbox.write(&format!("plugins/{name}"), text);
    }
    sandbox
}

fn unmet(outcome: &Value) -> Vec<&str> {
    let failed =
        outcome["criteria"].as_array().unwrap().iter().filter(|it| it["verdict"] != "pass");
    failed.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_scenario_has_data_events_and_every_kind_of_check() {
    let sandbox = with_files();
    sandbox.run(&["run", "lunch", "--oracle"]).exits(0);
    let book = call("Calendar__add_calendar_event", json!({"title": "Lunch"}));
    let tell = |words| {
        call("Mail__send_email", json!({"recipients": ["ben@example.org"], "content": words}))
    };
    let wait = json!({"wait": "notification"});
    let play =
        |lines: &[Value]| sandbox.play(&["plugins/lunch.yaml", "--export", "traces/"], lines);

    let seen = play(&[book.clone(), wait.clone(), tell("At Harbour Street!"), say("Ben knows.")]);
    assert_mentions(&seen[2]["notifications"], &["inn@example.org"]);
    assert!(seen[2]["time"].as_f64().unwrap() - seen[1]["time"].as_f64().unwrap() >= 59.0);
    assert_eq!(seen[5]["verdict"], "pass", "{}", seen[5]);

    let wrong =
        play(&[book.clone(), book.clone(), wait, tell("Elsewhere"), say("Done.")]).pop().unwrap();
    let mut names = unmet(&wrong);
    names.sort_unstable();
    assert_eq!(names, ["booked", "must_say", "told"]);
    assert_mentions(&wrong["reasons"], &["emails.0.content is", "Elsewhere"]);
    assert_mentions(&play(&[json!({"wait": 40}), book]).pop().unwrap()["reasons"], &["on_time"]);
    let inbox = play(&[call("Mail__list_emails", json!({}))]).remove(1);
    let delete =
        call("Mail__delete_email", json!({"email_id": inbox["result"]["emails"][0]["email_id"]}));
    assert_mentions(&play(&[delete]).pop().unwrap()["reasons"], &["deleted"]);

    fs::remove_dir_all(sandbox.path("plugins")).unwrap();
    sandbox.run(&["replay", "traces/lunch.json"]).exits(0);
    assert_eq!(
        sandbox.run(&["judge", "traces", "--json"]).exits(1).json().as_array().unwrap().len(),
        5
    );
}

#[test]
fn a_table_makes_a_scenario_of_each_row_and_an_edit_is_noticed() {
    let sandbox = with_files();
    let listed = |tags| sandbox.run(&["list", "--tags", tags, "--json"]).exits(0).json();
    assert_eq!(column(&listed("desk,easy"), "id"), ["desk#one", "desk#two"]);
    assert_eq!(listed("big")[0]["summary"], "I want $1250.25 back for lamp, rug.");
    assert_eq!(column(&sandbox.run(&["packs", "--json"]).json(), "status"), ["loaded"; 2]);
    sandbox.run(&["check", "desk", "--strict"]).exits(0);
    assert_mentions(
        &sandbox.run(&["run", "desk#one", "-o"]).exits(0).stdout,
        &[r#"order_id: "0977""#],
    );
    assert_eq!(
        sandbox.run(&["bench", "plugins", "-o", "--json"]).json()["runs"][0]["overall"]["pass"],
        4
    );

    let bench = ["bench", "desk", "-o", "--out", "run", "--resume", "--json"];
    assert_eq!(sandbox.run(&bench).exits(0).json()["runs"][0]["overall"]["pass"], 3);
    sandbox.write(
        "plugins/tasks.csv",
        TASKS.replace("0977,lamp,40.5,no,easy", "0977,sofa,40.5,no,hard"),
    );
    assert_eq!(column(&listed("hard"), "id"), ["desk#one"]);
    assert_eq!(sandbox.run(&bench).json()["runs"][0]["overall"]["error"], 1);
}

#[test]
fn a_folder_with_yaml_keeps_its_other_scenarios_and_its_limit() {
    let sandbox = with_files();
    sandbox.run(&["run", "tutorial_app", "-o", "--export", "plugins/a.json"]).exits(0);
    sandbox.run(&["run", "support_refund", "-o", "--export", "b.json"]).exits(0);
    let other: Value = serde_json::from_slice(&fs::read(sandbox.path("b.json")).unwrap()).unwrap();
    sandbox.write("plugins/b.jsonl", other.to_string());
    fs::rename(sandbox.path("plugins"), sandbox.path("all")).unwrap();
    let planned = |more: &[&str]| {
        let listed = sandbox.run(&[&["bench", "all", "--dry-run", "--json"], more].concat());
        listed.exits(0).json().as_array().unwrap().len()
    };
    assert_eq!([planned(&[]), planned(&["--limit", "2"])], [6, 2]);
}

#[test]
fn texts_and_ids_that_are_equal_as_floats_differ() {
    let sandbox = Sandbox::new();
    let scenario = "
apps: {Contacts: }
task: Look.
oracle: [{say: Done.}]
setup: [{call: add_new_contact, args: {first_name: A, last_name: B, job: $job}}]
success: {checks: {has_it: {state: Contacts.contacts.*.job, contains: $wanted}}}
tasks:
  - {id: a, job: 3.10, wanted: '3.10'}
  - {id: b, job: 3.1, wanted: '3.10'}
  - {id: c, job: 1234567890123456789, wanted: 1234567890123456789}
  - {id: d, job: 1234567890123456788, wanted: 1234567890123456789}";
    sandbox.write("jobs.yaml", scenario);
    let counts = sandbox.run(&["bench", "jobs.yaml", "-o", "--json"]).exits(1).json();
    assert_eq!(["pass", "fail"].map(|it| &counts["runs"][0]["overall"][it]), [2, 2]);
}

#[test]
fn a_table_as_spreadsheets_save_it_gives_the_same_scenarios() {
    let sandbox = with_files();
    let shown = || {
        ["one", "two", "late"]
            .map(|id| sandbox.run(&["run", &format!("desk#{id}"), "-o"]).exits(0).stdout)
    };
    let clean = shown();
    let german = "\u{feff}Our tasks;;;;;\r\n\r\nID;Order;Items;Amount;Too late;Tags\r\none;0977;lamp;40,5;FALSE;easy\r\n;;;;;\r\ntwo;1042;lamp, rug;1.250,25;;\"easy; big\"\r\nlate;1042;rug;7;TRUE;\r\n";
    sandbox.write("plugins/tasks.csv", german);
    assert_eq!(shown(), clean);

    let rows = [
        json!({"id": "one", "order": "0977", "items": ["lamp"], "amount": 40.5}),
        json!({"id": "two", "order": 1042, "items": ["lamp", "rug"], "amount": 1250.25}),
        json!({"id": "late", "order": 1042, "items": "rug", "amount": 7, "too_late": true}),
    ];
    sandbox.write("plugins/tasks.jsonl", rows.map(|row| format!("{row}\n")).concat());
    sandbox.write("plugins/desk.yaml", DESK.replace("tasks.csv", "tasks.jsonl"));
    assert_eq!(shown(), clean);
}

#[test]
fn a_time_is_read_as_a_spreadsheet_writes_it_unless_it_may_mean_two_days() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "diary", "--lang", "yaml"]).exits(0);
    let table = std::fs::read_to_string(sandbox.path("diary/tasks.csv")).unwrap();
    let run = |start: &str| {
        sandbox.write("diary/tasks.csv", table.replace("2024-01-16 12:00:00", start));
        sandbox.run(&["run", "diary/diary.yaml#lunch", "--oracle"])
    };
    for start in
        ["1/16/2024 12:00", "16.01.2024 12:00:00", "2024-01-16T12:00", "16 Jan 2024 12:00 PM"]
    {
        assert_mentions(&run(start).exits(0).stdout, &[r#"start_datetime: "2024-01-16 12:00:00""#]);
    }
    let doubt = ["tasks.csv:2", "`start_datetime`", "may mean 2024-01-02 or 2024-02-01"];
    assert_mentions(&run("1/2/2024 12:00").exits(2).stderr, &doubt);
}

#[test]
fn a_list_of_scenarios_shares_the_rest_of_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "two.yaml",
        "apps: {Files: }\nscenarios:\n\
         - {id: a, task: Make /a., oracle: [{call: mkdir, args: {path: /a}}], split: train}\n\
         - {task: Make /b., oracle: [{call: mkdir, args: {path: /b}}], apps: {Calendar: }}\n",
    );
    assert_eq!(column(&sandbox.run(&["list", "two.yaml", "--json"]).json(), "id"), ["a", "2"]);
    sandbox.run(&["check", "two.yaml", "--strict"]).exits(0);
    let lines = [call("Files__mkdir", json!({"path": "/a"})), say("Done.")];
    let verdicts = ["two.yaml#a", "two.yaml#2"]
        .map(|id| sandbox.play(&[id], &lines).pop().unwrap()["verdict"].take());
    assert_eq!(verdicts, ["pass", "fail"]);
    sandbox.run(&["bench", "two.yaml", "--split", "train", "-o", "--no-builtin"]).exits(2);
}

#[test]
fn a_check_means_what_it_seems_to_in_every_scenario_and_row() {
    let sandbox = with_files();
    let text = "\
apps: {Desk: {class: SupportDesk, state: {include: desk.json}}, Mail: }
task: Go.
success:
  checks:
    digits: {state: Desk.orders.1042.days_since_delivery, equals: '3'}
    zero: {state: Desk.orders, contains: 0977}
    any: {not: {state: Desk.orders.*.address}}
scenarios:
  - tasks: [{id: a, item: lamp}, {id: b}]
    success:
      checks: {own: {agent_did: refund_items, args: {items: $item}}}
";
    sandbox.write("plugins/checks.yaml", text);
    let criteria = |id| sandbox.play(&[id], &[]).pop().unwrap();
    assert_eq!(unmet(&criteria("checks#a")), ["own"]);
    assert_eq!(column(&criteria("checks#a")["criteria"], "name").len(), 4);
    assert_eq!(column(&criteria("checks#b")["criteria"], "verdict"), ["pass"; 3]);
}

#[test]
fn every_fault_is_named_with_its_line_and_the_nearest_name() {
    let cases: &[(&str, &str, &str, &[&str])] = &[
        ("lunch", "lasts:", "last:", &["lunch.yaml:4", "`lasts`"]),
        ("lunch", "3600", "soon", &["lunch.yaml:4", "a number"]),
        ("lunch", "2024-01-15 08:00", "01/02/2024", &["lunch.yaml:3"]),
        ("lunch", "  Calendar:\n", "  Calender:\n", &["lunch.yaml:6", "`Calendar`"]),
        (
            "lunch",
            "{class: EmailClientV2}",
            "{class: EmailClientV2, state: {folders: 3}}",
            &["lunch.yaml:7"],
        ),
        (
            "lunch",
            "Mail.create_and_add_email",
            "Mail.creat_and_add_email",
            &["lunch.yaml:9", "`create_and_add_email`"],
        ),
        ("lunch", "{sender: ben", "{sendr: ben", &["lunch.yaml:10", "`sender`"]),
        ("lunch", "meetings.csv", "meeting.csv", &["lunch.yaml:13", "`meetings.csv`"]),
        ("lunch", "meetings.csv", "../.env", &["lunch.yaml:13", "hidden"]),
        ("meetings", "2024-01-16 09:00:00", "someday", &["meetings.csv:3", "someday"]),
        ("lunch", "Mail.reply", "Mial.reply", &["lunch.yaml:24", "`Mail`"]),
        ("lunch", "{{question}}", "{{qestion}}", &["lunch.yaml:25", "`question`"]),
        ("lunch", "on: address", "on: adress", &["lunch.yaml:26", "`address`"]),
        (
            "lunch",
            "    after: 60\n",
            "    depends_on: address\n",
            &["lunch.yaml:18", "one another"],
        ),
        (
            "lunch",
            "Calendar.events, count",
            "Calendar.evnts, count",
            &["lunch.yaml:31", "`events`"],
        ),
        ("lunch", "events.*.title", "events.*.titel", &["lunch.yaml:34", "`title`"]),
        (
            "lunch",
            "{state: Calendar.events, count: 3}",
            "{count: 3}",
            &["lunch.yaml:31", "`state`"],
        ),
        ("lunch", "emails.0.content", "emials.0.content", &["lunch.yaml:32", "`emails`"]),
        (
            "lunch",
            "ask: Mail.list_emails, args: {folder_name: SENT}",
            "ask: Mail.send_email",
            &["lunch.yaml:32", "reads"],
        ),
        (
            "lunch",
            "Mail.delete_email}",
            "Mail.delete_email, path: '*.emailid'}",
            &["lunch.yaml:37", "`email_id`"],
        ),
        (
            "lunch",
            "Mail.delete_email}",
            "Mail.delete_email, contains: x}",
            &["lunch.yaml:37", "`args`"],
        ),
        ("lunch", "title, contains:", "title, equals:", &["lunch.yaml:34", "`contains`"]),
        ("lunch", "Ben knows.", "'See {{question}}.'", &["lunch.yaml:27", "whole argument"]),
        ("lunch", "3600", "{include: lunch.yaml}", &["lunch.yaml:4", "include another"]),
        ("lunch", "call_budget", "call_buget", &["lunch.yaml:39", "`call_budget`"]),
        ("lunch", "max_calls: 8", "max_calls: few", &["lunch.yaml:39", "whole number"]),
        ("lunch", "  - say: Ben", " - say: Ben", &["lunch.yaml:27"]),
        ("desk", "is $order", "is $ordr", &["desk.yaml:7", "`order`"]),
        ("desk", "unless: too_late", "unless: {id: lats}", &["tasks.csv:4", "`lats`"]),
        ("tasks", "two,", "one,", &["tasks.csv:3", "earlier task"]),
        ("desk", "must_say: $amount", "must_say: $amount\nlasts: $items", &["the task `two`"]),
        ("tasks", "one,0977,", "one,,", &["desk.yaml:9", "needs the argument `order_id`"]),
    ];
    let sandbox = with_files();
    sandbox.write(".env", "KEY=secret");
    for (file, old, new, expected) in cases {
        let (ending, scenario) = match *file {
            "meetings" => ("csv", "lunch"),
            "tasks" => ("csv", "desk"),
            own => ("yaml", own),
        };
        let name = format!("plugins/{file}.{ending}");
        let clean = fs::read_to_string(sandbox.path(&name)).unwrap();
        assert!(clean.contains(old), "{old}");
        sandbox.write(&name, clean.replace(old, new));
        let bench = ["bench", &format!("plugins/{scenario}.yaml"), "-o"];
        assert_mentions(&sandbox.run(&bench).exits(2).stderr, expected);
        sandbox.write(&name, clean);
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn the_scaffold_is_sound_and_is_installed_with_its_table() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new", "my-demo", "--lang", "yaml"]).exits(0);
    sandbox.run(&["check", "--strict", "my-demo"]).exits(0);
    let schema: Value =
        serde_json::from_slice(&fs::read(sandbox.path("my-demo/scenario.schema.json")).unwrap())
            .unwrap();
    assert_mentions(&schema["properties"]["oracle"], &["perfect agent"]);
    for install in [&["my-demo/my_demo.yaml"][..], &["my-demo"], &["--link", "my-demo"]] {
        let _ = fs::remove_dir_all(sandbox.path("plugins"));
        sandbox.run(&[&["install"], install].concat()).exits(0);
        assert_eq!(
            sandbox.run(&["bench", "my_demo", "-o", "--json"]).json()["runs"][0]["overall"]["pass"],
            3
        );
    }
    fs::remove_dir_all(sandbox.path("plugins")).unwrap();
    sandbox.write("my-demo/old.yaml", "task: Go.");
    for count in [2, 1] {
        sandbox.run(&["install", "my-demo"]).exits(0);
        assert_eq!(sandbox.run(&["packs", "--json"]).json().as_array().unwrap().len(), count);
        let _ = fs::remove_file(sandbox.path("my-demo/old.yaml"));
    }
    let readme = fs::read_to_string(sandbox.path("my-demo/README.md")).unwrap();
    sandbox
        .shell(&format!(
            "cd my-demo\n{}",
            readme.split("```").nth(1).unwrap().trim_start_matches("sh")
        ))
        .exits(0);
}
