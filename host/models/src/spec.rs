//! A model as a user names it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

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
}
