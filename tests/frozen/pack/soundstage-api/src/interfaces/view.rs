//! An app's contents, laid out for a person.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// What an app holds. All of its text is shown as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// How the items are drawn.
    pub layout: Layout,
    /// In the order in which they are listed.
    pub groups: Vec<Group>,
}

impl View {
    /// A view of these groups.
    pub fn new(layout: Layout, groups: impl IntoIterator<Item = Group>) -> Self {
        Self { layout, groups: groups.into_iter().collect() }
    }

    /// A view with one group, which needs no name.
    pub fn of_items(layout: Layout, items: impl IntoIterator<Item = Item>) -> Self {
        Self::new(layout, [Group::new("", "", items)])
    }
}

/// The kinds of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layout {
    /// Groups are folders, and items are letters.
    Inbox,
    /// Items are appointments, drawn by day.
    Calendar,
    /// Groups are threads, and items are messages.
    Conversations,
    /// Items are people.
    Contacts,
    /// Groups are folders, titled by their paths, and items are files.
    Files,
}

/// A folder, a thread, or whatever else holds items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// The same for as long as the group exists.
    pub id: String,
    /// Its name.
    pub title: String,
    /// What it holds.
    pub items: Vec<Item>,
}

impl Group {
    /// A group of these items.
    pub fn new(
        id: impl Into<String>,
        title: impl Into<String>,
        items: impl IntoIterator<Item = Item>,
    ) -> Self {
        Self { id: id.into(), title: title.into(), items: items.into_iter().collect() }
    }
}

/// One email, appointment, message, person or file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    id: String,
    title: String,
    from: String,
    text: String,
    time: Option<f64>,
    end: Option<f64>,
    unread: bool,
    own: bool,
    fields: IndexMap<String, String>,
}

impl Item {
    /// The id stays the same when the item changes, which is how changes are found.
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self { id: id.into(), title: title.into(), ..Self::default() }
    }

    /// Who wrote it.
    pub fn from(self, from: impl Into<String>) -> Self {
        Self { from: from.into(), ..self }
    }

    /// Its body.
    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    /// When it was written, or when it begins, in Unix seconds.
    pub fn at(self, time: f64) -> Self {
        Self { time: Some(time), ..self }
    }

    /// When it ends.
    pub fn until(self, end: f64) -> Self {
        Self { end: Some(end), ..self }
    }

    /// Whether nobody has opened it yet.
    pub fn unread(self, unread: bool) -> Self {
        Self { unread, ..self }
    }

    /// Whether it is the user's own message or card.
    pub fn own(self, own: bool) -> Self {
        Self { own, ..self }
    }

    /// A labelled detail. One with no value is left out.
    pub fn field(mut self, label: impl Into<String>, value: impl Into<String>) -> Self {
        let value = Some(value.into()).filter(|value| !value.is_empty());
        self.fields.extend(value.map(|value| (label.into(), value)));
        self
    }
}
