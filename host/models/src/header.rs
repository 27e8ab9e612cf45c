//! A header that the user adds to every request.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Result};
use ureq::http::{HeaderName, HeaderValue};

use crate::key::Key;

/// Its value may be a key, and is kept as one.
#[derive(Clone, PartialEq)]
pub struct Header {
    pub(crate) name: HeaderName,
    pub(crate) value: String,
}

impl Header {
    /// The last word of the value, as in `Bearer KEY`.
    pub(crate) fn key(&self) -> Option<Key> {
        Key::new(self.name.as_str(), self.value.rsplit(' ').next()?).ok().filter(Key::is_real)
    }
}

impl FromStr for Header {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let header = text.split_once(':').and_then(|(name, value)| {
            HeaderValue::from_str(value.trim()).ok()?;
            Some(Self { name: name.trim().parse().ok()?, value: value.trim().into() })
        });
        header.context("a header is written `NAME: VALUE`, on one line")
    }
}

impl fmt::Debug for Header {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(f)
    }
}
