//! What people and programs write, read as they meant it; and files that are complete or absent.

mod child;
pub mod config;
mod digest;
pub mod files;
pub mod sheet;
mod side_by_side;
pub mod text;

pub use child::wait_or_kill;
pub use digest::{digest, random_id};
pub use side_by_side::{for_each_side_by_side, side_by_side};

/// The version of soundstage.
pub const HOST: &str = env!("CARGO_PKG_VERSION");

/// The one release whose rows and journals do not name their version.
pub fn first_release() -> String {
    "1.0.0".into()
}
