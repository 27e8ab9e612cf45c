//! A world of a few apps, played line by line.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// 2024-01-31 09:00:00
const START: f64 = 1_706_691_600.0;

/// A scenario file in the making, and the files that the user supplies with it.
pub struct World {
    folder: TempDir,
    start_time: f64,
    apps: Vec<Value>,
    events: Vec<Value>,
}

impl World {
    pub fn new() -> Self {
        Self::starting_at(START)
    }

    pub fn starting_at(start_time: f64) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("files")).unwrap();
        Self { folder, start_time, apps: Vec::new(), events: Vec::new() }
    }

    /// Adds an app that is named after its class.
    pub fn app(mut self, class: &str, state: Value) -> Self {
        self.apps.push(json!({"name": class, "class_name": class, "app_state": state}));
        self
    }

    /// Has the environment call a tool, with text arguments, some seconds after the start.
    pub fn event(mut self, delay: f64, tool: &str, args: &[(&str, &str)]) -> Self {
        let (app, function) = tool.split_once("__").unwrap();
        let arg = |(name, value): &_| json!({"name": name, "value": value, "value_type": "str"});
        let args: Vec<_> = args.iter().map(arg).collect();
        self.events.push(json!({
            "class_name": "Event",
            "event_type": "ENV",
            "event_id": format!("event-{}", self.events.len()),
            "dependencies": [],
            "event_time": null,
            "event_relative_time": delay,
            "action": {"action_id": "", "app": app, "function": function, "args": args},
        }));
        self
    }

    /// Puts a file under `--files`.
    pub fn supply(self, path: &str, content: &[u8]) -> Self {
        let path = self.folder.path().join("files").join(path.trim_start_matches('/'));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn command(&self) -> Command {
        let definition =
            json!({"scenario_id": "apps", "start_time": self.start_time, "duration": 1e9});
        let scenario = json!({
            "version": "are_simulation_v1",
            "metadata": {"definition": definition},
            "apps": self.apps,
            "events": self.events,
        });
        fs::write(self.folder.path().join("scenario.json"), scenario.to_string()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_soundstage"));
        command.current_dir(&self.folder);
        command.args(["play", "scenario.json", "--debug", "--step-seconds", "0"]);
        command.args(["--files", "files"]);
        command
    }

    pub fn play(self) -> Session {
        self.play_with(&[])
    }

    pub fn play_with(self, flags: &[&str]) -> Session {
        let mut command = self.command();
        command.args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut session =
            Session { child, output, time: 0.0, notifications: Vec::new(), _folder: self.folder };
        session.receive();
        session
    }
}

pub struct Session {
    child: Child,
    output: BufReader<ChildStdout>,
    pub time: f64,
    notifications: Vec<String>,
    _folder: TempDir,
}

impl Session {
    /// The tool's result, or its error.
    pub fn try_call(&mut self, tool: &str, args: Value) -> Result<Value, String> {
        let mut reply = self.send(json!({"call": tool, "args": args}));
        match reply["error"].as_str() {
            Some(error) => Err(error.into()),
            None => Ok(reply["result"].take()),
        }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, args: Value) -> Value {
        self.try_call(tool, args).unwrap()
    }

    #[track_caller]
    pub fn assert_refuses(&mut self, tool: &str, args: Value, reason: &str) {
        let error = self.try_call(tool, args).unwrap_err();
        assert!(error.contains(reason), "{tool} failed with {error:?}, not with {reason:?}");
    }

    pub fn wait(&mut self, seconds: f64) {
        self.send(json!({"wait": seconds}));
    }

    pub fn state(&mut self, app: &str) -> Value {
        self.send(json!({"state": app}))["result"].take()
    }

    /// The texts of the notifications that came since this was last asked.
    pub fn notifications(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notifications)
    }

    fn send(&mut self, line: Value) -> Value {
        let input = self.child.stdin.as_mut().unwrap();
        input.write_all(format!("{line}\n").as_bytes()).unwrap();
        self.receive()
    }

    fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        let reply: Value = serde_json::from_str(&line).expect("`play` has stopped answering");
        self.time = reply["time"].as_f64().unwrap_or(self.time);
        for notification in reply["notifications"].as_array().into_iter().flatten() {
            self.notifications.push(notification["text"].as_str().unwrap().into());
        }
        reply
    }
}

impl Drop for Session {
    /// Waiting closes the input, which ends the episode.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

/// The state of a file app that has these paths. Those that end in a slash are folders.
pub fn file_tree(paths: &[&str]) -> Value {
    let mut root = json!({"name": "", "type": "directory", "children": []});
    for path in paths {
        let mut node = &mut root;
        for part in path.trim_start_matches('/').split_inclusive('/') {
            let child = match part.strip_suffix('/') {
                Some(name) => json!({"name": name, "type": "directory", "children": []}),
                None => json!({"name": part, "type": "file"}),
            };
            let children = node["children"].as_array_mut().unwrap();
            let known = children.iter().position(|other| other["name"] == child["name"]);
            let position = known.unwrap_or_else(|| {
                children.push(child);
                children.len() - 1
            });
            node = &mut children[position];
        }
    }
    json!({"files": root})
}
