//! Handles of the standard apps, and the records that their tools return.
//!
//! The apps themselves are a pack like any other, built into `soundstage`. A handle only names their
//! tools, so using one links none of their code, and the compiler still catches a misspelt tool.
//! `soundstage show CLASS` prints what each tool does.
//!
//! Dates in arguments are `YYYY-MM-DD HH:MM:SS`; times in records are Unix seconds. A record that
//! is passed to a tool may leave its id empty, and is then given one.

// The fields of a record are those of Gaia2's files; one has a comment where its name is not enough.
#![allow(missing_docs)]

pub mod apartments;
pub mod cabs;
pub mod calendar;
pub mod city;
pub mod contacts;
pub mod conversation;
pub mod email;
pub mod files;
pub mod life;
pub mod messaging;
pub mod messaging_v1;
pub mod reminders;
pub mod shopping;
pub mod system;
pub mod user_interface;

use serde::{Deserialize, Deserializer, Serialize};

pub use apartments::Apartments;
pub use cabs::Cabs;
pub use calendar::Calendar;
pub use city::City;
pub use contacts::Contacts;
pub use conversation::UserConversation;
pub use email::EmailClient;
pub use files::{Files, VirtualFiles};
pub use messaging::Messaging;
pub use messaging_v1::MessagingV1;
pub use reminders::Reminders;
pub use shopping::Shopping;
pub use system::System;
pub use user_interface::UserInterface;

/// Where a page lies in a longer list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PageInfo {
    /// The position of the first entry, and the one after the last.
    pub range: (usize, usize),
    pub total: usize,
}

/// For `#[serde(deserialize_with)]`: scenario files write null for an empty list or an unset flag.
#[doc(hidden)]
pub fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}
