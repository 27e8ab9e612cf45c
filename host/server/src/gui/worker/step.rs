//! One row of an episode's timeline, as the page gets it.

use serde::Serialize;
use serde_json::Value;
use soundstage_api::model::Usage;
use soundstage_api::wire::{Caller, Notification, Object, Role};
use soundstage_engine::{AppIx, Entry, World};
use soundstage_episode::{Thinker, Thought};
use soundstage_formats::text::shortened;

/// Longer strings and results are cut. The page asks for the whole when a row is opened.
const LONGEST_ARGUMENT: usize = 2000;
const LONGEST_RESULT: usize = 160;

#[derive(Serialize)]
pub struct Step {
    pub time: f64,
    #[serde(flatten)]
    pub what: What,
    /// The apps that may have changed.
    pub changed: Vec<AppIx>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum What {
    Start,
    Call {
        who: &'static str,
        app: String,
        tool: String,
        args: Object,
        /// The beginning of its JSON.
        result: Option<String>,
        error: Option<String>,
        write: bool,
        role: Option<Role>,
        /// The id of the planned event that made it.
        event: Option<String>,
        /// What the agent was told of it.
        told: Vec<String>,
        /// The step of the thought that made it.
        cause: Option<usize>,
    },
    Thought {
        by: Thinker,
        text: String,
        reasoning: String,
        tokens: Option<Usage>,
        seconds: Option<f64>,
    },
    /// The end of one that the person made in the agent's part.
    Wait {
        seconds: f64,
    },
    /// The episode ended before the agent had read what the person sent.
    Unread,
    Notice {
        app: String,
        text: String,
    },
    /// Of the page's own, such as who plays from here.
    Note {
        text: String,
    },
}

impl Step {
    pub fn new(time: f64, what: What) -> Self {
        Self { time, what, changed: Vec::new() }
    }

    pub fn of_thought(thought: &Thought) -> Self {
        let Thought { by, time, text, reasoning, tokens, seconds, .. } = thought.clone();
        Self::new(time, What::Thought { by, text, reasoning, tokens, seconds })
    }

    pub fn of_entry(world: &World, entry: &Entry, cause: Option<usize>) -> Self {
        let (apps, tool) = (world.apps(), world.apps().tool(entry.target));
        let who = match entry.caller {
            Caller::Agent if entry.event.is_some() => "oracle",
            caller => name_of(caller),
        };
        let result = entry.outcome.as_ref().ok().filter(|result| result.text() != "null");
        let mut args: Object = serde_json::from_str(entry.args.text()).unwrap_or_default();
        // A trace has the defaults filled in, and must not seem to have had them said.
        args.retain(|name, value| *value != tool.parameters["properties"][name]["default"]);
        let what = What::Call {
            who,
            app: apps.members[entry.target.app].name.clone(),
            tool: tool.name.clone(),
            write: tool.write && tool.writes(&tool.with_defaults(args.clone())),
            args: abridged(args),
            result: result.map(|result| shortened(result.text(), LONGEST_RESULT)),
            error: entry.outcome.clone().err(),
            role: tool.role,
            event: entry.event.map(|event| world.plan().events[event].id.clone()),
            told: Vec::new(),
            cause,
        };
        Self::new(entry.time, what)
    }

    /// A call that is in no log, since it reached no app.
    pub fn of_refused(time: f64, caller: Caller, name: &str, args: Value, error: String) -> Self {
        let args = serde_json::from_value(args).unwrap_or_default();
        let (app, tool) = name.split_once("__").unwrap_or(("", name));
        let what = What::Call {
            who: name_of(caller),
            app: app.into(),
            tool: tool.into(),
            args: abridged(args),
            result: None,
            error: Some(error),
            write: false,
            role: None,
            event: None,
            told: Vec::new(),
            cause: None,
        };
        Self::new(time, what)
    }

    /// Whether it is no move of the agent's but to wait.
    pub fn is_idle(&self) -> bool {
        match &self.what {
            What::Call { who, role, .. } => {
                *role == Some(Role::Waits) || ["world", "user"].contains(who)
            }
            what => matches!(what, What::Notice { .. }),
        }
    }

    /// Takes a notification as part of this row, if it is of this row's call.
    pub fn absorb(&mut self, news: &Notification) -> bool {
        match &mut self.what {
            What::Call { who: "world", app, told, .. }
                if *app == news.app && self.time == news.time =>
            {
                told.push(news.text.clone());
                true
            }
            _ => false,
        }
    }
}

fn name_of(caller: Caller) -> &'static str {
    match caller {
        Caller::Agent => "agent",
        Caller::User => "user",
        _ => "world",
    }
}

fn abridged(mut args: Object) -> Object {
    for value in args.values_mut() {
        match value {
            Value::String(text) => *text = shortened(text, LONGEST_ARGUMENT),
            Value::Array(_) | Value::Object(_) => {
                let text = value.to_string();
                if text.len() > LONGEST_ARGUMENT {
                    *value = shortened(&text, LONGEST_ARGUMENT).into();
                }
            }
            _ => {}
        }
    }
    args
}
