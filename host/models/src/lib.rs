//! A blocking client for hosted and local language models.
//!
//! A [`Client`] takes a [`Conversation`](soundstage_api::model::Conversation) and returns a
//! [`Completion`] or an [`Error`] that names a cure. It retries what can clear by itself, sends no more
//! at once than its server takes, and its key appears in nothing that it returns.

mod budget;
mod client;
mod dotenv;
mod endpoint;
mod error;
mod header;
mod http;
pub mod judge;
mod key;
mod limiter;
mod provider;
mod retry;
mod spec;
mod status;
mod target;
mod truncation;
mod wire;

pub use budget::{Budget, CacheRates, Charge, Payer, Price, Prices, Stop};
pub use client::{Client, Completion};
pub use dotenv::variable;
pub use endpoint::is_loopback;
pub use error::{Error, ErrorKind};
pub use header::Header;
pub use http::tls_config;
pub use spec::{Access, ModelSpec, names_a_secret, without_secrets};
pub use status::check as check_status;
pub use wire::shown::Shape;
pub use wire::thoughts::without_thoughts;
pub use wire::tools::Names as ToolNames;
pub use wire::{Format, usage};
