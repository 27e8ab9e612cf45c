//! `extraction-eval` is built at a terminal, swept, killed, resumed and compared.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use nix::pty::{Winsize, openpty};
use scripted_model::{Response, Server};
use serde_json::{Value, json};

use super::{means, read, run, trial_file};
use crate::support::{Sandbox, assert_mentions};

const TIMEOUT: Duration = Duration::from_secs(300);
const INVOICES: &str = include_str!("../../../plugins/examples/src/extraction/invoices.jsonl");

struct Terminal {
    child: Child,
    keyboard: File,
    screen: mpsc::Receiver<Vec<u8>>,
    unread: String,
}

impl Terminal {
    fn open(sandbox: &Sandbox, args: &[&str]) -> Self {
        let size = Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 };
        let pty = openpty(&size, None).unwrap();
        let end = || pty.slave.try_clone().unwrap();
        let mut command = sandbox.command(args);
        let child = command.env("TERM", "xterm").stdin(end()).stdout(end()).stderr(end()).spawn();
        let (keyboard, (sender, screen)) = (File::from(pty.master), mpsc::channel());
        let (mut output, mut buffer) = (keyboard.try_clone().unwrap(), [0; 4096]);
        thread::spawn(move || {
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Self { child: child.unwrap(), keyboard, screen, unread: String::new() }
    }

    #[track_caller]
    fn on(&mut self, text: &str, keys: &str) -> &mut Self {
        while !self.unread.contains(text) {
            let Ok(more) = self.screen.recv_timeout(TIMEOUT) else {
                panic!("{text:?} never came after: {}", self.unread)
            };
            self.unread += &String::from_utf8_lossy(&more);
        }
        self.unread = self.unread.split_once(text).unwrap().1.into();
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A model that is right when it is cold, and otherwise only about short texts.
fn extract(request: &Value) -> Response {
    let text = request["messages"][1]["content"].as_str().unwrap();
    let mut rows = INVOICES.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let expected = rows.find(|row| row["text"] == text).unwrap()["expected"].take();
    match request["temperature"] == 0.0 || text.len() < 70 {
        true => Response::chat(&format!("```json\n{expected}\n```")),
        false => Response::chat("I cannot tell."),
    }
}

#[test]
fn built_swept_killed_resumed_and_compared() {
    let ((reached, moment), (release, held)) = (mpsc::channel(), mpsc::channel::<()>());
    let (requests, held) = (AtomicUsize::new(0), Mutex::new(held));
    let server = Server::with(move |request| {
        if requests.fetch_add(1, SeqCst) == 30 {
            reached.send(()).unwrap();
            let _ = held.lock().unwrap().recv();
        }
        extract(&request.body)
    });
    let sandbox = Sandbox::new();

    let mut terminal = Terminal::open(&sandbox, &["experiment", "build"]);
    terminal
        .on("name: ", "heat\r")
        .on("description [none]: ", "Does heat hurx\x7ft?\r")
        .on("factory_id: ", "extr\t\r")
        .on("agent [rule-extractor]: ", "\r")
        .on("agent.total [labelled]: ", "<\r")
        .on("agent [rule-extractor]: ", "1\r")
        .on("| ", "Read the invoice.\r")
        .on("\n", "")
        .on("| ", ".\r")
        .on("dataset_id [invoices]: ", "\r")
        .on("evaluator [exact-match]: ", "\r")
        .on("evaluator.lenient [no]: ", "\r")
        .on("model [none]: ", "small\r")
        .on("temperature [0.7]: ", "99\r")
        .on("must be a number from 0 to 2", "")
        .on("temperature [0.7]: ", "\r")
        .on("sample [none]: ", "\r")
        .on("run.model [none]: ", "\r")
        .on("run.provider [none]: ", "\r")
        .on("run.endpoint [none]: ", &format!("{}\r", server.url()))
        .on("sweep [none]: ", "temperature=0,1\r")
        .on("\n", "")
        .on("sweep [none]: ", "\r")
        .on("repeats [1]: ", "\r")
        .on("Wrote heat.yaml", "");
    assert!(terminal.child.wait().unwrap().success());
    assert_mentions(&read(&sandbox, "heat.yaml"), &["Does heat hurt?", "model-extractor"]);

    let mut command = sandbox.command(&["experiment", "run", "heat.yaml", "--jobs", "1"]);
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let is_reached = moment.recv_timeout(TIMEOUT).is_ok();
    child.kill().unwrap();
    child.wait().unwrap();
    drop(release);
    assert!(is_reached);
    let halfway = sandbox.run(&["report", "runs/heat", "--json"]).exits(0).json();
    assert_eq!(halfway["variants"][1]["counts"]["not_run"], 1);
    let record = read(&sandbox, &trial_file(&halfway["variants"][1], "record.jsonl"));
    assert_eq!(record.matches("agent_turn").count(), 6);

    let resumed = run(&sandbox, "heat.yaml --resume --price 1,2").exits(1).json();
    assert_eq!(server.requests().len(), 2 * 24 + 1, "only the unanswered question is asked again");
    let asked = &server.requests()[0].body;
    assert_eq!(asked["model"], "small");
    assert_mentions(&asked["messages"][0], &["Read the invoice.", "number, date, total"]);
    let unbroken = run(&sandbox, "heat.yaml --jobs 2").exits(1).json();
    for figure in ["eval.accuracy", "accuracy_mean", "tokens"] {
        assert_eq!(means(&resumed, figure), means(&unbroken, figure));
    }
    let verdicts = [0, 1].map(|at| resumed["variants"][at]["trials"][0]["verdict"].clone());
    assert_eq!(json!(verdicts), json!(["pass", "fail"]));
    let conversations = read(&sandbox, &trial_file(&resumed["variants"][1], "conversations.jsonl"));
    assert_eq!(conversations.lines().count(), 24);

    run(&sandbox, "extraction-eval").exits(0);
    let table = sandbox.run(&["report", "runs/extraction-eval", "runs/heat"]).exits(0).stdout;
    assert_mentions(&table, &["heat: temperature=0", "+0.0833"]);
    assert_mentions(&read(&sandbox, "runs/heat/plots/eval.accuracy.svg"), &["<polygon"]);
}

#[test]
fn a_spent_budget_stops_the_run_where_it_can_be_resumed() {
    let (sandbox, server) = (Sandbox::new(), Server::with(|request| extract(&request.body)));
    let words =
        "extraction-eval --set agent=model-extractor --set temperature=0 -m small --endpoint";
    let words = format!("{words} {}", server.url());
    let stopped = run(&sandbox, &format!("{words} --token-budget 1")).exits(1);
    assert_mentions(&stopped.stderr, &["--token-budget 1 is spent"]);
    assert_eq!(server.requests().len(), 1);
    run(&sandbox, &format!("{words} --resume")).exits(0);
    assert_eq!(server.requests().len(), 24);
}
