//! From a [`ModelSpec`] to a server, a key and the requests that it is sent.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use soundstage_api::model::Conversation;
use soundstage_text::shortened;

use crate::endpoint::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::key::Key;
use crate::provider::{LOCAL, Provider};
use crate::spec::ModelSpec;

const OPENAI_CHAT_TOOLS: usize = 128;

/// A proxy may answer with a whole web page.
const LONGEST_CAUSE: usize = 300;

pub struct Target {
    /// With the model's name as the server is sent it.
    pub spec: ModelSpec,
    pub endpoint: Endpoint,
    pub key: Option<Key>,
    provider: &'static Provider,
}

impl Target {
    pub fn of(spec: &ModelSpec, variable: impl Fn(&str) -> Option<String>) -> Result<Target> {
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
        ensure!(spec.temperature.is_none_or(f64::is_finite), "the temperature is not a number");
        ensure!(
            spec.extra.get("stream") != Some(&Value::Bool(true)),
            "replies are read whole; leave out the model argument `stream`"
        );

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
        let spec = ModelSpec { model: model.to_owned(), ..spec.clone() };
        Ok(Target { spec, endpoint, key, provider })
    }

    /// The body of the request for the model's next message.
    pub fn request(&self, conversation: &Conversation) -> Result<String, Error> {
        let tools = conversation.tools.len();
        if tools > OPENAI_CHAT_TOOLS && self.endpoint.is_openai_chat() {
            let cause = format!(
                "this route takes at most {OPENAI_CHAT_TOOLS} tools, and there are {tools}"
            );
            return Err(self.explain(Error::new(ErrorKind::ToolsRefused, cause), 0));
        }
        Ok(self.endpoint.format.request(&self.spec, conversation).to_string())
    }

    /// Makes an error fit to show. The key goes first, or the cut could leave half of it.
    pub fn explain(&self, Error { kind, cause }: Error, tries: u32) -> Error {
        let cause = self.key.as_ref().map(|key| key.redact(&cause)).unwrap_or(cause);
        let note = match (kind, self.provider.key_variable, &self.key) {
            (ErrorKind::Denied, Some(name), Some(_)) => format!(" (the key came from {name})"),
            (ErrorKind::Denied, Some(name), None) => format!(" ({name} is not set)"),
            (ErrorKind::Denied, None, _) => {
                " (no key was sent; name a provider that has one, such as `openai`)".to_owned()
            }
            _ if tries > 1 => format!(" (tried {tries} times)"),
            _ => String::new(),
        };
        Error::new(kind, format!("{}: {}{note}", self.endpoint, short_line(&cause)))
    }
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
    fn request(provider: &str, endpoint: Option<&str>, tools: usize) -> Result<String, Error> {
        let (provider, endpoint) = (Some(provider.to_owned()), endpoint.map(str::to_owned));
        let spec = ModelSpec { model: "m".into(), provider, endpoint, ..Default::default() };
        let mut conversation = Conversation::default();
        conversation.tools =
            (0..tools).map(|n| ToolSpec::new(format!("t{n}"), "", Value::Null)).collect();
        Target::of(&spec, |_| Some("key".into())).unwrap().request(&conversation)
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
