//! The values that options take, beyond those that clap and serde know.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use soundstage_api::wire::{ComponentSpec, Object};
use soundstage_formats::text::read_text;
use soundstage_models::Price;

pub fn non_negative(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.context("expected a number, 0 or more")
}

pub fn json_object(text: &str) -> Result<Value> {
    let value: Value = serde_json::from_str(text)?;
    ensure!(value.is_object(), "expected a JSON object, such as {{\"key\": 1}}");
    Ok(value)
}

pub fn component(text: &str) -> Result<ComponentSpec> {
    let (id, config) = text.split_once('=').unwrap_or((text, "{}"));
    Ok(ComponentSpec { id: id.into(), config: json_object(config)? })
}

pub fn text_or_file(text: &str) -> Result<String> {
    const MAX_BYTES: u64 = 32 << 20;
    let Some(path) = text.strip_prefix('@') else { return Ok(text.into()) };
    // Only the outermost cause would be shown.
    let text = read_text(path.as_ref(), MAX_BYTES).map_err(|error| anyhow!("{error:#}"))?;
    Ok(text.trim_end().into())
}

/// A bare word is a string, which spares the shell's quoting.
pub fn model_arg(text: &str) -> Result<(String, Value)> {
    let (key, value) = text.split_once('=').context("expected KEY=JSON, such as top_p=0.9")?;
    let parsed =
        serde_json::from_str(value).or_else(|error| match value.starts_with(['{', '[', '"']) {
            true => Err(error),
            false => Ok(value.into()),
        });
    Ok((key.into(), parsed?))
}

pub fn share(text: &str) -> Result<f64> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .context("expected a share from 0 to 1")
}

pub fn price(text: &str) -> Result<Price> {
    Price::of(&text.split(',').map(|it| non_negative(it.trim())).collect::<Result<Vec<_>>>()?)
}

pub fn duration(text: &str) -> Result<Duration> {
    let seconds = non_negative(text).ok().filter(|seconds| *seconds > 0.0);
    Ok(Duration::try_from_secs_f64(seconds.context("expected more than 0 seconds")?)
        .unwrap_or(Duration::MAX))
}

/// One of these words, as serde reads it.
pub fn choice<T>(words: &'static [&str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

/// What a repeated [`model_arg`] is in a file.
pub(super) fn fields<'de, D: Deserializer<'de>>(
    given: D,
) -> Result<Vec<(String, Value)>, D::Error> {
    Ok(Object::deserialize(given)?.into_iter().collect())
}

/// A [`component`] in a file, where ADGTK's spelling is the usual one.
#[derive(Deserialize)]
#[serde(remote = "ComponentSpec")]
struct Spelling {
    #[serde(alias = "factory_id")]
    id: String,
    #[serde(alias = "init_config")]
    config: Value,
}

#[derive(Deserialize)]
struct Spelt(#[serde(with = "Spelling")] ComponentSpec);

pub(super) fn one<'de, D: Deserializer<'de>>(given: D) -> Result<Option<ComponentSpec>, D::Error> {
    Ok(Some(Spelt::deserialize(given)?.0))
}

pub(super) fn many<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<ComponentSpec>, D::Error> {
    Ok(Vec::<Spelt>::deserialize(given)?.into_iter().map(|spelt| spelt.0).collect())
}
