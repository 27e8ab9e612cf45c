//! The kinds of run, as a [`Manifest`](crate::store::Manifest) names them.

pub const BENCH: &str = "bench";
pub const EXPERIMENT: &str = "experiment";
pub const SOCIETY: &str = "society";
/// Episodes that MCP clients played, added one at a time.
pub const MCP: &str = "mcp";
/// The same for those that were played on the web page.
pub const PAGE: &str = "page";

/// Whether servers add to such a run at any time. No command plays it again.
pub fn is_shared(kind: &str) -> bool {
    [MCP, PAGE].contains(&kind)
}
