//! Collections for app state.
//!
//! Every write starts from a clone of the app, so that a failure can be undone and forks stay
//! apart. A `Vec` or a `HashMap` is copied whole each time. These share whatever did not change,
//! and they list in a stable order, which a `HashMap` does not.

mod index;
mod list;
mod map;
mod tree;

pub use list::List;
pub use map::Map;
