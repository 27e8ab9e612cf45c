//! A model that can be asked.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;

use anyhow::Result;
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message, Reply, Usage};

use crate::budget::{Budget, Charge, Payer};
use crate::error::{Error, ErrorKind};
use crate::http::{Response, Transport};
use crate::limiter::Limiter;
use crate::retry::{Advice, Retries};
use crate::spec::ModelSpec;
use crate::target::Target;
use crate::truncation::{Sign, SuspectedCut};
use crate::wire::stream;
use crate::{dotenv, status, truncation};

/// Any number of threads may call at once. Clones share their connections, their limit on requests in
/// flight and a fatal error.
#[derive(Clone)]
pub struct Client {
    target: Arc<Target>,
    transport: Arc<Transport>,
    limiter: Arc<Limiter>,
    learnt: Arc<ServerTraits>,
    budget: Arc<Budget>,
    payer: Payer,
}

/// What the server's answers have shown of it.
#[derive(Default)]
struct ServerTraits {
    has_answered: AtomicBool,
    /// It is known to read prompts of so many tokens whole.
    whole_tokens: AtomicU64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub reply: Reply,
    /// How long the successful attempt took, without failed ones and the waits between them.
    pub seconds: f64,
}

impl Client {
    /// Takes the key from the environment or `./.env`. Nothing is sent yet.
    pub fn new(spec: &ModelSpec) -> Result<Client> {
        Client::with_variables(spec, dotenv::variable)
    }

