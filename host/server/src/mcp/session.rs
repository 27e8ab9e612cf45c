//! The client's place in the episode. All of this blocks.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_api::time;
use soundstage_api::wire::{Notification, NotificationKind, Object, Verdict};
use soundstage_episode::{Action, Observation, lines};
use soundstage_worker::{Played, RemoteEpisode};

pub const GET_TASK: &str = "get_task";
pub const WAIT: &str = "wait";
pub const FINISH: &str = "finish";

/// The name under which a scenario's tool is offered. A bare one may be one of ours, and gives way.
pub fn offered_name(tool: String) -> String {
    if [GET_TASK, WAIT, FINISH].contains(&&*tool) { format!("app__{tool}") } else { tool }
}

/// Saves the episode. It is called once, before the client learns that the episode is over.
pub type OnVerdict = Box<dyn FnOnce(&Played) -> Result<()> + Send>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wait {
    #[serde(default)]
    seconds: Value,
}

pub struct Session {
    remote: RemoteEpisode,
    /// All that the user has said.
    requests: Vec<String>,
    unheard: Vec<Notification>,
    has_begun: bool,
    on_verdict: Option<OnVerdict>,
    saved: Result<()>,
}

impl Session {
    pub fn new(remote: RemoteEpisode, on_verdict: OnVerdict) -> Self {
        let mut session = Self {
            remote,
            requests: Vec::new(),
            unheard: Vec::new(),
            has_begun: false,
            on_verdict: Some(on_verdict),
            saved: Ok(()),
        };
        session.take_news();
        session
    }

    /// What the client is told. Clients need not show MCP's own notifications to their model, so all
    /// news rides on these.
    pub fn call(&mut self, tool: &str, args: Object) -> Value {
        self.has_begun = true;
        let mut told = self.answer(tool, args).unwrap_or_else(|error| json!({ "error": error }));
        let now = self.remote.observation().time;
        told["time"] = now.into();
        told["datetime"] = time::format(now).into();
        told["notifications"] = json!(std::mem::take(&mut self.unheard));
        told["done"] = self.remote.played().is_some().into();
        if let Some(Played { outcome, .. }) = self.remote.played() {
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
            self.act(&Action::Finish);
        }
        std::mem::replace(&mut self.saved, Ok(()))?;
        Ok(self.remote.played().map(|played| played.outcome.verdict))
    }

    fn answer(&mut self, tool: &str, args: Object) -> Result<Value, String> {
        let action = match tool {
            GET_TASK => {
                let mut told = json!({ "task": self.requests.join("\n\n") });
                let instructions = self.remote.offer().and_then(|offer| offer.instructions);
                instructions.into_iter().for_each(|text| told["instructions"] = text.into());
                return Ok(told);
            }
            FINISH => Action::Finish,
            _ if self.remote.played().is_some() => return Err(Observation::OVER.into()),
            WAIT => wait(args).map_err(|error| error.to_string())?,
            _ => {
                let own =
                    tool.strip_prefix("app__").filter(|it| offered_name((*it).into()) == tool);
                Action::call(own.unwrap_or(tool).into(), &args)
            }
        };
        self.act(&action);
        match self.remote.observation() {
            _ if !matches!(action, Action::Call { .. }) => Ok(json!({})),
            Observation { result: Some(json), .. } => Ok(json!({ "result": json.value() })),
            Observation { error, .. } => error.clone().map_or(Ok(json!({})), Err),
        }
    }

    fn act(&mut self, action: &Action) {
        if self.remote.played().is_none() {
            self.remote.act(action);
            self.take_news();
        }
    }

    fn take_news(&mut self) {
        let news = &self.remote.observation().notifications;
        let users = news.iter().filter(|news| news.kind == NotificationKind::User);
        self.requests.extend(users.map(|news| news.text.clone()));
        self.unheard.extend_from_slice(news);
        if let Some(played) = self.remote.played()
            && let Some(save) = self.on_verdict.take()
        {
            self.saved = save(played);
        }
    }
}

fn wait(args: Object) -> Result<Action> {
    match lines::wait(&Wait::deserialize(Value::from(args))?.seconds)? {
        Action::Wait(seconds) => crate::wait(Some(seconds)),
        idle => Ok(idle),
    }
}
