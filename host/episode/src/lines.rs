//! The JSON lines that `play` and `--agent-cmd` speak. A trace keeps any outside agent's moves so.

use std::io::BufRead;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::{Caller, Object};
use soundstage_engine::Json;
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values, read_line};

use crate::action::too_deep;
use crate::{Action, Observation, Offer};

const MAX_LINE_BYTES: u64 = 16 << 20;
/// In place of the seconds of a wait.
const NOTIFICATION: &str = "notification";
const FORMS: &str = r#"send {"call": "App__tool", "args": {...}}, {"say": TEXT}, {"wait": SECONDS}, {"wait": "notification"} or {"finish": true}"#;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    call: Option<String>,
    args: Option<Json>,
    wait: Option<Value>,
    state: Option<String>,
    finish: Option<bool>,
    say: Option<String>,
    aside: Option<String>,
    by: Option<Side>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Side {
    Agent,
    User,
}

/// The line that shows an observation. The first has the offer.
pub fn show(offer: Option<&Offer>, observation: &Observation) -> Json {
    let Some(Offer { tools, instructions }) = offer else {
        return Json::of(&Observation { fault: None, ..observation.clone() });
    };
    let Observation { time, notifications, done, .. } = observation;
    let tools = Vec::from_iter(tools.iter().map(|tool| &tool.spec).filter(|it| !it.is_implied));
    let mut line = json!({"time": time, "tools": tools, "notifications": notifications});
    instructions.iter().for_each(|text| line["instructions"] = json!(text));
    // A user may leave before the agent's first move.
    if *done {
        line["done"] = true.into();
    }
    Json::of(&line)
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
        Action::Say(words) => json!({"say": words}).to_string(),
        Action::Aside(words) => json!({"aside": words}).to_string(),
        Action::By(side, action) => {
            write(action).replacen('{', &format!(r#"{{"by":{},"#, json!(side)), 1)
        }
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
    let Line { call, mut args, wait: until, state, finish, say, aside, by } =
        serde_json::from_str(line)?;
    let call = call.map(|tool| {
        let args = args.take().unwrap_or_else(|| Json::from_text("{}"));
        anyhow::Ok(match too_deep(args.text()) {
            Some(_) => Action::Call { tool, args },
            // Written anew, since the log must not depend on a door's spacing.
            None => Action::call(tool, &serde_json::from_str::<Object>(args.text())?),
        })
    });
    let actions = [
        call.transpose()?,
        say.map(Action::Say),
        aside.map(Action::Aside),
        until.as_ref().map(wait).transpose()?,
        state.map(Action::Inspect),
        finish.filter(|finish| *finish).map(|_| Action::Finish),
    ];
    let mut actions = actions.into_iter().flatten();
    let (Some(action), None, None, None | Some(true)) =
        (actions.next(), actions.next(), args, finish)
    else {
        bail!("a line does one thing")
    };
    let Some(side) = by else { return Ok(action) };
    ensure!(
        matches!(action, Action::Call { .. } | Action::Say(_)),
        "`by` goes with `call` or `say`"
    );
    Ok(Action::By(
        if matches!(side, Side::User) { Caller::User } else { Caller::Agent },
        action.into(),
    ))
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
