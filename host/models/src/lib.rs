//! A blocking client for hosted and local language models.
//!
//! A [`Client`] takes a [`Conversation`](soundstage_api::model::Conversation) and returns a
//! [`Completion`] or an [`Error`] that names a cure. It retries what can clear by itself, sends no more
//! at once than its server takes, and its key appears in nothing that it returns.

mod client;
mod dotenv;
mod endpoint;
mod error;
mod http;
mod key;
mod limiter;
mod provider;
mod retry;
#[cfg(feature = "scripted")]
pub mod scripted;
mod spec;
mod status;
mod target;
mod wire;

pub use client::{Client, Completion};
pub use dotenv::variable;
pub use error::{Error, ErrorKind};
pub use spec::ModelSpec;
pub use status::check as check_status;
pub use wire::Format;
pub use wire::tools::Names as ToolNames;
