//! A model that can be asked.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use serde_json::json;
use soundstage_api::model::{Conversation, Reply};

use crate::error::{Error, ErrorKind};
use crate::http::{Response, Transport};
use crate::limiter::Limiter;
use crate::retry::{Advice, Retries};
use crate::spec::ModelSpec;
use crate::target::Target;
use crate::{dotenv, status};

/// Any number of threads may call at once. Clones share their connections, their limit on requests in
/// flight and a fatal error.
#[derive(Clone)]
pub struct Client {
    target: Arc<Target>,
    transport: Arc<Transport>,
    limiter: Arc<Limiter>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub reply: Reply,
    /// How long the successful attempt took, without failed ones, waits and queueing.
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
        let transport = Arc::new(Transport::to(&target.endpoint, headers));
        Ok(Client { target: Arc::new(target), transport, limiter: Arc::default() })
    }

    /// The name that the server is sent.
    pub fn model(&self) -> &str {
        &self.target.spec.model
    }

    /// The model's next message. Blocks through the queue and any retries.
    ///
    /// After a [fatal](Error::is_fatal) error, every call returns that error and sends nothing.
    pub fn complete(&self, conversation: &Conversation) -> Result<Completion, Error> {
        let request = self.target.request(conversation)?;
        let mut retries = Retries::default();
        loop {
            let permit = self.limiter.admit()?;
            let (error, advice) = match self.attempt(&request, conversation) {
                Ok(completion) => {
                    permit.grow_limit();
                    return Ok(completion);
                }
                Err(failure) => failure,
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
        conversation: &Conversation,
    ) -> Result<Completion, (Error, Advice)> {
        let start = Instant::now();
        let response = self.transport.post(request).map_err(|error| (error, Advice::default()))?;
        let seconds = start.elapsed().as_secs_f64();
        match self.read(&response, conversation) {
            Ok(reply) => Ok(Completion { reply, seconds }),
            Err(error) => Err((error, Advice::of(&response.headers))),
        }
    }

    fn read(&self, response: &Response, conversation: &Conversation) -> Result<Reply, Error> {
        let body = status::check(response.status, &response.body)?;
        let reply = self.target.endpoint.format.reply(&body, conversation)?;
        reply.calls.iter().try_for_each(|call| status::check_count(&call.arguments))?;
        // A reply is never rewritten, and this one must reach no trace.
        if self.target.key.as_ref().is_some_and(|key| key.is_exposed_by(&json!(reply).to_string()))
        {
            return Err(Error::new(ErrorKind::Malformed, "the reply repeats the API key"));
        }
        Ok(reply)
    }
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
