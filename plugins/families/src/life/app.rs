//! The generator as an app, so that a scenario in any language can use it.

use serde_json::value::RawValue;
use soundstage_api::apps::life::Life;
use soundstage_api::prelude::*;
use soundstage_api::wire::Object;

use super::states::{APPS, state};
use super::{MAX_SIZE, Story};
use crate::chance::Chance;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LifeGenerator;

/// Draws one person's life from the seed, to fill the standard apps with. Agents have none of its tools.
#[app]
impl LifeGenerator {
    /// Draw contacts, mail, chats, a calendar, orders and files around the scenario's start.
    #[tool(callers(setup), read)]
    pub fn draw(
        &mut self,
        ctx: &mut Context,
        /// How many contacts, from 1 to 2,000. All else grows with them.
        size: u32,
    ) -> Result<Life> {
        ensure!(
            (1..=MAX_SIZE).contains(&size),
            "a life has from 1 to {MAX_SIZE} contacts, not {size}"
        );
        ensure!(ctx.now() > 0.0, "a life lies around the scenario's start; set `starts_at` first");
        let chance = Chance::new(ctx.random_int(0..=i64::MAX));
        Ok(Story::draw(chance, ctx.now(), size as usize).life)
    }

    /// Get the states of Contacts, Emails, Chats, Calendar, Shopping and Files that hold a life.
    #[tool(callers(setup))]
    pub fn states(
        &self,
        /// What `draw` gave, with any changes.
        life: Object,
    ) -> Result<Map<String, Box<RawValue>>> {
        let life: Life = serde_json::from_value(life.into()).context("that is not a life")?;
        APPS.iter().map(|app| Ok((app.to_string(), state(&life, app)?))).collect()
    }
}
