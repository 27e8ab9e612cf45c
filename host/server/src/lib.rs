//! Serves HTTP under the guards that every door shares.
//!
//! A door builds an [`axum::Router`] and hands it to [`serve`]. No request reaches that router unless
//! its `Host` and `Origin` are the server's own, it has the token if one is needed, and it is of a
//! bounded size.

mod guard;
pub mod gui;
mod listen;
pub mod mcp;
pub mod openenv;
mod token;
pub mod workspace;

pub use guard::{MAX_MESSAGE_BYTES, bounded, refusal};
pub use listen::{Address, Listen, allow_many_open_files, exit_on_ctrl_c, interruption, serve};
use soundstage_episode::Action;

/// A client's wait, if it is within the limit; with no seconds, until the next notification.
fn wait(seconds: Option<f64>) -> anyhow::Result<Action> {
    const YEAR: f64 = 366.0 * 86_400.0;
    let is_within = seconds.is_none_or(|seconds| (0.0..=YEAR).contains(&seconds));
    anyhow::ensure!(is_within, "`seconds` must be from 0 to {YEAR}, which is a year");
    Ok(seconds.map_or(Action::Idle, Action::Wait))
}
