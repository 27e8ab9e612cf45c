//! The standard apps, written against `soundstage-api` like any other pack.
//!
//! Their tools, results and saved states are those of the apps in Gaia2's files. Their handles and
//! records are in [`soundstage_api::apps`].

mod system;
mod user_interface;

use soundstage_api::{Pack, Registry};

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("standard-apps", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.app::<user_interface::UserInterface>();
    registry.app::<system::System>();
}
