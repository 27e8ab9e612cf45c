//! Requests to the hub: redirects, retries, and who gets to see the token.

use std::time::Duration;

use anyhow::{Error, anyhow};
use ureq::http::{HeaderValue, Response, Uri};
use ureq::{Agent, Body, Proxy};

use super::Settings;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const READ_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: u32 = 10;
const MAX_RETRIES: u32 = 4;
/// It doubles for each further retry.
const FIRST_WAIT: Duration = Duration::from_secs(1);
/// The hub counts requests in windows of this length.
const MAX_WAIT: Duration = Duration::from_secs(300);

pub enum Failure {
    Offline,
    Missing,
    /// Another try may work, after the wait that the hub asked for, if any.
    Transient {
        cause: Error,
        wait: Option<Duration>,
    },
    Final(Error),
}

impl Failure {
    pub fn transient(cause: impl Into<Error>) -> Failure {
        Failure::Transient { cause: cause.into(), wait: None }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        match failure {
            Failure::Offline => {
                anyhow!("it is not in the cache and HF_HUB_OFFLINE is set; unset it for one run")
            }
            Failure::Missing => anyhow!(
                "the hub answered 404 Not Found; check the data set's name, the revision and the folder"
            ),
            Failure::Transient { cause, .. } => anyhow!(
                "the hub is unavailable ({cause:#}); check the network, HF_ENDPOINT and, for a \
                 private certificate authority, SSL_CERT_FILE, or try later"
            ),
            Failure::Final(cause) => cause,
        }
    }
}

pub struct Client {
    agent: Agent,
    settings: Settings,
}

impl Client {
    pub fn new(settings: Settings) -> Client {
        let is_local =
            settings.endpoint.parse().is_ok_and(|url| soundstage_models::is_loopback(&url));
        let config = Agent::config_builder()
            .proxy(if is_local { None } else { Proxy::try_from_env() })
            .tls_config(soundstage_models::tls_config())
            // ureq would either drop the token on the hub's redirects to itself, or ignore ports.
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_per_read(Some(READ_TIMEOUT))
            .user_agent(concat!("soundstage/", env!("CARGO_PKG_VERSION")));
        Client { agent: config.build().into(), settings }
    }

    pub fn url(&self, route: &str) -> String {
        format!("{}{route}", self.settings.endpoint)
    }

    pub fn with_retries<T>(&self, attempt: impl Fn() -> Result<T, Failure>) -> Result<T, Error> {
        for retry in 0..MAX_RETRIES {
            match attempt() {
                Err(Failure::Transient { wait, .. }) => {
                    let backoff = FIRST_WAIT * (1 << retry);
                    (self.settings.sleep)(wait.unwrap_or(backoff).min(MAX_WAIT));
                }
                settled => return Ok(settled?),
            }
        }
        Ok(attempt()?)
    }

    /// A successful response, after any redirects.
    pub fn get(&self, url: &str) -> Result<Response<Body>, Failure> {
        if self.settings.is_offline {
            return Err(Failure::Offline);
        }
        let mut url = url.to_owned();
        for _ in 0..MAX_REDIRECTS {
            let response = self.send(&url)?;
            match (response.status().as_u16(), header(&response, "location")) {
                (200, _) => return Ok(response),
                (300..400, Some(location)) => url = resolve(&url, location),
                _ => return Err(status_failure(&response)),
            }
        }
        Err(Failure::Final(anyhow!("the hub redirects without end; check HF_ENDPOINT")))
    }

    fn send(&self, url: &str) -> Result<Response<Body>, Failure> {
        let Some(destination) = origin(url) else {
            let cause = anyhow!("the hub's address is not an http(s) URL; check HF_ENDPOINT");
            return Err(Failure::Final(cause));
        };
        let is_hub = origin(&self.settings.endpoint) == Some(destination);
        let mut request = self.agent.get(url);
        if let Some(token) = self.settings.token.as_ref().filter(|_| is_hub) {
            let mut value = HeaderValue::try_from(format!("Bearer {token}")).map_err(|_| {
                Failure::Final(anyhow!("the token holds a control character; set HF_TOKEN again"))
            })?;
            value.set_sensitive(true);
            request = request.header("authorization", value);
        }
        request.call().map_err(Failure::transient)
    }
}

pub fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// Where a link in the answer to `url` leads. The hub's links are whole URLs or start at the root.
pub fn resolve(url: &str, link: &str) -> String {
    match origin(url) {
        Some(origin) if link.starts_with('/') => format!("{origin}{link}"),
        _ => link.to_owned(),
    }
}

/// Scheme, host and port.
fn origin(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    Some(format!("{scheme}://{}", uri.authority()?))
}

fn retry_after(response: &Response<Body>) -> Option<Duration> {
    header(response, "retry-after")?.parse().ok().map(Duration::from_secs)
}

/// When requests are allowed again, from a header such as `"api";r=0;t=25`.
fn reset(response: &Response<Body>) -> Option<Duration> {
    let limits = header(response, "ratelimit")?.split(',').filter_map(|limit| {
        let number = |name| {
            limit.split(';').find_map(|part| part.trim().strip_prefix(name)?.parse::<u64>().ok())
        };
        number("t=").filter(|_| number("r=").unwrap_or(0) == 0)
    });
    // The hub rounds down.
    limits.max().map(|seconds| Duration::from_secs(seconds.saturating_add(1)))
}

/// Leaves the body out, as it might echo the token.
fn status_failure(response: &Response<Body>) -> Failure {
    let status = response.status();
    let cure = match status.as_u16() {
        429 => {
            let cause = anyhow!("it answered {status}; with HF_TOKEN it allows more requests");
            return Failure::Transient { cause, wait: retry_after(response).max(reset(response)) };
        }
        408 | 500.. => {
            let wait = retry_after(response);
            return Failure::Transient { cause: anyhow!("it answered {status}"), wait };
        }
        // The hub does not tell strangers a private data set from a missing one.
        401 | 403 => {
            "check the name, and for a private or gated data set, HF_TOKEN or `hf auth login`"
        }
        404 => return Failure::Missing,
        _ => "check HF_ENDPOINT",
    };
    Failure::Final(anyhow!("the hub answered {status}; {cure}"))
}
