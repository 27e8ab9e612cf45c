//! What a server's error means.

use serde_json::Value;
use soundstage_text::{MAX_MESSAGE_VALUES, check_values};

use crate::error::{Error, ErrorKind};

/// These come with status 429 or 400, like errors that mean something else.
const SPENT_QUOTA: [&str; 7] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "usage_limit_exceeded",
    "API usage limits",
];

/// Some providers give these status 400 instead of 401.
const BAD_KEY: [&str; 3] = ["API_KEY_INVALID", "API key not valid", "Incorrect API key"];

/// A router gives status 403 to one flagged request, though the key is good.
const MODERATION: [&str; 1] = ["requires moderation"];

const TOOLS_REFUSED: [&str; 2] = ["array_above_max_length", "Function tools with reasoning_effort"];

const CONTEXT_OVERFLOW: [&str; 4] =
    ["context_length_exceeded", "exceed_context_size", "context length", "prompt is too long"];

/// A reply is passed on a few levels down in other JSON, which must stay within what readers take.
const MAX_DEPTH: usize = 100;

/// The body of a response as JSON, or the error that the response reports.
pub fn check(status: u16, body: &str) -> Result<Value, Error> {
    check_count(body)?;
    let json = serde_json::from_str::<Value>(body);
    match (status, json) {
        (200..300, Ok(json)) if depth(&json) > MAX_DEPTH => Err(Error::new(
            ErrorKind::Malformed,
            format!("the response is nested deeper than the limit of {MAX_DEPTH}"),
        )),
        (200..300, Ok(json)) if json["error"].is_null() => Ok(json),
        (200..300, Ok(json)) => {
            Err(failure(status_within(&json["error"]).unwrap_or(status), body, &message(&json)))
        }
        (200..300, Err(_)) => Err(Error::new(ErrorKind::Malformed, format!("not JSON: {body}"))),
        (_, Ok(json)) => Err(failure(status, body, &message(&json))),
        (_, Err(_)) => Err(failure(status, body, body)),
    }
}

fn depth(json: &Value) -> usize {
    match json {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// For a body, and for the JSON that it holds as text.
pub fn check_count(json: &str) -> Result<(), Error> {
    check_values(json.as_bytes(), MAX_MESSAGE_VALUES).map_err(|cause| {
        Error::new(ErrorKind::Malformed, format!("the response is refused: {cause}"))
    })
}

/// A server that has already sent 200 puts the real status in the body, as a number or a word.
fn status_within(error: &Value) -> Option<u16> {
    match error["code"].as_str().or(error["type"].as_str()) {
        Some("rate_limit_exceeded" | "rate_limit_error") => Some(429),
        Some("server_is_overloaded" | "overloaded_error") => Some(503),
        Some("server_error" | "api_error") => Some(500),
        _ => error["code"].as_u64()?.try_into().ok(),
    }
}

fn message(json: &Value) -> String {
    let places = [&json["error"]["message"], &json["error"], &json["message"], &json["detail"]];
    places.into_iter().find_map(Value::as_str).map_or_else(|| json.to_string(), str::to_owned)
}

fn failure(status: u16, body: &str, message: &str) -> Error {
    let mentions = |signs: &[&str]| signs.iter().any(|sign| body.contains(sign));
    let kind = match status {
        402 => ErrorKind::QuotaSpent,
        _ if mentions(&SPENT_QUOTA) => ErrorKind::QuotaSpent,
        403 if mentions(&MODERATION) => ErrorKind::BadRequest,
        401 | 403 => ErrorKind::Denied,
        400 if mentions(&BAD_KEY) => ErrorKind::Denied,
        400 if mentions(&TOOLS_REFUSED) => ErrorKind::ToolsRefused,
        404 => ErrorKind::NotFound,
        429 | 503 | 529 => ErrorKind::Overloaded,
        408 | 409 | 500.. => ErrorKind::Unavailable,
        413 => ErrorKind::ContextOverflow,
        _ if mentions(&CONTEXT_OVERFLOW) => ErrorKind::ContextOverflow,
        _ => ErrorKind::BadRequest,
    };
    match message.trim().trim_end_matches('.') {
        "" => Error::new(kind, format!("HTTP {status}")),
        message => Error::new(kind, format!("HTTP {status}: {message}")),
    }
}
