//! The client's place in the episode. All of this blocks.

use anyhow::Result;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use soundstage_api::time;
use soundstage_api::wire::{Notification, NotificationKind, Object, Verdict};
use soundstage_worker::{Act, Held, Played};

// An app's tools all have `__` in their names, so none can be one of these.
pub const GET_TASK: &str = "get_task";
pub const WAIT: &str = "wait";
pub const FINISH: &str = "finish";

/// Saves the episode. It is called once, before the client learns that the episode is over.
pub type OnVerdict = Box<dyn FnOnce(&Played) -> Result<()> + Send>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wait {
    #[serde(default, deserialize_with = "maybe_quoted")]
    seconds: Option<f64>,
}

fn maybe_quoted<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<f64>, D::Error> {
    let value = Value::deserialize(reader)?;
    let quoted = value.as_str().and_then(|text| text.trim().parse().ok()).map(Value::Number);
    Option::deserialize(quoted.unwrap_or(value)).map_err(serde::de::Error::custom)
}

pub struct Seat {
    held: Held,
    /// All that the user has said.
    requests: Vec<String>,
    unheard: Vec<Notification>,
    has_begun: bool,
    on_verdict: Option<OnVerdict>,
    saved: Result<()>,
}

impl Seat {
    pub fn new(held: Held, on_verdict: OnVerdict) -> Self {
        let mut seat = Self {
            held,
            requests: Vec::new(),
            unheard: Vec::new(),
            has_begun: false,
            on_verdict: Some(on_verdict),
            saved: Ok(()),
        };
        seat.take_news();
        seat
    }

    /// What the client is told. Clients need not show MCP's own notifications to their model, so all
    /// news rides on these.
    pub fn call(&mut self, tool: &str, args: Object) -> Value {
        self.has_begun = true;
        let mut told = self.answer(tool, args).unwrap_or_else(|error| json!({ "error": error }));
        let now = self.held.scene().time;
        told["time"] = now.into();
        told["datetime"] = time::format(now).into();
        told["notifications"] = json!(std::mem::take(&mut self.unheard));
        told["done"] = self.held.played().is_some().into();
        if let Some(Played { outcome, .. }) = self.held.played() {
            told["verdict"] = json!(outcome.verdict);
            // Any other reasons would show the oracle to a model that may play this again.
            if outcome.verdict == Verdict::Error {
                told["error"] = outcome.reasons.join("\n").into();
            }
        }
        told
    }

    /// Judges an episode that the client has left. `None` if it never called a tool, as a client that
    /// only looks at its servers does not.
    pub fn leave(&mut self) -> Result<Option<Verdict>> {
        if self.has_begun {
            self.act(Act::Finish);
        }
        std::mem::replace(&mut self.saved, Ok(()))?;
        Ok(self.held.played().map(|played| played.outcome.verdict))
    }

    fn answer(&mut self, tool: &str, args: Object) -> Result<Value, String> {
        let act = match tool {
            GET_TASK => return Ok(json!({ "task": self.requests.join("\n\n") })),
            FINISH => Ok(Act::Finish),
            _ if self.held.played().is_some() => return Err("the episode is over".into()),
            WAIT => Wait::deserialize(Value::from(args))
                .map_err(Into::into)
                .and_then(|wait| Act::wait(wait.seconds)),
            _ => Act::call(tool.into(), args),
        };
        let is_call = matches!(act, Ok(Act::Call { .. }));
        self.act(act.map_err(|error| error.to_string())?);
        match self.held.scene().answer.as_ref().filter(|_| is_call) {
            Some(Ok(json)) => {
                Ok(json!({ "result": serde_json::from_str::<Value>(json).unwrap_or_default() }))
            }
            Some(Err(refusal)) => Err(refusal.message.clone()),
            None => Ok(json!({})),
        }
    }

    fn act(&mut self, act: Act) {
        if self.held.played().is_none() {
            self.held.act(act);
            self.take_news();
        }
    }

    fn take_news(&mut self) {
        let news = &self.held.scene().notifications;
        let users = news.iter().filter(|news| news.kind == NotificationKind::User);
        self.requests.extend(users.map(|news| news.text.clone()));
        self.unheard.extend_from_slice(news);
        if let Some(played) = self.held.played()
            && let Some(save) = self.on_verdict.take()
        {
            self.saved = save(played);
        }
    }
}
