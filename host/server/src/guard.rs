//! What every request must pass. A page from another site can make a browser call this machine, under
//! that site's own name if it likes; hence the checks of `Host` and `Origin`, even on loopback.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State, WebSocketUpgrade};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::json;
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values};

use crate::Listen;
use crate::token::Token;

/// Of a request's body, and of a WebSocket message.
pub const MAX_MESSAGE_BYTES: usize = 8 << 20;

/// Every WebSocket is opened through this, as the guard cannot see into one.
pub fn bounded(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    // The usual buffer is 128 KiB, for each of thousands of connections.
    (upgrade.read_buffer_size(8 << 10).max_message_size(MAX_MESSAGE_BYTES))
        .max_frame_size(MAX_MESSAGE_BYTES)
}

/// An error as `{"detail": message}`.
pub fn refusal(status: StatusCode, message: impl Into<String>) -> Response {
    (status, Json(json!({ "detail": message.into() }))).into_response()
}

pub struct Guard {
    address: IpAddr,
    names: Vec<String>,
    token: Option<Token>,
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.objection(&request) {
        Some(refusal) => refusal,
        None => {
            let token = guard.token.as_ref().filter(|token| token.is_in_query(&request));
            let mut response = match token {
                // The cookie takes over, and the token leaves the address bar.
                Some(_) if is_visit(&request) => {
                    Redirect::to(&without_token(request.uri())).into_response()
                }
                _ => match within_limits(request).await {
                    Ok(request) => next.run(request).await,
                    Err(cause) => too_large(&cause),
                },
            };
            if let Some(Ok(cookie)) = token.map(|token| token.cookie().try_into()) {
                response.headers_mut().append(header::SET_COOKIE, cookie);
            }
            response
        }
    };
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "SAMEORIGIN"),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The body is read here, so that no route parses more than it can hold.
async fn within_limits(request: Request) -> anyhow::Result<Request> {
    let (head, body) = request.into_parts();
    let body = to_bytes(body, MAX_MESSAGE_BYTES).await.map_err(|_| size_limit())?;
    check_values(&body, MAX_MESSAGE_VALUES)?;
    Ok(Request::from_parts(head, Body::from(body)))
}

pub fn size_limit() -> anyhow::Error {
    anyhow::anyhow!("it is larger than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20)
}

fn too_large(cause: &anyhow::Error) -> Response {
    refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("the request is refused: {cause}"))
}

impl Guard {
    pub fn new(listen: &Listen, address: IpAddr, token: Option<Token>) -> Self {
        let names = [&listen.host, "localhost"]
            .into_iter()
            .chain(listen.allowed_hosts.iter().map(String::as_str));
        Self {
            address,
            names: names.map(|name| name_of(name).unwrap_or(name.into())).collect(),
            token,
        }
    }

    fn objection(&self, request: &Request) -> Option<Response> {
        let host = text(request, "host").unwrap_or_default();
        if !name_of(host).is_some_and(|name| self.answers_to(&name)) {
            let message = format!(
                "this server does not answer to the name `{host}`; if that is this machine, start it with --allow-host"
            );
            return Some(refusal(StatusCode::FORBIDDEN, message));
        }
        if is_from_another_site(request, host) {
            let message = "this server does not answer pages of another origin";
            return Some(refusal(StatusCode::FORBIDDEN, message));
        }
        let is_shown = |token: &Token| token.is_in_headers(request) || token.is_in_query(request);
        if !self.token.as_ref().is_none_or(is_shown) {
            let message = "this server needs its token: add ?token=TOKEN to the address, or send `Authorization: Bearer TOKEN`";
            let refusal = refusal(StatusCode::UNAUTHORIZED, message);
            return Some(([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response());
        }
        let length = text(request, "content-length").and_then(|length| length.parse().ok());
        (length > Some(MAX_MESSAGE_BYTES as u64)).then(|| too_large(&size_limit()))
    }

    /// Only a name can be pointed at this machine by a stranger. An address may be that of a gateway,
    /// unless the server is on loopback.
    fn answers_to(&self, name: &str) -> bool {
        self.names.iter().any(|ours| ours == name)
            || name.parse().is_ok_and(|to: IpAddr| to.is_loopback() || !self.address.is_loopback())
    }
}

/// A header that is not text is there all the same, and equals nothing.
fn text<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers().get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Without the port, which a tunnel or a container changes.
fn name_of(host: &str) -> Option<String> {
    let authority: Authority = host.parse().ok().filter(|_| !host.contains('@'))?;
    Some(authority.host().trim_matches(['[', ']']).to_ascii_lowercase())
}

/// Whether a person is opening a page.
fn is_visit(request: &Request) -> bool {
    request.method() == Method::GET
        && text(request, "accept").is_some_and(|accept| accept.starts_with("text/html"))
}

fn is_from_another_site(request: &Request, host: &str) -> bool {
    match text(request, "origin") {
        Some(origin) => !(origin.strip_prefix("http://").or(origin.strip_prefix("https://")))
            .is_some_and(|origin| origin.eq_ignore_ascii_case(host)),
        // An image or a script is fetched with no origin. A link from elsewhere may be followed.
        None => {
            matches!(text(request, "sec-fetch-site"), Some("cross-site" | "same-site"))
                && text(request, "sec-fetch-dest") != Some("document")
        }
    }
}

fn without_token(uri: &Uri) -> String {
    let pairs = uri.query().unwrap_or_default().split('&');
    let query = pairs.filter(|pair| !pair.starts_with("token=")).collect::<Vec<_>>().join("&");
    // A second slash would make it the address of another host.
    let path = uri.path().trim_start_matches(['/', '\\']);
    if query.is_empty() { format!("/{path}") } else { format!("/{path}?{query}") }
}
