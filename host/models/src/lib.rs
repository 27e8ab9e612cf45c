//! A blocking client for hosted and local language models.
//!
//! A [`Client`] takes a [`Conversation`] and returns a whole [`Reply`] or an [`Error`] that names a
//! cure. It retries what can clear by itself, and its key appears in nothing that it returns.

mod client;
mod conversation;
mod dotenv;
mod endpoint;
mod error;
mod http;
mod key;
mod provider;
mod retry;
#[cfg(feature = "scripted")]
pub mod scripted;
mod status;
mod wire;

pub use client::{Client, ModelSpec};
pub use conversation::{Conversation, Message, Reply, Usage};
pub use error::{Error, ErrorKind};
