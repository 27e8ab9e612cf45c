//! The variables by which the hub's own tools are set up.

use std::env;
use std::time::Duration;

/// Not `Debug`, because of the token.
pub struct Settings {
    pub endpoint: String,
    pub token: Option<String>,
    pub is_offline: bool,
    /// The wait before the first retry, which doubles for each further one.
    pub first_wait: Duration,
}

impl Settings {
    pub fn from_env() -> Settings {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let is_true = |value: String| matches!(&*value.to_lowercase(), "1" | "on" | "true" | "yes");
        Settings {
            endpoint: endpoint.trim_end_matches('/').into(),
            token: soundstage_models::variable("HF_TOKEN").map(|token| token.trim().into()),
            is_offline: variable("HF_HUB_OFFLINE").is_some_and(is_true),
            first_wait: Duration::from_secs(1),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
