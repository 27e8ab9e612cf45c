//! The JSON lines that `play` and `--agent-cmd` speak.

use std::io::{BufRead, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::model::ToolSpec;
use soundstage_api::wire::{Notification, Object};

const MAX_LINE_BYTES: usize = 16 << 20;
/// Arguments are stored a few levels down in a trace, which must stay within what JSON readers take.
pub const MAX_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    call: Option<String>,
    args: Option<Object>,
    wait: Option<f64>,
    state: Option<String>,
    finish: Option<bool>,
}

pub enum Request {
    Call { tool: String, args: Object },
    Wait(f64),
    State(String),
    Finish,
}

/// The first line out.
pub fn opening(time: f64, tools: &[ToolSpec], notifications: &[Notification]) -> Value {
    json!({"time": time, "tools": tools, "notifications": notifications})
}

/// The next line that is not blank. The inner error is the line's, and the episode goes on after it.
pub fn read(input: &mut impl BufRead) -> Result<Option<Result<String>>> {
    loop {
        let mut bytes = Vec::new();
        if input
            .take(MAX_LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut bytes)
            .context("cannot read the input")?
            == 0
        {
            return Ok(None);
        }
        if bytes.len() > MAX_LINE_BYTES && !bytes.ends_with(b"\n") {
            // A line that is too long is one error; one that never ends is the end of the episode.
            let skipped = input.take(16 * MAX_LINE_BYTES as u64).skip_until(b'\n')?;
            let error =
                anyhow!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
            return if skipped < 16 * MAX_LINE_BYTES { Ok(Some(Err(error))) } else { Err(error) };
        }
        match str::from_utf8(&bytes).map(|line| line.trim_start_matches('\u{feff}').trim()) {
            Ok("") => {}
            line => return Ok(Some(line.map(String::from).context("the line is not UTF-8"))),
        }
    }
}

pub fn parse(line: &str) -> Result<Request> {
    const FORMS: &str =
        r#"send {"call": "App__tool", "args": {...}}, {"wait": SECONDS} or {"finish": true}"#;
    ensure!(line.starts_with('{'), "the line is not a JSON object; {FORMS}");
    Ok(match serde_json::from_str(line).map_err(|error| anyhow!("{error}; {FORMS}"))? {
        Line { call: Some(tool), args, wait: None, state: None, finish: None } => {
            let args = args.unwrap_or_default();
            check_depth(&args)?;
            Request::Call { tool, args }
        }
        Line { wait: Some(seconds), call: None, args: None, state: None, finish: None } => {
            Request::Wait(seconds)
        }
        Line { state: Some(app), call: None, args: None, wait: None, finish: None } => {
            Request::State(app)
        }
        Line { finish: Some(true), call: None, args: None, wait: None, state: None } => {
            Request::Finish
        }
        _ => bail!("a line does one thing; {FORMS}"),
    })
}

pub fn check_depth(args: &Object) -> Result<()> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    ensure!(
        args.values().all(|value| depth(value) < MAX_DEPTH),
        "the arguments are nested deeper than the limit of {MAX_DEPTH}"
    );
    Ok(())
}
