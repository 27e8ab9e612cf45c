//! What a server's error means.

use serde_json::Value;

use crate::error::{Error, ErrorKind};

/// These come with status 429 or 400, like errors that mean something else.
const SPENT_QUOTA: [&str; 6] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "credit balance is too low",
    "spend_limit_exceeded",
    "spend_limit_reached",
    "usage_limit_exceeded",
];

const CONTEXT_OVERFLOW: [&str; 4] =
    ["context_length_exceeded", "exceed_context_size", "context length", "prompt is too long"];

/// The body of a response as JSON, or the error that the response reports.
pub fn check(status: u16, body: &str) -> Result<Value, Error> {
    let json = serde_json::from_str::<Value>(body);
    match (status, json) {
        (200..300, Ok(json)) if json["error"].is_null() => Ok(json),
        // A router that has already sent 200 puts the real status in the body.
        (200..300, Ok(json)) => {
            let code = json["error"]["code"].as_u64().and_then(|code| code.try_into().ok());
            Err(failure(code.unwrap_or(status), body, &message(&json)))
        }
        (200..300, Err(_)) => Err(Error::new(ErrorKind::Malformed, format!("not JSON: {body}"))),
        (_, Ok(json)) => Err(failure(status, body, &message(&json))),
        (_, Err(_)) => Err(failure(status, body, body)),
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
        401 | 403 => ErrorKind::Denied,
        408 | 409 | 429 | 500.. => ErrorKind::Unavailable,
        413 => ErrorKind::ContextOverflow,
        _ if mentions(&CONTEXT_OVERFLOW) => ErrorKind::ContextOverflow,
        _ => ErrorKind::BadRequest,
    };
    match message.trim().trim_end_matches('.') {
        "" => Error::new(kind, format!("HTTP {status}")),
        message => Error::new(kind, format!("HTTP {status}: {message}")),
    }
}
