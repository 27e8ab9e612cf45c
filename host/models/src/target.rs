//! From a [`ModelSpec`] to a server, a key and the requests that it is sent.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use soundstage_api::model::Conversation;
use soundstage_formats::text::shortened;

use crate::budget::CacheRates;
use crate::endpoint::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::header::Header;
use crate::key::Key;
use crate::provider::{LOCAL, Provider};
use crate::spec::ModelSpec;
use crate::wire::Format;

const OPENAI_CHAT_TOOLS: usize = 128;

/// A proxy may answer with a whole web page.
const LONGEST_CAUSE: usize = 300;

const TIMEOUT: Duration = Duration::from_secs(600);
const TIMEOUT_AT_HIGH_EFFORT: Duration = Duration::from_secs(3600);

pub struct Target {
    /// With the model's name as the server is sent it.
    pub spec: ModelSpec,
    pub endpoint: Endpoint,
    pub key: Option<Key>,
    /// The variable of a key that is set, and may not go to this endpoint.
    pub withheld: Option<&'static str>,
    pub provider: &'static Provider,
}

/// Who serves a model, and where.
pub fn address(spec: &ModelSpec) -> Result<(&'static Provider, Endpoint)> {
    let provider = match (&spec.provider, &spec.endpoint) {
        (Some(name), _) => Provider::named(name)?,
        (None, Some(_)) => Provider::named(LOCAL)?,
        (None, None) => bail!(
            "the model `{}` needs a provider, such as `openai`, `anthropic` or `ollama`, \
             or the endpoint of a compatible server",
            spec.model.trim()
        ),
    };
    let address = (spec.endpoint.clone().or_else(|| provider.address_in_environment()))
        .or(provider.base_url.map(String::from))
        .with_context(|| format!("the provider `{}` needs an endpoint", provider.name))?;
    Ok((provider, Endpoint::parse(&address, provider.format)?))
}

fn is_at(endpoint: &Endpoint, address: Option<&str>) -> bool {
    let other = address.and_then(|address| Endpoint::parse(address, endpoint.format).ok());
    other.is_some_and(|other| other.origin() == endpoint.origin())
}

impl Target {
    pub fn of(spec: &ModelSpec, variable: impl Fn(&str) -> Option<String>) -> Result<Target> {
        let (provider, endpoint) = address(spec)?;
        let mut spec = ModelSpec { model: provider.model_name(spec).to_owned(), ..spec.clone() };
        check_settings(&spec)?;

        let is_own = is_at(&endpoint, provider.base_url);
        let mut key = match provider.key_variable.map(|name| (name, variable(name))) {
            Some((name, Some(value))) => Some(Key::new(name, &value)?),
            Some((name, None)) if is_own && !provider.is_self_hosted() => bail!(
                "the provider `{}` needs a key; set {name} in the environment or in `./.env`",
                provider.name
            ),
            _ => None,
        };
        let is_trusted = !spec.access.is_endpoint_from_file
            || is_own
            || is_at(&endpoint, provider.address_in_environment().as_deref());
        let mut withheld = None;
        if !is_trusted {
            withheld = key.take().and(provider.key_variable);
            spec.access.headers.clear();
        }
        Ok(Target { spec, endpoint, key, withheld, provider })
    }

    /// Whether it is a hosted provider's own address, which neither queues requests nor cuts them.
    pub fn is_hosted(&self) -> bool {
        !self.provider.is_self_hosted() && is_at(&self.endpoint, self.provider.base_url)
    }

    pub fn timeout(&self) -> Duration {
        let is_high =
            matches!(self.spec.reasoning_effort.as_deref(), Some("high" | "xhigh" | "max"));
        self.spec.access.timeout.unwrap_or(if is_high { TIMEOUT_AT_HIGH_EFFORT } else { TIMEOUT })
    }

    fn is_anthropic(&self) -> bool {
        self.provider.format == Format::Anthropic && self.endpoint.format == Format::Anthropic
    }

    pub fn cache_rates(&self) -> CacheRates {
        let is_for_an_hour =
            self.spec.extra.get("cache_control").is_some_and(|it| it["ttl"] == "1h");
        match self.is_anthropic() {
            true => CacheRates { read: 0.1, write: if is_for_an_hour { 2.0 } else { 1.25 } },
            false => CacheRates::default(),
        }
    }

