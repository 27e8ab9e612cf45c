//! The pages of the manual that hold Rust, so that each block is a doctest.

#![cfg(doctest)]

#[doc = include_str!("../../../docs/agents.md")]
mod agents {}

#[doc = include_str!("../../../docs/gui.md")]
mod gui {}

#[doc = include_str!("../../../docs/judging.md")]
mod judging {}

#[doc = include_str!("../../../docs/modules.md")]
mod modules {}

#[doc = include_str!("../../../docs/procedures.md")]
mod procedures {}

#[doc = include_str!("../../../docs/standard-apps.md")]
mod standard_apps {}

#[doc = include_str!("../../../docs/writing-a-pack.md")]
mod writing_a_pack {}
