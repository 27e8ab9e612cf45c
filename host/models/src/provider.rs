//! The providers that are known by name.

use anyhow::{Context, Result};
use soundstage_api::suggest::hint;

use crate::spec::ModelSpec;
use crate::wire::Format::{self, Anthropic, Chat, Responses};

#[derive(Debug)]
pub struct Provider {
    pub name: &'static str,
    pub format: Format,
    pub base_url: Option<&'static str>,
    pub key_variable: Option<&'static str>,
}

/// Any compatible server. It has no key, so an endpoint alone is never sent one.
pub const LOCAL: &str = "local";

#[rustfmt::skip]
const PROVIDERS: &[Provider] = &[
    keyed("openai", Chat, "https://api.openai.com/v1", "OPENAI_API_KEY"),
    keyed("openai-responses", Responses, "https://api.openai.com/v1", "OPENAI_API_KEY"),
    keyed("anthropic", Anthropic, "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    keyed("deepseek", Chat, "https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    keyed("gemini", Chat, "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    keyed("groq", Chat, "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    keyed("huggingface", Chat, "https://router.huggingface.co/v1", "HF_TOKEN"),
    keyed("llama-api", Chat, "https://api.llama.com/compat/v1", "LLAMA_API_KEY"),
    keyed("mistral", Chat, "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
    keyed("openrouter", Chat, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    keyed("together", Chat, "https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    keyed("xai", Chat, "https://api.x.ai/v1", "XAI_API_KEY"),
    keyed("vllm", Chat, "http://localhost:8000/v1", "VLLM_API_KEY"),
    keyless("llama.cpp", Some("http://localhost:8080/v1")),
    keyless("ollama", Some("http://localhost:11434/v1")),
    keyless(LOCAL, None),
];

const fn keyed(
    name: &'static str,
    format: Format,
    base_url: &'static str,
    key_variable: &'static str,
) -> Provider {
    Provider { name, format, base_url: Some(base_url), key_variable: Some(key_variable) }
}

const fn keyless(name: &'static str, base_url: Option<&'static str>) -> Provider {
    Provider { name, format: Chat, base_url, key_variable: None }
}

impl Provider {
    pub fn named(name: &str) -> Result<&'static Provider> {
        let found = PROVIDERS.iter().find(|provider| provider.name.eq_ignore_ascii_case(name));
        let names = PROVIDERS.iter().map(|provider| provider.name);
        found.with_context(|| format!("unknown provider `{name}`{}", hint(name, names)))
    }

    /// `openai/NAME` is ARE's way to name a model on a local server. Elsewhere the prefix is part of the name.
    pub fn model_name<'a>(&self, spec: &'a ModelSpec) -> &'a str {
        let (model, is_local) = (spec.model.trim(), spec.provider.is_some() && self.name == LOCAL);
        model.strip_prefix("openai/").filter(|_| is_local).unwrap_or(model)
    }

    /// Whether it is a program that users run themselves.
    pub fn is_self_hosted(&self) -> bool {
        self.base_url.is_some_and(|url| url.starts_with("http://localhost"))
    }

    /// The address that the environment gives it, as in `OPENAI_BASE_URL`. A `.env` file may be a
    /// stranger's, and is not asked.
    pub fn address_in_environment(&self) -> Option<String> {
        let prefix = self.key_variable?.strip_suffix("API_KEY")?;
        std::env::var(format!("{prefix}BASE_URL")).ok().filter(|url| !url.trim().is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_provider() {
        let manual = include_str!("../../../docs/reference/models.md");
        for Provider { name, base_url, key_variable, .. } in PROVIDERS {
            let row = manual.lines().find(|line| line.starts_with(&format!("| `{name}` |")));
            let mut facts = base_url.iter().chain(key_variable);
            assert!(row.is_some_and(|row| facts.all(|fact| row.contains(fact))), "{name}");
        }
    }
}
