//! The standard apps, written against `soundstage-api` like any other pack.
//!
//! Their tools, results and saved states are those of the apps in Gaia2's files. Their handles and
//! records are in [`soundstage_api::apps`].

// The apps.
mod apartments;
mod cabs;
mod calendar;
mod city;
mod contacts;
mod conversation;
mod email;
mod files;
mod messaging;
mod reminders;
mod shopping;
mod system;
mod user_interface;

// What they share.
mod attachments;
mod dates;
mod noise;
mod notify;
mod paging;
mod records;
mod search;
mod view;

#[cfg(test)]
mod tests;

use soundstage_api::{Alias, App, Pack, Registry};

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("standard-apps", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.app::<user_interface::UserInterface>();
    registry.app::<conversation::UserConversation>();
    registry.app::<system::System>();
    registry.app::<reminders::Reminders>();
    registry.app::<messaging::MessagingV1>();
    registry.app::<files::VirtualFiles>();

    // A scenario file may leave out an app's class, so the usual app names are classes too.
    with_aliases::<apartments::Apartments>(registry, &["RentAFlat"]);
    with_aliases::<cabs::Cabs>(registry, &["Cabs"]);
    with_aliases::<calendar::Calendar>(registry, &["Calendar"]);
    with_aliases::<city::City>(registry, &["City"]);
    with_aliases::<contacts::Contacts>(registry, &["Contacts"]);
    with_aliases::<email::EmailClient>(registry, &["EmailClientApp", "Mail", "Emails"]);
    with_aliases::<files::Files>(registry, &["Files"]);
    with_aliases::<messaging::Messaging>(registry, &["Messages", "Chats"]);
    with_aliases::<shopping::Shopping>(registry, &["Shopping"]);
    registry.alias::<contacts::Contacts>(Alias::named("InternalContacts").hidden_from_agent());
}

fn with_aliases<A: App>(registry: &mut Registry, aliases: &[&'static str]) {
    registry.app::<A>();
    for alias in aliases {
        registry.alias::<A>(Alias::named(alias));
    }
}
