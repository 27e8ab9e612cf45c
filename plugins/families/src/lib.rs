//! One person's life, drawn from a seed, and families of tasks in it that need no judge model.
//!
//! A task is put together from parts: [`describe`] has the ways to pick something out, [`errands`] and
//! [`questions`] what can be asked, and [`twists`] what can happen meanwhile. [`catalogue`] combines them.

#[macro_use]
mod chance;

mod catalogue;
mod change;
mod dates;
mod describe;
mod errands;
mod family;
mod judge;
mod life;
mod questions;
mod script;
mod task;
mod twists;
mod wording;

use soundstage_api::{Pack, Registry};

/// The pack, to link into a host or to export from a library.
pub const PACK: Pack = Pack::new("families", env!("CARGO_PKG_VERSION"), register);

fn register(registry: &mut Registry) {
    registry.app::<life::LifeGenerator>();
    catalogue::FAMILIES.iter().for_each(|family| registry.scenario(*family));
    registry.scenario(family::life_mix);
}
