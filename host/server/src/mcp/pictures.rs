//! Pictures in a tool's result, which a client can show to its model only as image content.

use rmcp::model::ContentBlock;
use serde::Deserialize;
use serde_json::Value;
use soundstage_api::Bytes;
use soundstage_api::apps::files::image_type;

/// Moves each picture to `pictures`, and leaves a note in its place.
pub fn take(value: &mut Value, pictures: &mut Vec<ContentBlock>) {
    if value.as_object().is_some_and(|fields| fields.len() == 1)
        && let Ok(bytes) = Bytes::deserialize(&*value)
        && let Some(media_type) = image_type(&bytes)
    {
        pictures.push(ContentBlock::image(bytes.to_base64(), media_type));
        *value = format!("[a picture ({media_type}), shown below]").into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take(item, pictures)),
        Value::Object(fields) => fields.values_mut().for_each(|field| take(field, pictures)),
        _ => {}
    }
}
