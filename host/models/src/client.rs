//! A model that can be asked.

use std::{fmt, thread};

use anyhow::{Context, Result, bail, ensure};
use ureq::http::HeaderMap;

use crate::conversation::{Conversation, Reply};
use crate::endpoint::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::http::{Response, Transport};
use crate::key::Key;
use crate::provider::{LOCAL, Provider};
use crate::{dotenv, retry, status};

/// A proxy may answer with a whole web page.
const LONGEST_CAUSE: usize = 300;

/// A model as a user names it. It needs a provider, an endpoint or both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelSpec {
    pub model: String,
    pub provider: Option<String>,
    pub endpoint: Option<String>,
}

/// Clones share their connections.
#[derive(Clone)]
pub struct Client {
    model: String,
    provider: &'static Provider,
    endpoint: Endpoint,
    key: Option<Key>,
    transport: Transport,
}

impl Client {
    /// Takes the key from the environment or `./.env`. Nothing is sent yet.
    pub fn new(spec: &ModelSpec) -> Result<Client> {
        Client::with_variables(spec, dotenv::variable)
    }

    /// Like [`Client::new`], but asks `variable` for the key, by a name such as `OPENAI_API_KEY`.
    pub fn with_variables(
        spec: &ModelSpec,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Client> {
        let mut model = spec.model.trim();
        let provider = match (&spec.provider, &spec.endpoint) {
            (Some(name), _) => Provider::named(name)?,
            (None, Some(_)) => Provider::named(LOCAL)?,
            (None, None) => bail!(
                "the model `{model}` needs a provider, such as `openai`, `anthropic` or `ollama`, \
                 or the endpoint of a compatible server"
            ),
        };
        // ARE's way to name a model on a local server. Elsewhere the prefix is part of the name.
        if spec.provider.is_some() && provider.name == LOCAL {
            model = model.strip_prefix("openai/").unwrap_or(model);
        }
        ensure!(!model.is_empty(), "the model's name is empty");

        let address = (spec.endpoint.as_deref().or(provider.base_url))
            .with_context(|| format!("the provider `{}` needs an endpoint", provider.name))?;
        let endpoint = Endpoint::parse(address, provider.format)?;

        let is_hosted = spec.endpoint.is_none() && !endpoint.is_loopback();
        let key = match provider.key_variable.map(|name| (name, variable(name))) {
            Some((name, Some(value))) => Some(Key::new(name, &value)?),
            Some((name, None)) if is_hosted => bail!(
                "the provider `{}` needs a key; set {name} in the environment or in `./.env`",
                provider.name
            ),
            _ => None,
        };
        let transport = Transport::to(&endpoint);
        Ok(Client { model: model.to_owned(), provider, endpoint, key, transport })
    }

    /// The name that the server is sent.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The model's next message. Blocks through any retries.
    pub fn complete(&self, conversation: &Conversation) -> Result<Reply, Error> {
        let request = self.endpoint.format.request(&self.model, conversation).to_string();
        let mut retries_made = 0;
        loop {
            let response = self.transport.post(&self.endpoint, self.key.as_ref(), &request);
            let (error, headers) = match response {
                Ok(response) => match self.read(&response) {
                    Ok(reply) => return Ok(reply),
                    Err(error) => (error, response.headers),
                },
                Err(error) => (error, HeaderMap::new()),
            };
            match retry::wait(error.kind, &headers, retries_made) {
                Some(wait) => thread::sleep(wait),
                None => return Err(self.explain(error, retries_made)),
            }
            retries_made += 1;
        }
    }

    fn read(&self, response: &Response) -> Result<Reply, Error> {
        let json = status::check(response.status, &response.body)?;
        let mut reply = self.endpoint.format.reply(&json)?;
        if let Some(key) = self.key.as_ref().filter(|key| !key.is_stand_in()) {
            reply.text = key.redact(&reply.text);
        }
        Ok(reply)
    }

    /// Makes an error fit to show. The key goes first, or the cut could leave half of it.
    fn explain(&self, Error { kind, cause }: Error, retries_made: u32) -> Error {
        let cause = self.key.as_ref().map(|key| key.redact(&cause)).unwrap_or(cause);
        let note = match (kind, self.provider.key_variable, &self.key) {
            (ErrorKind::Denied, Some(name), Some(_)) => format!(" (the key came from {name})"),
            (ErrorKind::Denied, Some(name), None) => format!(" ({name} is not set)"),
            (ErrorKind::Denied, None, _) => {
                " (no key was sent; name a provider that has one, such as `openai`)".to_owned()
            }
            _ if retries_made > 0 => format!(" (tried {} times)", retries_made + 1),
            _ => String::new(),
        };
        Error::new(kind, format!("{}: {}{note}", self.endpoint, short_line(&cause)))
    }
}

fn short_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_CAUSE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client")
            .field("model", &self.model)
            .field("endpoint", &self.endpoint)
            .field("key", &self.key)
            .finish_non_exhaustive()
    }
}
