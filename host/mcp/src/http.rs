//! Streamable HTTP.

use std::sync::Arc;

use axum::Router;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use soundstage_server::MAX_MESSAGE_BYTES;

use crate::Server;

/// The route of the HTTP endpoint.
pub const PATH: &str = "/mcp";

impl Server {
    /// For [`soundstage_server::serve`], whose guards stand in for rmcp's own.
    pub fn router(&self) -> Router {
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(MAX_MESSAGE_BYTES);
        let (server, sessions) = (self.clone(), Arc::new(NeverSessionManager::default()));
        let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
        Router::new().route_service(PATH, service)
    }
}
