//! One episode as tools for any MCP client.
//!
//! The episode belongs to the process, not to a protocol session: the newest revision of MCP has none,
//! and a client that reconnects finds the world as it left it.

mod batch;
mod handler;
mod http;
mod pictures;
mod session;
mod stdio;

pub use handler::Server;
pub use http::PATH;
pub use session::OnVerdict;
