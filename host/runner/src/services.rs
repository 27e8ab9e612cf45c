//! The models and the budget of a run.

use std::sync::{Arc, OnceLock};

use anyhow::Result;
use parking_lot::Mutex;
use soundstage_api::experiment::Prompt;
use soundstage_api::model::{Conversation, Reply, Usage};
use soundstage_driver::{Interrupt, Timed};
use soundstage_models::{Client, ModelSpec};
use soundstage_text_judge::Referee;

use crate::{Prices, Stop};

type Thought = Result<Timed<Reply>, Interrupt>;

/// What all episodes of a run share.
pub struct Services {
    model: Option<Client>,
    expert_model: Option<Client>,
    /// What a procedure's [`Prompt`] starts from.
    spec: ModelSpec,
    pub(crate) referee: Referee,
    pub(crate) prices: Prices,
    shared: Arc<Shared>,
}

/// The same for all of a run, whichever models its parts have.
#[derive(Default)]
struct Shared {
    total: Mutex<(u64, f64)>,
    stop: OnceLock<Stop>,
    clients: Mutex<Vec<(ModelSpec, Client)>>,
}

impl Services {
    pub fn new(
        model: Option<Client>,
        expert_model: Option<Client>,
        referee: Referee,
        prices: Prices,
    ) -> Self {
        Self {
            model,
            expert_model,
            referee,
            prices,
            spec: ModelSpec::default(),
            shared: Arc::default(),
        }
    }

    /// Other models under the same budget. The model's name may be empty, for a procedure to give.
    pub fn with_models(&self, spec: ModelSpec, referee: Referee) -> Result<Self> {
        let model = (!spec.model.is_empty()).then(|| self.client(&spec)).transpose()?;
        if model.is_none() && (spec.provider.is_some() || spec.endpoint.is_some()) {
            // A wrong provider or a missing key should not wait for the first question.
            Client::new(&ModelSpec { model: "unnamed".into(), ..spec.clone() })?;
        }
        let (prices, shared) = (self.prices, self.shared.clone());
        Ok(Self { model, expert_model: None, spec, referee, prices, shared })
    }

    /// Equal specs share a client, and so its limit on requests in flight.
    pub fn client(&self, spec: &ModelSpec) -> Result<Client> {
        let mut clients = self.shared.clients.lock();
        if let Some((_, client)) = clients.iter().find(|(its, _)| its == spec) {
            return Ok(client.clone());
        }
        let client = Client::new(spec)?;
        clients.push((spec.clone(), client.clone()));
        Ok(client)
    }

    /// Why no model may be asked any more.
    pub fn stopped(&self) -> Option<&Stop> {
        self.shared.stop.get()
    }

    pub(crate) fn stop(&self, why: Stop) {
        self.shared.stop.get_or_init(|| why);
    }

    /// The tokens of the whole run so far.
    pub fn tokens(&self) -> u64 {
        self.shared.total.lock().0
    }

    pub(crate) fn count(&self, agent: Option<Usage>, judge: Option<Usage>) {
        let (tokens, cost) = &mut *self.shared.total.lock();
        *tokens = agent
            .iter()
            .chain(&judge)
            .fold(*tokens, |sum, usage| sum.saturating_add(usage.total()));
        *cost += self.prices.cost(agent, judge).unwrap_or(0.0);
        if let Some(why) = self.prices.exceeded_by(*tokens, *cost) {
            self.stop(why);
        }
    }

    pub(crate) fn think(&self, is_expert: bool, conversation: &Conversation) -> Thought {
        let model = self.expert_model.as_ref().filter(|_| is_expert).or(self.model.as_ref());
        let missing = "the agent needs a model; give --model, with --provider or --endpoint";
        self.complete(model.ok_or_else(|| self.failure(missing.into(), true))?, conversation)
    }

    pub(crate) fn prompt(&self, prompt: Prompt) -> Thought {
        let spec = ModelSpec {
            model: prompt.model.unwrap_or_else(|| self.spec.model.clone()),
            temperature: prompt.temperature.or(self.spec.temperature),
            ..self.spec.clone()
        };
        if spec.model.is_empty() {
            let missing = "it asks a model, and none is named; give --model";
            return Err(self.failure(missing.into(), false));
        }
        let model =
            self.client(&spec).map_err(|error| self.failure(format!("{error:#}"), false))?;
        self.complete(&model, &prompt.conversation)
    }

    fn complete(&self, model: &Client, conversation: &Conversation) -> Thought {
        let completion = (model.complete(conversation)).map_err(|error| {
            self.failure(format!("the model failed: {error}"), error.is_fatal())
        })?;
        Ok(Timed { value: completion.reply, seconds: completion.seconds })
    }

    pub(crate) fn failure(&self, message: String, is_fatal: bool) -> Interrupt {
        if is_fatal {
            self.stop(Stop::Provider(message.clone()));
        }
        Interrupt::Failed(message)
    }
}
