//! A model as a user names it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::header::Header;
use crate::target::address;

/// A model and its settings. It needs a provider, an endpoint or both. What is not set is not sent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelSpec {
    pub model: String,
    pub provider: Option<String>,
    /// As the user wrote it, so it may hold a password.
    pub endpoint: Option<String>,
    pub temperature: Option<f64>,
    pub reasoning_effort: Option<String>,
    /// Merged into the request's body last: objects key by key, and null removes a key.
    pub extra: Map<String, Value>,
    #[serde(skip)]
    pub access: Access,
}

/// How a model's server is reached. No reply depends on it, and it is never stored.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Access {
    pub headers: Vec<Header>,
    /// For one reply.
    pub timeout: Option<Duration>,
    /// Only a file names the endpoint, and a file may be a stranger's.
    pub is_endpoint_from_file: bool,
}

impl ModelSpec {
    /// What its replies depend on, the same however it was spelt. `hide` stands in for the address.
    pub fn identity(&self, hide: impl Fn(String) -> String) -> Value {
        let resolved = address(self).ok();
        let server = resolved.as_ref().map(|(_, endpoint)| endpoint.identity());
        let model = resolved.map_or(&*self.model, |(provider, _)| provider.model_name(self));
        json!({"model": model, "endpoint": server.map(hide), "settings": self.settings()})
    }

    /// The fields that the user adds to each request, in the order of their names.
    pub(crate) fn settings(&self) -> Map<String, Value> {
        let mut settings = self.extra.clone();
        settings.extend(self.temperature.map(|it| ("temperature".into(), json!(it))));
        settings
            .extend(self.reasoning_effort.clone().map(|it| ("reasoning_effort".into(), it.into())));
        // It changes what a reply costs, and not what it says.
        settings.shift_remove("cache_control");
        settings.retain(|name, value| !value.is_string() || !names_a_secret(name));
        settings.values_mut().for_each(normalise);
        settings.sort_keys();
        settings
    }
}

/// Whether a field of a request, or a parameter of an address, is likely to hold a key.
pub fn names_a_secret(name: &str) -> bool {
    let name = name.to_lowercase();
    ["key", "token", "secret", "password", "sig", "authorization"]
        .iter()
        .any(|word| name.ends_with(word))
}

/// An address as it may be shown and stored.
pub fn without_secrets(address: &str) -> String {
    let (base, query) = address.split_once('?').unwrap_or((address, ""));
    let base = match base.rsplit_once('@') {
        Some((before, host)) => {
            before.split_once("://").map_or(host.into(), |(scheme, _)| format!("{scheme}://{host}"))
        }
        None => base.into(),
    };
    let is_plain =
        |pair: &&str| pair.split_once('=').is_some_and(|(name, _)| !names_a_secret(name));
    match Vec::from_iter(query.split('&').filter(is_plain)).join("&") {
        none if none.is_empty() => base,
        query => format!("{base}?{query}"),
    }
}

/// `1.0` is `1`, and the order of keys is no matter.
fn normalise(value: &mut Value) {
    value.sort_all_objects();
    if let Some(whole) = value.as_f64().filter(|it| value.is_f64() && it.fract() == 0.0) {
        *value = format!("{whole}").parse().unwrap_or_default();
    }
}
