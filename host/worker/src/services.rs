//! The models and the budget of a run.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use soundstage_api::experiment::Prompt;
use soundstage_api::model::{Conversation, Reply, Usage};
use soundstage_episode::{Interrupt, Timed};
use soundstage_models::judge::{CachedJudge, Fallback};
use soundstage_models::{
    Budget, CacheRates, Charge, Client, Completion, Error, ErrorKind, ModelSpec, Payer, Prices,
    Stop,
};

use crate::ProgramFiles;

type Thought = Result<Timed<Reply>, Interrupt>;

/// The models of an episode.
#[derive(Default)]
pub struct Models {
    pub agent: Option<ModelSpec>,
    /// Whether the name of that may be empty, for a procedure to give.
    pub is_model_open: bool,
    pub expert: Option<ModelSpec>,
    pub user: Option<ModelSpec>,
    pub judge: Option<ModelSpec>,
    pub judge_votes: u32,
    pub soft: Fallback,
}

/// What all episodes of a run share.
#[derive(Clone)]
pub struct Services {
    /// It is asked only if its spec has a name.
    model: Option<Client>,
    expert_model: Option<Client>,
    user_model: Option<Client>,
    judge_model: Option<Client>,
    /// What a procedure's [`Prompt`] starts from.
    spec: ModelSpec,
    pub judge: Arc<CachedJudge>,
    pub budget: Arc<Budget>,
    pub program_files: Option<Arc<ProgramFiles>>,
    /// A batch stops at a failure that would repeat, and can be resumed. Elsewhere each episode tries anew.
    pub is_batch: bool,
    clients: Arc<Mutex<Vec<(ModelSpec, Client)>>>,
}

impl Services {
    /// With no model yet.
    pub fn new(prices: Prices) -> Self {
        Self {
            model: None,
            expert_model: None,
            user_model: None,
            judge_model: None,
            spec: ModelSpec::default(),
            judge: CachedJudge::new(None, 1, Fallback::default()).into(),
            budget: Budget::new(prices).into(),
            program_files: None,
            is_batch: false,
            clients: Arc::default(),
        }
    }

