//! Collections for app state.
//!
//! Every write starts from a clone of the app, so that a failure can be undone and forks stay
//! apart. A `Vec` or a `HashMap` is copied whole each time. These share whatever did not change,
//! and they list in a stable order, which a `HashMap` does not.

mod index;
mod list;
mod map;
mod tree;

use std::sync::Arc;

pub use list::List;
pub use map::Map;

/// A copy raises each slot's count of owners, and waits for memory at each in turn. To read them all
/// first is to wait once.
fn unshare<S: Clone>(slots: &mut Arc<[S]>, owners: impl Fn(&S) -> usize) -> &mut [S] {
    std::hint::black_box(slots.iter().map(owners).fold(0, usize::wrapping_add));
    Arc::make_mut(slots)
}
