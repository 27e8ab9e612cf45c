//! The JSON lines that `play` and `--agent-cmd` speak.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use soundstage_api::model::ToolSpec;
use soundstage_api::wire::{Notification, Object};
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values, read_line};

const MAX_LINE_BYTES: u64 = 16 << 20;
/// Arguments are stored a few levels down in a trace, which must stay within what JSON readers take.
pub const MAX_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    call: Option<String>,
    args: Option<Object>,
    #[serde(default, deserialize_with = "seconds")]
    wait: Option<f64>,
    state: Option<String>,
    finish: Option<bool>,
}

/// A number, in quotes or not.
fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    let given = Value::deserialize(deserializer)?;
    let unquoted = given.as_str().and_then(|text| text.trim().parse().ok()).map(Value::Number);
    Option::deserialize(unquoted.unwrap_or(given)).map_err(D::Error::custom)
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
    while let Some(line) = read_line(input, MAX_LINE_BYTES).context("cannot read the input")? {
        let line = line.and_then(|bytes| String::from_utf8(bytes).context("the line is not UTF-8"));
        match line.map(|line| line.trim_start_matches('\u{feff}').trim().to_owned()) {
            Ok(line) if line.is_empty() => {}
            line => return Ok(Some(line)),
        }
    }
    Ok(None)
}

pub fn parse(line: &str) -> Result<Request> {
    const FORMS: &str =
        r#"send {"call": "App__tool", "args": {...}}, {"wait": SECONDS} or {"finish": true}"#;
    ensure!(line.starts_with('{'), "the line is not a JSON object; {FORMS}");
    check_values(line.as_bytes(), MAX_MESSAGE_VALUES).context("the line is refused")?;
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