    /// These models under the same budget. A wrong provider or a missing key is found here.
    pub fn with_models(&self, models: Models) -> Result<Self> {
        let client = |spec: Option<ModelSpec>, payer, whose: &'static str| {
            spec.map(|spec| self.client(&spec, payer).context(whose)).transpose()
        };
        let spec = models.agent.clone().unwrap_or_default();
        let is_unnamed = models.is_model_open && models.agent.is_some() && spec.model.is_empty();
        let named = match is_unnamed {
            true => Some(ModelSpec { model: "unnamed".into(), ..spec.clone() }),
            false => models.agent,
        };
        let judge_model = client(models.judge, Payer::Judge, "the judge model")?;
        Ok(Self {
            model: client(named, Payer::Agent, "the agent's model")?,
            expert_model: client(models.expert, Payer::Agent, "the model of --a2a-model")?,
            user_model: client(models.user, Payer::User, "the user's model")?,
            judge: CachedJudge::new(judge_model.clone(), models.judge_votes, models.soft).into(),
            judge_model,
            spec,
            budget: self.budget.clone(),
            program_files: None,
            is_batch: self.is_batch,
            clients: self.clients.clone(),
        })
    }

    /// Equal specs share a client, and so its limit on requests in flight.
    fn client(&self, spec: &ModelSpec, payer: Payer) -> Result<Client> {
        let mut clients = self.clients.lock();
        let client = match clients.iter().find(|(its, _)| its == spec) {
            Some((_, client)) => client.clone(),
            None => {
                let client = Client::new(spec)?;
                clients.push((spec.clone(), client.clone()));
                client
            }
        };
        Ok(client.charging(&self.budget, payer))
    }

    /// One for each key that is kept from an endpoint.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings =
            Vec::from_iter(self.clients.lock().iter().filter_map(|(_, it)| it.withheld_key()));
        warnings.sort();
        warnings.dedup();
        warnings
    }

    pub fn agent_model(&self) -> Option<&Client> {
        self.model.as_ref()
    }

    pub fn has_model(&self) -> bool {
        self.model.is_some() || self.expert_model.is_some() || self.user_model.is_some()
    }

    /// Whether the agent thinks on a server of the user's own, whose queue would count as thinking time.
    pub fn thinks_locally(&self) -> bool {
        self.model.iter().chain(&self.expert_model).any(Client::is_local)
    }

    /// What an episode's tokens are charged as.
    pub fn charges(
        &self,
        agent: Option<Usage>,
        judge: Option<Usage>,
    ) -> impl Iterator<Item = Charge> {
        let charges = [
            charge(&self.model, Payer::Agent, agent),
            charge(&self.judge_model, Payer::Judge, judge),
        ];
        charges.into_iter().flatten()
    }

    /// Of the tokens that have a price.
    pub fn cost(&self, agent: Option<Usage>, judge: Option<Usage>) -> Option<f64> {
        let costs = self.charges(agent, judge).filter_map(|charge| self.budget.prices.cost(charge));
        costs.reduce(|a, b| a + b)
    }

    /// It is no part of [`Self::cost`].
    pub fn user_cost(&self, tokens: Option<Usage>) -> Option<f64> {
        self.budget.prices.cost(charge(&self.user_model, Payer::User, tokens)?)
    }

    pub(crate) fn think_as_user(&self, conversation: &Conversation) -> Thought {
        let missing =
            "it needs a model; give --user-model, with --user-provider or --user-endpoint";
        let model = self.user_model.as_ref().ok_or_else(|| self.failure(missing.into(), true))?;
        self.thought(model.complete_step(conversation))
    }

    pub(crate) fn think(&self, is_expert: bool, conversation: &Conversation) -> Thought {
        let own = self.model.as_ref().filter(|_| !self.spec.model.is_empty());
        let model = self.expert_model.as_ref().filter(|_| is_expert).or(own);
        let missing = "the agent needs a model; give --model, with --provider or --endpoint";
        self.thought(
            model.ok_or_else(|| self.failure(missing.into(), true))?.complete_step(conversation),
        )
    }

    pub(crate) fn prompt(&self, prompt: Prompt) -> Thought {
        let is_set = self.spec.temperature.is_some() || self.spec.extra.contains_key("temperature");
        let spec = ModelSpec {
            model: prompt.model.unwrap_or_else(|| self.spec.model.clone()),
            temperature: if is_set { self.spec.temperature } else { prompt.temperature },
            ..self.spec.clone()
        };
        if spec.model.is_empty() {
            let missing = "it asks a model, and none is named; give --model";
            return Err(self.failure(missing.into(), false));
        }
        let model = self.client(&spec, Payer::Agent);
        let model = model.map_err(|error| self.failure(format!("{error:#}"), false))?;
        self.thought(model.complete(&prompt.conversation))
    }

    fn thought(&self, completion: Result<Completion, Error>) -> Thought {
        let Completion { reply, seconds } = completion.map_err(|error| {
            let message = format!("the model failed: {error}");
            match error.kind {
                ErrorKind::ContextOverflow => Interrupt::ContextFull(message),
                _ => self.failure(message, error.is_fatal()),
            }
        })?;
        Ok(Timed { value: reply, seconds })
    }

    pub(crate) fn failure(&self, message: String, is_fatal: bool) -> Interrupt {
        if is_fatal && self.is_batch {
            self.budget.stop(Stop::Failure(message.clone()));
        }
        Interrupt::Failed(message)
    }
}

fn charge(client: &Option<Client>, payer: Payer, usage: Option<Usage>) -> Option<Charge> {
    let plain = |usage| Charge { payer, usage, cache_rates: CacheRates::default() };
    usage.map(|usage| client.as_ref().map_or(plain(usage), |it| it.charge_for(usage)))
}
