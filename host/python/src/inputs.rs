//! What an episode and all of its forks have taken from models. Each is asked a thing once, so a step is
//! pure, and a saved state takes the answers along.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use soundstage_api::model::Usage;
use soundstage_engine::Json;
use soundstage_episode::judge::Answer;
use soundstage_episode::{Agent, Input, Inputs, Interrupt, Request};
use soundstage_formats::digest;
use soundstage_models::judge::CachedJudge;
use soundstage_worker::{LiveInputs, Services};

/// By the digest of the request.
type Replies = BTreeMap<String, Result<Input, Interrupt>>;

pub struct SharedInputs {
    pub judge: Arc<CachedJudge>,
    /// Only where there is a model for experts or the user.
    live: Option<LiveInputs>,
    replies: Mutex<Replies>,
    /// What the judge's saved answers cost.
    earlier_tokens: Option<Usage>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SavedInputs {
    answers: Vec<Answer>,
    failures: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    replies: Replies,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    judge_tokens: Option<Usage>,
}

impl SavedInputs {
    pub fn without_failures(mut self) -> Self {
        self.failures.clear();
        self.replies.retain(|_, reply| reply.is_ok());
        self
    }
}

impl SharedInputs {
    pub fn new(
        services: &Services,
        SavedInputs { answers, failures, replies, judge_tokens }: SavedInputs,
    ) -> Arc<Self> {
        let judge = services.judge.fresh();
        judge.remember(answers);
        judge.remember_failures(failures);
        let live = services.has_model().then(|| LiveInputs::new(services, &Agent::Noop));
        Arc::new(Self {
            judge: judge.into(),
            live,
            replies: replies.into(),
            earlier_tokens: judge_tokens,
        })
    }

    pub fn save(&self) -> SavedInputs {
        let (answers, failures) = (self.judge.used(), self.judge.failures());
        SavedInputs {
            answers,
            failures,
            replies: self.replies.lock().clone(),
            judge_tokens: self.judge_tokens(),
        }
    }

    pub fn judge_tokens(&self) -> Option<Usage> {
        self.earlier_tokens.into_iter().chain(self.judge.usage()).reduce(|mut sum, more| {
            sum += more;
            sum
        })
    }

    /// Whether a step may wait for a model, or for the GIL.
    pub fn may_block(&self) -> bool {
        self.judge.has_model() || self.live.is_some() || crate::own_packs::are_in_use()
    }
}

impl Inputs for SharedInputs {
    fn ask(&self, request: Request) -> Result<Input, Interrupt> {
        let key = digest(Json::of(&request).text());
        if let Some(known) = self.replies.lock().get(&key) {
            return known.clone();
        }
        let missing = match request {
            Request::UserThink(_) => "it needs a model; give `user_model`",
            _ => "the experts need a model; give `a2a_model`",
        };
        let missing = || Interrupt::Failed(missing.into());
        let reply = self.live.as_ref().ok_or_else(missing)?.ask(request);
        self.replies.lock().entry(key).or_insert(reply).clone()
    }
}
