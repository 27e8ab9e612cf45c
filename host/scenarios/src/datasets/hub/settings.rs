//! The variables by which the hub's own tools are set up.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs, thread};

/// Not `Debug`, because of the token.
pub struct Settings {
    pub endpoint: String,
    pub token: Option<String>,
    pub is_offline: bool,
    /// Waits before a retry.
    pub sleep: fn(Duration),
}

impl Settings {
    pub fn from_env() -> Settings {
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let token = soundstage_models::variable("HF_TOKEN").or_else(saved_token);
        Settings {
            endpoint: endpoint.trim_end_matches('/').into(),
            token: token.map(|token| token.trim().to_owned()).filter(|token| !token.is_empty()),
            is_offline: is_on("HF_HUB_OFFLINE"),
            sleep: thread::sleep,
        }
    }
}

/// What `hf auth login` has left, in the same place on every system.
fn saved_token() -> Option<String> {
    let cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = || path("HF_HOME").or_else(|| Some(cache()?.join("huggingface")));
    let file = path("HF_TOKEN_PATH").or_else(|| Some(home()?.join("token")))?;
    fs::read_to_string(file).ok().filter(|_| !is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
}

fn path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(variable(name)?);
    match path.strip_prefix("~") {
        Ok(rest) => Some(env::home_dir()?.join(rest)),
        Err(_) => Some(path),
    }
}

fn is_on(name: &str) -> bool {
    variable(name)
        .is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "true" | "yes"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
