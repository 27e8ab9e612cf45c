//! The kinds of run, as a [`Manifest`](crate::store::Manifest) names them.

pub const BENCH: &str = "bench";
pub const EXPERIMENT: &str = "experiment";
pub const SOCIETY: &str = "society";
/// Episodes that MCP clients played, added one at a time.
pub const MCP: &str = "mcp";
