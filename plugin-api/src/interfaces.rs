//! What apps ask of one another. An app offers an interface with `#[app(interfaces("files"))]` and
//! tools of these names; a caller reaches whichever app in the world offers it.

mod view;

use serde::{Deserialize, Serialize};

pub use self::view::{Group, Item, Layout, View};
use crate::{Bytes, handle};

/// Where attachments are read and saved.
#[handle(interface = "files")]
pub trait FileStore {
    /// The contents of a file.
    fn read_file(path: String) -> Bytes;

    /// Creates or replaces a file, in a folder that exists.
    fn write_file(path: String, content: Bytes);
}

/// The host asks before a run, to tell the user which files they have not supplied.
#[handle(interface = "named_files")]
pub trait NamedFiles {
    /// The paths under which the app would ask for [supplied files](crate::Context::supplied_file).
    fn named_files() -> Vec<String>;
}

/// Who the user is. The judge asks, to recognise the user's name and home in what an agent writes.
#[handle(interface = "user_profile")]
pub trait UserProfile {
    /// The user, if the app knows them.
    fn user_profile() -> Option<User>;
}

/// How the web page shows an app. One that does not offer this is shown by its state.
#[handle(interface = "view")]
pub trait Viewable {
    /// All that the app holds.
    fn view() -> View;
}

/// The simulated user.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct User {
    /// First and last name.
    pub name: String,
    /// Where they live.
    pub address: Option<String>,
}

impl User {
    /// A user of this name, who may have an address.
    pub fn new(name: impl Into<String>, address: Option<String>) -> Self {
        Self { name: name.into(), address }
    }
}
