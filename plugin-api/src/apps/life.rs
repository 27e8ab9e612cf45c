//! One person's life, drawn from the seed, to fill the standard apps with.
//!
//! ```
//! use soundstage_api::apps::Contacts;
//! use soundstage_api::prelude::*;
//!
//! fn world(stage: &mut Stage) -> Result<()> {
//!     stage.starts_at("2025-03-10 08:00:00")?;
//!     let mut life = stage.draw_life(20)?;
//!     life.contacts[0].job = Some("astronaut".into());
//!     stage.add_life(&life)?;
//!     let contacts = Contacts::named("Contacts");
//!     let astronaut = stage.run(contacts.get_contact(&life.contacts[0].contact_id))?;
//!     Ok(())
//! }
//! ```

use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::calendar::CalendarEvent;
use super::contacts::Contact;
use super::email::Email;
use super::messaging::Conversation;
use super::shopping::{Order, Product};
use crate::wire::Object;
use crate::{AppClass, Stage, handle};

/// What [`Stage::draw_life`] adds. Agents have none of its tools.
#[handle(class = "LifeGenerator")]
pub trait LifeGenerator {
    fn draw(size: u32) -> Life;
    /// The state of each app, by a name that is also its class. It takes a [`Life`].
    fn states(life: Object) -> Object;
}

/// Records that refer to the same people, meetings and purchases. Change them as you like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Life {
    pub user: Contact,
    /// In chats, a person's user id is their phone number.
    pub contacts: Vec<Contact>,
    pub inbox: Vec<Email>,
    pub sent: Vec<Email>,
    pub chats: Vec<Conversation>,
    pub events: Vec<CalendarEvent>,
    pub products: Vec<Product>,
    pub orders: Vec<Order>,
    /// From path to text. A path that ends in `/` is an empty folder.
    pub files: IndexMap<String, String>,
}

impl Stage<'_> {
    /// Draws a life with so many contacts, from 1 to 2,000, around the start, which must have been set.
    pub fn draw_life(&mut self, size: u32) -> Result<Life> {
        let generator = self.add::<LifeGenerator>()?;
        self.run(generator.draw(size))
    }

    /// Adds the apps `Contacts`, `Emails`, `Chats`, `Calendar`, `Shopping` and `Files` with what
    /// [`Self::draw_life`] gave. Their handles are `EmailClient::named("Emails")` and so on.
    pub fn add_life(&mut self, life: &Life) -> Result<()> {
        let states = self.run(LifeGenerator::handle().states(serde_json::to_value(life)?))?;
        states.into_iter().try_for_each(|(name, state)| self.add_class(&name, &name, Some(state)))
    }
}
