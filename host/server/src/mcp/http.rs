//! Streamable HTTP.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;

use crate::MAX_MESSAGE_BYTES;
use crate::mcp::{Server, batch};

/// The route of the HTTP endpoint.
pub const PATH: &str = "/mcp";

impl Server {
    /// For [`crate::serve`], whose guards stand in for rmcp's own.
    pub fn router(&self) -> Router {
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_MESSAGE_BYTES);
        let (server, sessions) = (self.clone(), Arc::new(NeverSessionManager::default()));
        let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
        Router::new().route_service(PATH, service).layer(middleware::from_fn(split_batch))
    }
}

/// Sends on each message of a batch as a request of its own.
async fn split_batch(request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, MAX_MESSAGE_BYTES).await else {
        return StatusCode::PAYLOAD_TOO_LARGE.into_response();
    };
    let Some(messages) = batch::parse(&body) else {
        return next.run(Request::from_parts(head, body.into())).await;
    };
    head.headers.remove(header::CONTENT_LENGTH);
    let send = move |message: String, id: Option<Value>| {
        let (request, next) =
            (Request::from_parts(head.clone(), Body::from(message)), next.clone());
        async move {
            let (response, id) = (next.run(request).await, id?);
            let body = to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            let refusal = |_| batch::refusal(id, String::from_utf8_lossy(&body));
            Some(serde_json::from_slice(&body).unwrap_or_else(refusal))
        }
    };
    match batch::answer(messages, send).await {
        Some(answers) => Json(answers).into_response(),
        None => StatusCode::ACCEPTED.into_response(),
    }
}
