//! Pieces of JSON that the formats have in common.

use serde_json::{Map, Value};
use soundstage_api::model::{Image, Usage};

/// The items of a list that have this `type`.
pub fn of_type<'a>(list: &'a Value, name: &'a str) -> impl Iterator<Item = &'a Value> {
    list.as_array().into_iter().flatten().filter(move |item| item["type"] == name)
}

pub fn text_of(blocks: &Value, block_type: &str) -> String {
    of_type(blocks, block_type).filter_map(|block| block["text"].as_str()).collect()
}

/// OpenAI's two formats differ only in what they call `input` and `output`.
pub fn usage(counts: &Value, input: &str, output: &str) -> Option<Usage> {
    let count = |name: &str| counts[format!("{name}_tokens")].as_u64();
    let input_tokens = count(input)?;
    // Some servers count reasoning in the total alone.
    let rest = count("total").unwrap_or(0).saturating_sub(input_tokens);
    let mut usage = Usage::new(input_tokens, count(output)?.max(rest));
    let cached = counts[format!("{input}_tokens_details")]["cached_tokens"].as_u64();
    usage.cached_tokens = cached.or(count("prompt_cache_hit")).unwrap_or(0).min(input_tokens);
    Some(usage)
}

pub fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.media_type, image.bytes.to_base64())
}

/// Objects are merged key by key, null removes a key, and any other value replaces what is there.
pub fn merge(fields: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (key, value) in patch {
        match (fields.get_mut(key), value) {
            (Some(Value::Object(fields)), Value::Object(patch)) => merge(fields, patch),
            (_, Value::Null) => drop(fields.shift_remove(key)),
            _ => drop(fields.insert(key.clone(), value.clone())),
        }
    }
}
