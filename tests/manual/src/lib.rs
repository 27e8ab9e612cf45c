//! The pages of the manual that hold Rust, so that each block is a doctest.

#![cfg(doctest)]

#[doc = include_str!("../../../docs/start/writing-a-pack.md")]
mod writing_a_pack {}

#[doc = include_str!("../../../docs/guides/agents.md")]
mod agents {}

#[doc = include_str!("../../../docs/guides/conversations.md")]
mod conversations {}

#[doc = include_str!("../../../docs/guides/suites.md")]
mod suites {}

#[doc = include_str!("../../../docs/guides/families.md")]
mod families {}

#[doc = include_str!("../../../docs/guides/experiments.md")]
mod experiments {}

#[doc = include_str!("../../../docs/guides/gui.md")]
mod gui {}

#[doc = include_str!("../../../docs/guides/societies.md")]
mod societies {}

#[doc = include_str!("../../../docs/reference/judging.md")]
mod judging {}

#[doc = include_str!("../../../docs/reference/standard-apps.md")]
mod standard_apps {}