    /// Like [`Client::new`], but asks `variable` for the likes of `OPENAI_API_KEY`.
    pub fn with_variables(
        spec: &ModelSpec,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Client> {
        let target = Target::of(spec, &variable)?;
        let headers = target.endpoint.format.headers(target.key.as_ref(), variable)?;
        let transport = Arc::new(Transport::to(&target, headers));
        let (limiter, learnt, budget) = Default::default();
        Ok(Client {
            target: target.into(),
            transport,
            limiter,
            learnt,
            budget,
            payer: Payer::Agent,
        })
    }

    /// Every reply from now on is charged to this budget, whatever becomes of it.
    pub fn charging(self, budget: &Arc<Budget>, payer: Payer) -> Client {
        Client { budget: budget.clone(), payer, ..self }
    }

    pub fn budget(&self) -> &Arc<Budget> {
        &self.budget
    }

    /// What these tokens of its model are charged as.
    pub fn charge_for(&self, usage: Usage) -> Charge {
        Charge { payer: self.payer, usage, cache_rates: self.target.cache_rates() }
    }

    /// The name that the server is sent.
    pub fn model(&self) -> &str {
        &self.target.spec.model
    }

    /// That name, with the user's settings if there are any.
    pub fn label(&self) -> String {
        match self.target.spec.settings() {
            none if none.is_empty() => self.model().into(),
            settings => format!("{} {}", self.model(), Value::from(settings)),
        }
    }

    /// Whether the server is the user's own. Such a one often answers one request at a time.
    pub fn is_local(&self) -> bool {
        self.target.provider.is_self_hosted() || self.target.endpoint.is_private()
    }

    /// What to tell the user if their key is kept from this server.
    pub fn withheld_key(&self) -> Option<String> {
        let (variable, endpoint) = (self.target.withheld?, &self.target.endpoint);
        Some(format!(
            "only a file names the endpoint {endpoint}, so {variable} is not sent there; \
             to send it, name the endpoint on the command line"
        ))
    }

    /// The model's next message. Blocks through the queue and any retries.
    ///
    /// After a [fatal](Error::is_fatal) error, every call returns that error and sends nothing.
    pub fn complete(&self, conversation: &Conversation) -> Result<Completion, Error> {
        self.ask(conversation, !conversation.tools.is_empty() || has_reply(conversation))
    }

    /// [`Self::complete`], for a conversation that is sure to go on and so is worth caching.
    pub fn complete_step(&self, conversation: &Conversation) -> Result<Completion, Error> {
        self.ask(conversation, true)
    }

    fn ask(&self, conversation: &Conversation, goes_on: bool) -> Result<Completion, Error> {
        let completion = self.send(&self.target.request(conversation, goes_on)?, conversation)?;
        let counted = completion.reply.usage.map(|usage| usage.input_tokens);
        let Some(counted) = counted.filter(|counted| self.was_cut(conversation, *counted)) else {
            return Ok(completion);
        };
        let cause = format!(
            "the server read only {counted} tokens of the prompt, and dropped the rest without a word"
        );
        let explained = |kind| self.target.explain(Error::new(kind, cause), 0);
        Err(match counted >= truncation::AMPLE_CONTEXT && has_reply(conversation) {
            true => explained(ErrorKind::ContextOverflow),
            false => self.limiter.stop(explained(ErrorKind::PromptCut)),
        })
    }

    fn was_cut(&self, conversation: &Conversation, counted: u64) -> bool {
        let (whole, known_to_cut) =
            (&self.learnt.whole_tokens, self.target.provider.name == "ollama");
        let suspect = || truncation::suspect(conversation, counted, known_to_cut);
        let suspicion = (!self.target.is_hosted()).then(suspect).flatten();
        let Some(SuspectedCut { seeming, sign }) =
            suspicion.filter(|it| it.seeming > whole.load(Relaxed))
        else {
            return false;
        };
        if sign == Sign::RoundSize
            && !self.count(&truncation::tiny()).is_ok_and(truncation::is_tiny)
        {
            whole.store(u64::MAX, Relaxed);
            return false;
        }
        let (is_cut, known_whole) = match self.count(&truncation::padded(conversation)) {
            Ok(recounted) => (truncation::is_cut(counted, recounted), recounted.max(seeming)),
            // It refuses what is too long.
            Err(ErrorKind::ContextOverflow) => (false, u64::MAX),
            Err(_) => (sign != Sign::Low && counted < seeming / 2, seeming),
        };
        if !is_cut {
            whole.fetch_max(known_whole, Relaxed);
        }
        is_cut
    }

    /// The server's count of a prompt's tokens.
    fn count(&self, conversation: &Conversation) -> Result<u64, ErrorKind> {
        let mut request = self.target.request(conversation, false).map_err(|error| error.kind)?;
        self.target.endpoint.format.ask_for_little(&mut request);
        let completion = self.send(&request, conversation).map_err(|error| error.kind)?;
        Ok(completion.reply.usage.ok_or(ErrorKind::Malformed)?.input_tokens)
    }

    fn send(&self, request: &Value, conversation: &Conversation) -> Result<Completion, Error> {
        let (is_stream, request) = (request["stream"] == true, request.to_string());
        let mut retries = Retries::default();
        loop {
            let permit = self.limiter.admit()?;
            let (mut error, advice) = match self.attempt(&request, is_stream, conversation) {
                Ok(completion) => {
                    self.learnt.has_answered.store(true, Relaxed);
                    permit.grow_limit();
                    return Ok(completion);
                }
                Err(failure) => failure,
            };
            // Once the model has answered, its name and its address are known to be right.
            let is_known = self.learnt.has_answered.load(Relaxed) || has_reply(conversation);
            error.kind = match error.kind {
                ErrorKind::NotFound if is_known => ErrorKind::BadRequest,
                ErrorKind::NoReply if is_known => ErrorKind::Unavailable,
                kind => kind,
            };
            if error.is_fatal() {
                return Err(self.limiter.stop(self.target.explain(error, retries.tries())));
            }
            if error.kind == ErrorKind::Overloaded {
                permit.halve_limit();
            }
            if let Some(wait) = advice.wait() {
                self.limiter.hold_back_all(wait);
            }
            drop(permit);
            match retries.next_wait(error.kind, advice) {
                Some(wait) => self.limiter.pause(wait),
                None => return Err(self.target.explain(error, retries.tries())),
            }
        }
    }

    fn attempt(
        &self,
        request: &str,
        is_stream: bool,
        conversation: &Conversation,
    ) -> Result<Completion, (Error, Advice)> {
        let start = Instant::now();
        let response =
            self.transport.post(request, is_stream).map_err(|error| (error, Advice::default()))?;
        let seconds = start.elapsed().as_secs_f64();
        match self.read(&response, conversation) {
            Ok(reply) => Ok(Completion { reply, seconds }),
            Err(Error { kind: ErrorKind::UnparsedCall, cause }) => {
                let mut reply = Reply::default();
                reply.unparsed_call = Some(self.target.quote(cause));
                Ok(Completion { reply, seconds })
            }
            Err(error) => Err((error, Advice::of(&response.headers))),
        }
    }

    fn read(&self, response: &Response, conversation: &Conversation) -> Result<Reply, Error> {
        let joined =
            stream::is_events(&response.body).then(|| stream::join(&response.body)).transpose()?;
        let body = status::check(response.status, joined.as_deref().unwrap_or(&response.body))?;
        let format = self.target.endpoint.format;
        let (reply, usage) = (format.reply(&body, conversation), format.usage(&body));
        if reply.is_ok() || usage.is_some() {
            self.budget.charge(usage.map(|usage| self.charge_for(usage)));
        }
        let reply = reply?;
        reply.calls.iter().try_for_each(|call| status::check_count(&call.arguments))?;
        // A reply is never rewritten, and this one must reach no trace.
        if self.target.keys().any(|key| key.is_exposed_by(&json!(reply).to_string())) {
            return Err(Error::new(ErrorKind::Malformed, "the reply repeats the API key"));
        }
        Ok(reply)
    }
}

fn has_reply(conversation: &Conversation) -> bool {
    conversation.messages.iter().any(|message| matches!(message, Message::Assistant(_)))
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client")
            .field("model", &self.model())
            .field("endpoint", &self.target.endpoint)
            .field("key", &self.target.key)
            .finish_non_exhaustive()
    }
}
