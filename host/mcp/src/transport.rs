//! Standard input and output, and streamable HTTP.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::Router;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use soundstage_server::{MAX_MESSAGE_BYTES, interruption};
use soundstage_text::printable_json;
use tokio::io::{AsyncBufReadExt, BufReader, DuplexStream};

use crate::Server;

/// The route of the HTTP endpoint.
pub const PATH: &str = "/mcp";
const CHUNK_BYTES: usize = 64 << 10;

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

    /// Serves until standard input ends, `output` is closed, or Ctrl-C.
    pub fn serve_stdio(&self, output: impl Write) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            let (writer, written) = tokio::io::duplex(CHUNK_BYTES);
            let interrupted = interruption()?;
            let conversation = tokio::spawn(self.clone().converse(writer));
            tokio::select! {
                has_ended = copy(written, output) => if has_ended { conversation.await? } else { Ok(()) },
                () = interrupted => Ok(()),
            }
        });
        // A read of standard input cannot be called off.
        runtime.shutdown_background();
        served
    }

    async fn converse(self, writer: DuplexStream) -> Result<()> {
        let transport = AsyncRwTransport::new_server(tokio::io::stdin(), writer)
            .with_max_line_length(MAX_MESSAGE_BYTES);
        match self.serve(transport).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            running => {
                running.context("the client does not speak MCP")?.waiting().await?;
                Ok(())
            }
        }
    }
}

/// Whether all was copied.
async fn copy(from: DuplexStream, mut to: impl Write) -> bool {
    let mut messages = BufReader::new(from).lines();
    while let Ok(Some(message)) = messages.next_line().await {
        let line = printable_json(message) + "\n";
        if to.write_all(line.as_bytes()).and_then(|()| to.flush()).is_err() {
            return false;
        }
    }
    true
}
