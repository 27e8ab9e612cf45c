//! The secret that a client shows, in whichever way it can.

use anyhow::{Result, ensure};
use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, COOKIE};
use base64::prelude::{BASE64_STANDARD, Engine};
use soundstage_formats::random_id;

pub struct Token {
    text: String,
    /// Browsers share cookies between a host's ports, so the name holds ours.
    cookie_name: String,
}

impl Token {
    pub fn given(text: &str, port: u16) -> Result<Self> {
        ensure!(
            !text.is_empty()
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c)),
            "the token must fit in an address: use letters, digits, `-`, `.`, `_` and `~`"
        );
        Ok(Self { text: text.into(), cookie_name: format!("soundstage-{port}") })
    }

    pub fn random(port: u16) -> Result<Self> {
        Self::given(&random_id()?, port)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn cookie(&self) -> String {
        format!("{}={}; Path=/; HttpOnly; SameSite=Lax", self.cookie_name, self.text)
    }

    pub fn is_in_query(&self, request: &Request) -> bool {
        let pairs = request.uri().query().unwrap_or_default().split('&');
        pairs.filter_map(|pair| pair.strip_prefix("token=")).any(|shown| self.is(shown))
    }

    pub fn is_in_headers(&self, request: &Request) -> bool {
        let values =
            |name| request.headers().get_all(name).iter().filter_map(|value| value.to_str().ok());
        let mut cookies = values(COOKIE)
            .flat_map(|cookies| cookies.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='));
        values(AUTHORIZATION).filter_map(credential).any(|shown| self.is(&shown))
            || cookies.any(|(name, shown)| name == self.cookie_name && self.is(shown))
    }

    /// Hashes are compared in constant time.
    fn is(&self, shown: &str) -> bool {
        blake3::hash(shown.as_bytes()) == blake3::hash(self.text.as_bytes())
    }
}

/// A bearer token, or the password of `http://NAME:TOKEN@host` for clients that take only an address.
fn credential(authorization: &str) -> Option<String> {
    let (scheme, value) = authorization.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(value.trim().into()),
        "basic" => {
            let pair = String::from_utf8(BASE64_STANDARD.decode(value.trim()).ok()?).ok()?;
            Some(pair.split_once(':')?.1.into())
        }
        _ => None,
    }
}
