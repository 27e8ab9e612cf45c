//! A running server, and clients of it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tungstenite::{Message, WebSocket};

use crate::support::{Sandbox, check_for_losses};

/// Only so that a test which would wait for ever fails instead.
const TIMEOUT: Duration = Duration::from_secs(300);
pub const MEETING: &str = "my_custom_scenario";
pub const BOOK: &str = "CalendarApp__add_calendar_event";

pub struct Server {
    pub process: Child,
    pub address: String,
    pub token: Option<String>,
    stderr: NamedTempFile,
}

pub struct Response {
    pub status: u16,
    pub head: String,
    pub body: Value,
}

pub struct Socket(pub WebSocket<TcpStream>);

impl Server {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::of(sandbox.command(args))
    }

    pub fn of(mut command: Command) -> Self {
        let stderr = NamedTempFile::new().unwrap();
        command.args(["--port", "0", "--json"]);
        command
            .env_remove("SOUNDSTAGE_TOKEN")
            .stdout(Stdio::piped())
            .stderr(stderr.reopen().unwrap());
        let (mut process, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let told: Value = serde_json::from_str(&line).expect("the server did not start");
        let address = told["url"].as_str().unwrap().split('/').nth(2).unwrap().into();
        Self { process, address, token: told["token"].as_str().map(String::from), stderr }
    }

    /// All that it has printed there, once this is among it.
    pub fn stderr_with(&self, text: &str) -> String {
        let began = Instant::now();
        loop {
            let printed = std::fs::read_to_string(self.stderr.path()).unwrap();
            if printed.contains(text) || began.elapsed() > TIMEOUT {
                return printed;
            }
            thread::sleep(Duration::from_millis(20));
        }
    }

    pub fn stream(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream
    }

    /// `line` is such as `GET /health`. `Host` and `Content-Length` are true unless they are given.
    pub fn request(&self, line: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Response {
        let body = body.as_ref();
        let usual = [format!("Host: {}", self.address), format!("Content-Length: {}", body.len())];
        let is_given = |usual: &str| {
            headers.iter().any(|given| given.split(':').next() == usual.split(':').next())
        };
        let all = usual.iter().map(String::as_str).filter(|usual| !is_given(usual));
        let head: String =
            all.chain(headers.iter().copied()).flat_map(|header| [header, "\r\n"]).collect();
        let (mut stream, mut text) = (self.stream(), String::new());
        let head = format!("{line} HTTP/1.1\r\nConnection: close\r\n{head}\r\n");
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let body = serde_json::from_str(body).unwrap_or(body.into());
        Response { status: head[9..12].parse().unwrap(), head: head.into(), body }
    }

    pub fn get(&self, path: &str) -> Response {
        self.request(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, body: Value) -> Response {
        self.request(&format!("POST {path}"), &[], body.to_string())
    }

    pub fn connect(&self) -> Socket {
        Socket(tungstenite::client(format!("ws://{}/ws", self.address), self.stream()).unwrap().0)
    }

    /// A connection whose episode has begun.
    pub fn playing(&self, reset: Value) -> Socket {
        let mut socket = self.connect();
        let opening = socket.ask("reset", reset);
        assert_eq!(opening["done"], false, "{opening}");
        socket
    }

    pub fn await_sessions(&self, count: usize) {
        let began = Instant::now();
        while self.get("/metadata").body["active_sessions"] != count {
            assert!(began.elapsed() < TIMEOUT, "the sessions never came to {count}");
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Ctrl-C, and the exit code.
    #[cfg(unix)]
    pub fn interrupt(&mut self) -> Option<i32> {
        let kill = format!("kill -INT {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.process.wait().unwrap().code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
        check_for_losses(&std::fs::read_to_string(self.stderr.path()).unwrap_or_default());
    }
}

impl Socket {
    pub fn send(&mut self, kind: &str, data: Value) {
        self.0.send(Message::text(json!({"type": kind, "data": data}).to_string())).unwrap();
    }

    /// The next reply's `data`, whether it is an error's or not.
    pub fn read(&mut self) -> Value {
        let message = self.0.read().unwrap();
        serde_json::from_str::<Value>(message.to_text().unwrap()).unwrap()["data"].take()
    }

    pub fn ask(&mut self, kind: &str, data: Value) -> Value {
        self.send(kind, data);
        self.read()
    }

    pub fn step(&mut self, action: Value) -> Value {
        self.ask("step", action)
    }

    pub fn finish(&mut self) -> Value {
        self.step(json!({"type": "finish"}))
    }
}

pub fn call(tool: &str, arguments: Value) -> Value {
    json!({"type": "call_tool", "tool_name": tool, "arguments": arguments})
}

/// With the title "Team Standup", what [`MEETING`] asks for.
pub fn meeting(title: &str) -> Value {
    json!({"title": title, "start_datetime": "2024-01-22 09:00:00", "end_datetime": "2024-01-22 09:30:00"})
}

/// The verdict and the reward.
pub fn ending(reply: &Value) -> (&str, Option<f64>) {
    assert_eq!(reply["done"], true, "{reply}");
    (reply["observation"]["verdict"].as_str().unwrap(), reply["reward"].as_f64())
}
