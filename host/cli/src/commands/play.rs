//! `play`: an episode over standard input and output.

use std::io::{self, BufRead, Read};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::wire::Object;
use soundstage_engine::Json;
use soundstage_episode::{Action, Episode, Settings};
use soundstage_trace::Agent;

use super::run::Take;
use crate::Exit;
use crate::args::Play;
use crate::session::Session;

const MAX_LINE_BYTES: usize = 16 << 20;
/// Arguments are stored a few levels down in a trace, which must stay within what JSON readers take.
const MAX_DEPTH: usize = 64;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    call: Option<String>,
    args: Option<Object>,
    wait: Option<f64>,
    state: Option<String>,
    finish: Option<bool>,
}

enum Request {
    Step(Action),
    State(String),
    Finish,
}

pub fn play(mut session: Session, args: &Play) -> Result<Exit> {
    session.console.json = true;
    Take::prepare(session, &args.playing, |take| {
        let settings = Settings { debug: args.debug, ..take.settings() };
        let mut episode = Episode::start(take.scenario.clone(), settings, take.referee.clone());
        let console = &mut take.session.console;
        let opening = episode.observe(None);
        console.value(&json!({"time": opening.time, "tools": episode.tools(), "notifications": opening.notifications}))?;

        let mut agent = Agent { name: "play".into(), messages: Vec::new() };
        let mut input = io::stdin().lock();
        while !console.is_closed()
            && let Some(line) = read_line(&mut input)?
        {
            let request = line.and_then(|line| {
                agent.messages.extend(args.playing.export.is_some().then(|| line.as_str().into()));
                parse(&line)
            });
            let observation = match request {
                Ok(Request::Finish) => break,
                Ok(Request::Step(action)) => episode.step(action),
                Ok(Request::State(app)) => {
                    let state = state(&episode, &app).map_err(|error| format!("{error:#}"));
                    episode.observe(Some(state))
                }
                Err(error) => episode.observe(Some(Err(format!("{error:#}")))),
            };
            console.value(&observation)?;
        }
        take.wrap_up(&mut episode, agent)
    })
}

/// The next line that is not blank. The inner error is the line's, and the episode goes on after it.
fn read_line(input: &mut impl BufRead) -> Result<Option<Result<String>>> {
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
            let error = anyhow::anyhow!(
                "the line is longer than the limit of {} MiB",
                MAX_LINE_BYTES >> 20
            );
            return if skipped < 16 * MAX_LINE_BYTES { Ok(Some(Err(error))) } else { Err(error) };
        }
        match str::from_utf8(&bytes).map(|line| line.trim_start_matches('\u{feff}').trim()) {
            Ok("") => {}
            line => return Ok(Some(line.map(String::from).context("the line is not UTF-8"))),
        }
    }
}

fn parse(line: &str) -> Result<Request> {
    const FORMS: &str =
        r#"send {"call": "App__tool", "args": {...}}, {"wait": SECONDS} or {"finish": true}"#;
    ensure!(line.starts_with('{'), "the line is not a JSON object; {FORMS}");
    let line = serde_json::from_str(line).map_err(|error| anyhow::anyhow!("{error}; {FORMS}"))?;
    Ok(match line {
        Line { call: Some(tool), args, wait: None, state: None, finish: None } => {
            let args = Value::Object(args.unwrap_or_default());
            ensure!(
                depth(&args) <= MAX_DEPTH,
                "the arguments are nested deeper than the limit of {MAX_DEPTH}"
            );
            Request::Step(Action::Call { tool, args: Json::of(&args) })
        }
        Line { wait: Some(seconds), call: None, args: None, state: None, finish: None } => {
            Request::Step(Action::Wait(seconds))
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

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn state(episode: &Episode, app: &str) -> Result<Json> {
    ensure!(episode.settings().debug, "an agent cannot see an app's state; that takes --debug");
    episode.world().saved_state(episode.world().cast().app(app)?)
}
