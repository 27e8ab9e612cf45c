//! A tool's result as the model is shown it.

use soundstage_api::apps::files::image_type;
use soundstage_api::model::{Image, Message, Reply};
use soundstage_api::prelude::*;

/// The result as text of about `max_chars` at most. The pictures in it are added to `images`.
pub fn render(mut result: Value, max_chars: usize, images: &mut Vec<Image>) -> String {
    replace_bytes(&mut result, images);
    let text = match result {
        Value::String(text) => text,
        other => other.to_string(),
    };
    cut(text, max_chars)
}

/// Puts a note in the place of every picture but the latest `keep`.
pub fn forget_old_images(messages: &mut [Message], keep: usize) {
    let places = (0..messages.len()).rev().filter(|at| matches!(messages[*at], Message::Image(_)));
    let old: Vec<_> = places.skip(keep).collect();
    for at in &old {
        messages[*at] = Message::User("[A picture was here. It is no longer shown.]".into());
    }
    // Anthropic signs a thought together with all that came before it, and refuses it after an edit.
    let is_thought =
        |block: &Value| block["type"] == "thinking" || block["type"] == "redacted_thinking";
    for message in messages.iter_mut().skip(old.last().copied().unwrap_or(usize::MAX)) {
        if let Message::Assistant(Reply { raw: Value::Array(blocks), .. }) = message {
            blocks.retain(|block| !is_thought(block));
        }
    }
}

fn replace_bytes(value: &mut Value, images: &mut Vec<Image>) {
    if let Some(bytes) = as_bytes(value) {
        *value = describe(bytes, images).into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| replace_bytes(item, images)),
        Value::Object(fields) => fields.values_mut().for_each(|field| replace_bytes(field, images)),
        _ => {}
    }
}

fn as_bytes(value: &Value) -> Option<Bytes> {
    let fields = value.as_object().filter(|fields| fields.len() == 1)?;
    Bytes::from_base64(fields.get("$bytes")?.as_str()?).ok()
}

fn describe(bytes: Bytes, images: &mut Vec<Image>) -> String {
    if let Ok(text) = str::from_utf8(&bytes) {
        return text.into();
    }
    match image_type(&bytes) {
        Some(media_type) => {
            images.push(Image { media_type: media_type.into(), bytes });
            format!("[a picture ({media_type}), shown below]")
        }
        None => format!("[{} bytes of binary data]", bytes.len()),
    }
}

fn cut(text: String, max_chars: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(max_chars) else { return text };
    let (kept, rest) = text.split_at(end);
    let missing = rest.chars().count();
    format!("{kept}\n[Cut here: {missing} more characters. Ask for less at a time to see them.]")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(result: Value) -> (String, Vec<String>) {
        let mut images = Vec::new();
        let text = render(result, 1000, &mut images);
        (text, images.into_iter().map(|image| image.media_type).collect())
    }

    fn bytes(content: &[u8]) -> Value {
        json!(Bytes::from(content))
    }

    #[test]
    fn strings_are_left_alone_and_the_rest_is_json() {
        assert_eq!(shown(json!("a \"b\"\n")).0, "a \"b\"\n");
        assert_eq!(shown(json!({"b": [true, null], "a": 1})).0, r#"{"b":[true,null],"a":1}"#);
        assert_eq!(shown(json!({"$bytes": "?"})).0, r#"{"$bytes":"?"}"#);
    }

    #[test]
    fn bytes_become_text_or_a_note_at_any_depth() {
        assert_eq!(shown(bytes("é".as_bytes())), ("é".into(), vec![]));
        let nested = json!({"files": [bytes(b"hi"), bytes(b"\xff\0")]});
        assert_eq!(shown(nested).0, r#"{"files":["hi","[2 bytes of binary data]"]}"#);
    }

    #[test]
    fn pictures_are_known_by_their_first_bytes() {
        let files: [&[u8]; 5] = [
            b"\x89PNG\r\n",
            b"\xff\xd8\xff\xe0",
            b"GIF89a\xff",
            b"RIFF\xff\0\0\0WEBP",
            b"RIFF\xff\0\0\0WAVE",
        ];
        let (_, types) = shown(files.into_iter().map(bytes).collect());
        assert_eq!(types, ["image/png", "image/jpeg", "image/gif", "image/webp"]);
    }

    #[test]
    fn a_long_result_is_cut_between_characters() {
        assert_eq!(cut("ééé".into(), 3), "ééé");
        assert!(cut("ééééé".into(), 3).starts_with("ééé\n[Cut here: 2 more"));
    }

    #[test]
    fn no_signed_thought_follows_a_picture_that_was_taken_out() {
        let image = Message::Image(Image { media_type: "image/png".into(), bytes: "".into() });
        let reply = |raw| {
            let mut reply = Reply::default();
            reply.raw = raw;
            Message::Assistant(reply)
        };
        let signed = reply(json!([{"type": "thinking"}, {"type": "tool_use"}]));
        let mut messages = [signed.clone(), image.clone(), signed.clone(), image];
        forget_old_images(&mut messages, 1);
        assert_eq!([&messages[0], &messages[2]], [&signed, &reply(json!([{"type": "tool_use"}]))]);
    }

    #[test]
    fn only_the_latest_pictures_stay() {
        let image = Message::Image(Image { media_type: "image/png".into(), bytes: "".into() });
        let mut messages =
            [image.clone(), image.clone(), Message::User("hi".into()), image.clone()];
        forget_old_images(&mut messages, 2);
        assert_eq!(messages.map(|message| message == image), [false, true, false, true]);
    }
}
