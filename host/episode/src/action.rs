//! What an agent does, and what it sees.

use serde::{Deserialize, Deserializer, Serialize};
use soundstage_api::wire::{Caller, Object};
use soundstage_engine::{Json, Notification};

/// Arguments are stored a few levels down in a trace, which must stay within what JSON readers take.
pub const MAX_DEPTH: usize = 64;

/// One move. Every door translates its own form into this.
#[derive(Clone, Debug)]
pub enum Action {
    /// A tool by the name under which it is offered, with a JSON object.
    Call {
        tool: String,
        args: Json,
    },
    /// Words for the user.
    Say(String),
    /// What a model wrote beside its calls. A conversation notes it, and it takes no time.
    Aside(String),
    /// A call or words of one side, which only a debugged episode takes from the user.
    By(Caller, Box<Action>),
    /// Exactly this many seconds.
    Wait(f64),
    /// Until the next notification. If none can come, the episode ends.
    Idle,
    /// Shows an app's state, if the episode is being debugged.
    Inspect(String),
    Finish,
    /// What could not be read as any move, and why. It takes no time.
    Unreadable(String),
    /// A call whose arguments could not be read, and why. It takes a call's time.
    UnreadableCall(String),
}

impl Action {
    pub fn call(tool: String, args: &Object) -> Self {
        Self::Call { tool, args: Json::of(args) }
    }
}

/// A call's result, or why a move came to nothing. A wait has neither.
pub type Answer = Option<Result<Json, Refusal>>;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub fault: Fault,
    pub message: String,
}

/// What is to blame for a refusal. All but `Declined` count as malformed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    NoSuchTool,
    /// Or the form of the move itself.
    Arguments,
    /// The move was well formed, and the world said no.
    Declined,
}

impl Fault {
    pub(crate) fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { fault: self, message: message.into() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Observation {
    #[serde(default, deserialize_with = "even_null", skip_serializing_if = "Option::is_none")]
    pub result: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    /// Unix seconds in the world.
    pub time: f64,
    pub notifications: Vec<Notification>,
    pub done: bool,
}

impl Observation {
    /// What any move gets once the episode is over.
    pub const OVER: &str = "the episode is over";
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Json>, D::Error> {
    Json::deserialize(deserializer).map(Some)
}

/// Why these arguments, which are JSON, are refused for their nesting.
pub fn too_deep(args: &str) -> Option<String> {
    let (mut depth, mut is_quoted, mut bytes) = (0, false, args.bytes());
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_DEPTH) {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => is_quoted = !is_quoted,
            b'[' | b'{' if !is_quoted => depth += 1,
            b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (depth > MAX_DEPTH)
        .then(|| format!("the arguments are nested deeper than the limit of {MAX_DEPTH}"))
}
