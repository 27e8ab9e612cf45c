//! An API key, kept out of everything that is printed or saved.

use std::fmt;

use anyhow::{Result, ensure};

/// Local servers are given words such as `none` or `placeholder`, which a model may write too.
const SHORTEST_REAL_KEY: usize = 12;

#[derive(Clone)]
pub struct Key {
    /// The variable or the header that it came from.
    variable: String,
    secret: String,
}

impl Key {
    pub fn new(variable: &str, value: &str) -> Result<Key> {
        let secret = value.trim().to_owned();
        ensure!(
            !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic()),
            "{variable} does not hold a key, which is printable ASCII without spaces; copy it again"
        );
        Ok(Key { variable: variable.into(), secret })
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    pub fn is_real(&self) -> bool {
        self.secret.len() >= SHORTEST_REAL_KEY
    }

    /// Whether showing the text would give a real key away.
    pub fn is_exposed_by(&self, text: &str) -> bool {
        self.is_real() && text.contains(&self.secret)
    }

    /// The text with the variable's name wherever the key was.
    pub fn redact(&self, text: &str) -> String {
        text.replace(&self.secret, &format!("{self:?}"))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "${}", self.variable)
    }
}
