//! The JSON lines that `play` and `--agent-cmd` speak. A trace keeps any outside agent's moves so.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::Object;
use soundstage_engine::Json;
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values, read_line};

use crate::action::too_deep;
use crate::{Action, Observation, OfferedTool};

const MAX_LINE_BYTES: u64 = 16 << 20;
/// In place of the seconds of a wait.
const NOTIFICATION: &str = "notification";
const FORMS: &str = r#"send {"call": "App__tool", "args": {...}}, {"wait": SECONDS}, {"wait": "notification"} or {"finish": true}"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    call: Option<String>,
    args: Option<Json>,
    wait: Option<Value>,
    state: Option<String>,
    finish: Option<bool>,
}

/// The line that shows an observation. The first has the tools.
pub fn show(tools: Option<&[OfferedTool]>, observation: &Observation) -> Json {
    let Observation { time, notifications, .. } = observation;
    match tools.map(|tools| Vec::from_iter(tools.iter().map(|tool| &tool.spec))) {
        Some(tools) => {
            Json::of(&json!({"time": time, "tools": tools, "notifications": notifications}))
        }
        None => Json::of(&Observation { fault: None, ..observation.clone() }),
    }
}

/// The next line that is not blank. What cannot be read as one is told of in brackets, so that the
/// agent hears of it as of any other bad line, and the episode goes on.
pub fn read(input: &mut impl BufRead) -> Result<Option<String>> {
    while let Some(line) = read_line(input, MAX_LINE_BYTES).context("cannot read the input")? {
        let line = line.and_then(|bytes| String::from_utf8(bytes).context("the line is not UTF-8"));
        match line.as_ref().map(|line| line.trim_start_matches('\u{feff}').trim()) {
            Ok("") => {}
            Ok(line) => return Ok(Some(line.into())),
            Err(error) => return Ok(Some(write(&Action::Unreadable(format!("{error:#}"))))),
        }
    }
    Ok(None)
}

/// The line that [`parse`] reads as this action.
pub fn write(action: &Action) -> String {
    match action {
        Action::Call { tool, args } => format!(r#"{{"call":{},"args":{args}}}"#, json!(tool)),
        Action::Wait(seconds) => json!({"wait": seconds}).to_string(),
        Action::Idle => json!({"wait": NOTIFICATION}).to_string(),
        Action::Inspect(app) => json!({"state": app}).to_string(),
        Action::Finish => json!({"finish": true}).to_string(),
        Action::Unreadable(why) | Action::UnreadableCall(why) => format!("({why})"),
    }
}

pub fn parse(line: &str) -> Action {
    match line.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(why) => Action::Unreadable(format!("{why}; {FORMS}")),
        None => {
            action(line).unwrap_or_else(|error| Action::Unreadable(format!("{error:#}; {FORMS}")))
        }
    }
}

fn action(line: &str) -> Result<Action> {
    ensure!(line.starts_with('{'), "the line is not a JSON object");
    check_values(line.as_bytes(), MAX_MESSAGE_VALUES).context("the line is refused")?;
    Ok(match serde_json::from_str(line)? {
        Line { call: Some(tool), args, wait: None, state: None, finish: None } => {
            let args = args.unwrap_or_else(|| Json::from_text("{}"));
            match too_deep(args.text()) {
                Some(_) => Action::Call { tool, args },
                // Written anew, since the log must not depend on a door's spacing.
                None => Action::call(tool, &serde_json::from_str::<Object>(args.text())?),
            }
        }
        Line { wait: Some(until), call: None, args: None, state: None, finish: None } => {
            wait(&until)?
        }
        Line { state: Some(app), call: None, args: None, wait: None, finish: None } => {
            Action::Inspect(app)
        }
        Line { finish: Some(true), call: None, args: None, wait: None, state: None } => {
            Action::Finish
        }
        _ => bail!("a line does one thing"),
    })
}

/// A wait for a number of seconds, in quotes or not, or for a notification.
pub fn wait(until: &Value) -> Result<Action> {
    if until.is_null() || until == NOTIFICATION {
        return Ok(Action::Idle);
    }
    let quoted = || until.as_str()?.trim().parse::<serde_json::Number>().ok()?.as_f64();
    until
        .as_f64()
        .or_else(quoted)
        .map(Action::Wait)
        .ok_or_else(|| anyhow!("cannot wait for {until:.40}"))
}
