//! From the address that a user writes to the URL that is posted to.

use std::fmt;
use std::net::IpAddr;

use anyhow::{Context, Result};
use ureq::http::Uri;

use crate::spec::without_secrets;
use crate::wire::Format;

#[derive(Clone)]
pub struct Endpoint {
    pub url: Uri,
    pub format: Format,
}

impl Endpoint {
    /// Takes a server's root, its base URL or a full route. A full route overrides `format`.
    pub fn parse(address: &str, format: Format) -> Result<Endpoint> {
        // The address is not quoted, as it may hold a password.
        Self::complete(address.trim(), format)
            .context("the endpoint is not an http or https URL such as `http://localhost:8000/v1`")
    }

    fn complete(address: &str, format: Format) -> Option<Endpoint> {
        let has_scheme = address.contains("://");
        let base: Uri =
            if has_scheme { address.parse() } else { format!("http://{address}").parse() }.ok()?;
        let scheme = base.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
        let authority = base.authority().filter(|authority| !authority.host().is_empty())?;
        // A mistyped port would otherwise be taken for the scheme's default.
        if authority.port().is_none() && !authority.as_str().ends_with(authority.host()) {
            return None;
        }

        let path = base.path().trim_end_matches('/');
        let (format, path) = match Format::ALL.into_iter().find(|it| path.ends_with(it.route())) {
            Some(format) => (format, path.to_owned()),
            None if path.split('/').any(is_version) => {
                (format, format!("{path}{}", format.route()))
            }
            None => (format, format!("{path}/v1{}", format.route())),
        };
        let query = base.query().map(|query| format!("?{query}")).unwrap_or_default();
        let url = format!("{scheme}://{authority}{path}{query}").parse().ok()?;
        let endpoint = Endpoint { url, format };
        // Plain HTTP is assumed only where it cannot expose a key.
        (has_scheme || endpoint.is_loopback()).then_some(endpoint)
    }

    /// The same for every way to write one address. A password is no part of it.
    pub fn identity(&self) -> String {
        let path = self.url.path_and_query().map_or("", |path| path.as_str());
        without_secrets(&format!("{}{path}", self.origin()))
    }

    pub fn origin(&self) -> String {
        let scheme = self.url.scheme_str().unwrap_or_default();
        let port = self.url.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
        let host = self.url.host().unwrap_or_default().to_lowercase();
        let is_localhost = ["127.0.0.1", "[::1]", "0.0.0.0"].contains(&&*host);
        format!("{scheme}://{}:{port}", if is_localhost { "localhost" } else { &host })
    }

    /// On this machine, or on its own network.
    pub fn is_private(&self) -> bool {
        let host = self.url.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
        self.is_loopback()
            || match host.parse() {
                Ok(IpAddr::V4(ip)) => ip.is_private() || ip.is_link_local(),
                Ok(IpAddr::V6(ip)) => ip.is_unique_local() || ip.is_unicast_link_local(),
                Err(_) => (host.rsplit_once('.'))
                    .is_none_or(|(_, domain)| ["local", "internal", "lan"].contains(&domain)),
            }
    }

    pub fn is_openai_chat(&self) -> bool {
        self.format == Format::Chat
            && self.url.host().is_some_and(|host| host.eq_ignore_ascii_case("api.openai.com"))
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.url)
    }
}

pub fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    // Servers print `0.0.0.0` as their address, and it leads to this machine too.
    host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
}

/// Such as `v1` or `v1beta`.
fn is_version(segment: &str) -> bool {
    matches!(segment.as_bytes(), [b'v', b'0'..=b'9', ..])
}

/// The URL without its credentials and query, where secrets may be.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Endpoint { url, .. } = self;
        let (scheme, host) = (url.scheme_str().unwrap_or_default(), url.host().unwrap_or_default());
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        write!(f, "{scheme}://{host}{port}{}", url.path())
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(address: &str) -> Endpoint {
        Endpoint::parse(address, Format::Chat).unwrap()
    }

    #[test]
    fn an_address_is_completed_to_a_route() {
        let cases = [
            ("http://host:81", "http://host:81/v1/chat/completions"),
            (" http://host/v1/ ", "http://host/v1/chat/completions"),
            ("https://host/api", "https://host/api/v1/chat/completions"),
            ("https://host/v1beta/openai/", "https://host/v1beta/openai/chat/completions"),
            ("https://host/chat/completions/", "https://host/chat/completions"),
            ("https://host/v1?version=2", "https://host/v1/chat/completions?version=2"),
            ("localhost:81", "http://localhost:81/v1/chat/completions"),
            ("http://[::1]", "http://[::1]/v1/chat/completions"),
        ];
        for (address, url) in cases {
            assert_eq!(parse(address).url, url);
        }
    }

    #[test]
    fn a_full_route_picks_the_format() {
        assert_eq!(parse("http://host/v1/messages").format, Format::Anthropic);
        assert_eq!(parse("http://host/v1/responses").format, Format::Responses);
    }

    #[test]
    fn other_addresses_are_refused() {
        for address in ["", "host/v1", "ftp://host", "http://", "http://:81", "http://host:99999"] {
            assert!(Endpoint::parse(address, Format::Chat).is_err(), "{address}");
        }
    }

    #[test]
    fn loopback_is_told_by_the_host() {
        for host in ["LOCALHOST", "127.0.0.2:81", "[::1]:81", "0.0.0.0"] {
            assert!(parse(&format!("http://{host}")).is_loopback(), "{host}");
        }
        assert!(!parse("http://localhost.example").is_loopback());
    }

    #[test]
    fn secrets_in_an_address_are_not_shown() {
        let endpoint = parse("https://me:secret@host/v1?key=secret");
        assert_eq!(format!("{endpoint:?}"), "https://host/v1/chat/completions");
    }
}
