//! `serve` and `mcp`, through real sockets and pipes.

mod breakage;
pub mod client;
mod episodes;
mod guards;
mod mcp;
mod slots;