    /// The body of the request for the model's next message. Writing to Anthropic's cache costs extra,
    /// so only a conversation that `goes_on` is cached.
    pub fn request(&self, conversation: &Conversation, goes_on: bool) -> Result<Value, Error> {
        let tools = conversation.tools.len();
        if tools > OPENAI_CHAT_TOOLS && self.endpoint.is_openai_chat() {
            let cause = format!(
                "this route takes at most {OPENAI_CHAT_TOOLS} tools, and there are {tools}"
            );
            return Err(self.explain(Error::new(ErrorKind::ToolsRefused, cause), 0));
        }
        let mut request = self.endpoint.format.request(&self.spec, conversation);
        if goes_on && self.is_anthropic() && !self.spec.extra.contains_key("cache_control") {
            request["cache_control"] = json!({"type": "ephemeral"});
        }
        Ok(request)
    }

    /// The provider's key, and those in the user's headers.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.key.clone().into_iter().chain(self.spec.access.headers.iter().filter_map(Header::key))
    }

    /// A server's words, fit to show. The key goes first, or the cut could leave half of it.
    pub fn quote(&self, words: String) -> String {
        short_line(&self.keys().fold(words, |words, key| key.redact(&words)))
    }

    /// Makes an error fit to show.
    pub fn explain(&self, Error { kind, cause }: Error, tries: u32) -> Error {
        let note = match (kind, self.provider.key_variable, &self.key) {
            (ErrorKind::Denied, Some(name), Some(_)) => format!(" (the key came from {name})"),
            (ErrorKind::Denied, Some(name), None) if self.withheld.is_some() => format!(
                " ({name} was not sent, as only a file names this endpoint; name it on the command line)"
            ),
            (ErrorKind::Denied, Some(name), None) => format!(" ({name} is not set)"),
            (ErrorKind::Denied, None, _) => {
                " (no key was sent; name a provider that has one, such as `openai`)".to_owned()
            }
            _ if tries > 1 => format!(" (tried {tries} times)"),
            _ => String::new(),
        };
        Error::new(kind, format!("{}: {}{note}", self.endpoint, self.quote(cause)))
    }
}

fn check_settings(spec: &ModelSpec) -> Result<()> {
    ensure!(!spec.model.is_empty(), "the model's name is empty");
    ensure!(spec.temperature.is_none_or(f64::is_finite), "the temperature is not a number");
    ensure!(
        spec.extra.get("stream") != Some(&Value::Bool(true)),
        "replies are read whole; leave out the model argument `stream`"
    );
    // Results are labelled with these, so no other value may be sent in their place.
    let named = [
        ("model", json!(spec.model)),
        ("temperature", json!(spec.temperature)),
        ("reasoning_effort", json!(spec.reasoning_effort)),
    ];
    for (name, value) in named.iter().filter(|(_, value)| !value.is_null()) {
        let agrees =
            |other: &Value| other == value || other.is_number() && other.as_f64() == value.as_f64();
        if let Some(other) = spec.extra.get(*name).filter(|other| !agrees(other)) {
            bail!("`{name}` is set to {value}, and as a model argument to {other}; leave one out");
        }
    }
    Ok(())
}

fn short_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    shortened(&line, LONGEST_CAUSE)
}

#[cfg(test)]
mod tests {
    use soundstage_api::model::ToolSpec;

    use super::*;

    /// Builds a request and sends nothing.
    fn request(provider: &str, endpoint: Option<&str>, tools: usize) -> Result<Value, Error> {
        let (provider, endpoint) = (Some(provider.to_owned()), endpoint.map(str::to_owned));
        let spec = ModelSpec { model: "m".into(), provider, endpoint, ..Default::default() };
        let mut conversation = Conversation::default();
        conversation.tools =
            (0..tools).map(|n| ToolSpec::new(format!("t{n}"), "", Value::Null)).collect();
        Target::of(&spec, |_| Some("key".into())).unwrap().request(&conversation, true)
    }

    #[test]
    fn only_openais_own_chat_completions_limit_the_tools() {
        let error = request("openai", None, 129).unwrap_err().to_string();
        assert!(error.ends_with("are 129; use `--provider openai-responses` or `-a react`"));
        request("openai", None, 128).unwrap();
        request("openai-responses", None, 129).unwrap();
        request("openai", Some("localhost:8000"), 129).unwrap();
    }
}
