//! What a server's error means.

use std::borrow::Cow;

use serde_json::Value;
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values};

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

/// A router gives status 402 while the requests under way have reserved all the credit.
const BUSY_ACCOUNT: [&str; 1] = ["in_flight_budget_exhausted"];

/// A router gives status 404 to a request that none of the model's servers can take.
const UNSUPPORTED_INPUT: [&str; 1] = ["support image input"];

/// These come with status 413.
const OVER_RATE: [&str; 2] = ["tokens per minute", "rate_limit_exceeded"];

/// These come with status 400 or 500.
const UNPARSED_CALL: [&str; 6] = [
    "tool_use_failed",
    "output_parse_failed",
    "error parsing tool call",
    "failed to parse tool call",
    "failed to parse input at pos",
    "malformed_function_call",
];

const CONTEXT_OVERFLOW: [&str; 21] = [
    "context_length_exceeded",
    "exceed_context_size",
    "context length",
    "context limit",
    "context window",
    "available context size",
    "prompt is too long",
    "input is too long",
    "maximum number of tokens allowed",
    "maximum prompt length",
    "maximum model length",
    "maximum allowed input length",
    "input tokens exceed",
    "range of input length",
    "prompt exceeds max length",
    "max_tokens must be at least 1, got -",
    "number of tokens in the prompt cannot exceed",
    "too many input tokens",
    "exceeded model token limit",
    "reduce the length of the messages",
    "tokens + `max_new_tokens` must be",
];

/// A reply is passed on a few levels down in other JSON, which must stay within what readers take.
const MAX_DEPTH: usize = 100;

/// The body of a response as JSON, or the error that the response reports.
pub fn check(status: u16, body: &str) -> Result<Value, Error> {
    check_count(body)?;
    let json = serde_json::from_str::<Value>(&without_lone_surrogates(body));
    match (status, json) {
        (200..300, Ok(json)) if depth(&json) > MAX_DEPTH => Err(Error::new(
            ErrorKind::Malformed,
            format!("the response is nested deeper than the limit of {MAX_DEPTH}"),
        )),
        (200..300, Ok(json)) if json["error"].is_null() => Ok(json),
        (200..300, Ok(json)) => {
            Err(failure(status_within(&json["error"]).unwrap_or(status), body, &message(&json)))
        }
        (200..300, Err(_)) => Err(Error::new(ErrorKind::NoReply, format!("not JSON: {body}"))),
        (_, Ok(json)) => Err(failure(status, body, &message(&json))),
        (_, Err(_)) => Err(failure(status, body, body)),
    }
}

/// A server that cuts text between the halves of a surrogate pair writes an escape that is no character.
pub(crate) fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut from) = (Cow::from(json), 0);
    while let Some(at) = json.as_bytes().iter().skip(from).position(|byte| *byte == b'\\') {
        let at = from + at;
        from = match (unit(at), unit(at + 6)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at + 12,
            (Some(0xd800..0xe000), _) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                at + 6
            }
            _ => at + 2,
        };
    }
    mended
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
    let body = body.to_lowercase();
    let mentions = |signs: &[&str]| signs.iter().any(|sign| body.contains(&sign.to_lowercase()));
    let kind = match status {
        // First, since such an error quotes the model, which may write any of the other signs.
        200 | 400 | 422 | 500 if mentions(&UNPARSED_CALL) => ErrorKind::UnparsedCall,
        402 if mentions(&BUSY_ACCOUNT) => ErrorKind::Overloaded,
        402 => ErrorKind::QuotaSpent,
        _ if mentions(&SPENT_QUOTA) => ErrorKind::QuotaSpent,
        403 if mentions(&MODERATION) => ErrorKind::BadRequest,
        401 | 403 => ErrorKind::Denied,
        400 if mentions(&BAD_KEY) => ErrorKind::Denied,
        400 if mentions(&TOOLS_REFUSED) => ErrorKind::ToolsRefused,
        404 if mentions(&UNSUPPORTED_INPUT) => ErrorKind::BadRequest,
        404 => ErrorKind::NotFound,
        429 | 503 | 529 => ErrorKind::Overloaded,
        413 if mentions(&OVER_RATE) => ErrorKind::OverRate,
        500 if mentions(&CONTEXT_OVERFLOW) => ErrorKind::ContextOverflow,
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
