//! Handles of the standard apps, and the records that their tools return.
//!
//! The apps themselves are a pack like any other, built into `soundstage`. A handle only names their
//! tools, so using one links none of their code, and the compiler still catches a misspelt tool.
//! `soundstage show CLASS` prints what each tool does.

// The fields of a record are those of Gaia2's files; one has a comment where its name is not enough.
#![allow(missing_docs)]

pub mod system;
pub mod user_interface;

pub use system::System;
pub use user_interface::UserInterface;
