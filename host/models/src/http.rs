//! One HTTP exchange, bounded in time and size.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy, Timeout};

use crate::error::{Error, ErrorKind};
use crate::limiter::MOST_AT_ONCE;
use crate::target::Target;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_RESPONSE_MIB: u64 = 8;
/// Each few letters of a stream come in an event of their own.
const MAX_STREAM_MIB: u64 = 64;
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 86_400);

/// Requests to servers that may answer one at a time. An agent and its judge often share one.
static QUEUED: AtomicU32 = AtomicU32::new(0);

pub struct Transport {
    agent: Agent,
    url: Uri,
    headers: Vec<(String, String)>,
    timeout: Duration,
    may_queue: bool,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

/// Trusts the authorities that the system does.
pub fn tls_config() -> TlsConfig {
    TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build()
}

impl Transport {
    /// The user's headers take the place of `own` ones of the same name.
    pub fn to(target: &Target, own: Vec<(&'static str, String)>) -> Transport {
        let config = Agent::config_builder()
            .proxy(if target.endpoint.is_loopback() { None } else { Proxy::try_from_env() })
            .tls_config(tls_config())
            // A redirect could carry the key to another host.
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections(MOST_AT_ONCE)
            .max_idle_connections_per_host(MOST_AT_ONCE)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .user_agent(concat!("soundstage/", env!("CARGO_PKG_VERSION")));
        let added = &target.spec.access.headers;
        let own = own.into_iter().filter(|(name, _)| added.iter().all(|it| it.name != *name));
        let headers = (own.map(|(name, value)| (name.to_owned(), value)))
            .chain(added.iter().map(|header| (header.name.to_string(), header.value.clone())));
        Transport {
            agent: config.build().into(),
            url: target.endpoint.url.clone(),
            headers: headers.collect(),
            timeout: target.timeout(),
            may_queue: !target.is_hosted(),
        }
    }

    /// Each request that may be ahead in the server's queue adds its time to this one's, so that
    /// whether a reply comes in time does not depend on how many are asked for at once.
    pub fn post(&self, json: &str, is_stream: bool) -> Result<Response, Error> {
        let place = u32::from(self.may_queue);
        let ahead = QUEUED.fetch_add(place, Ordering::Relaxed) * place;
        let timeout = self.timeout.saturating_mul(ahead + 1).min(LONGEST_TIMEOUT);
        let most_mib = if is_stream { MAX_STREAM_MIB } else { MAX_RESPONSE_MIB };
        let response = self.exchange(json, timeout, most_mib);
        QUEUED.fetch_sub(place, Ordering::Relaxed);
        response.map_err(|error| match error {
            ureq::Error::BodyExceedsLimit(_) => {
                Error::new(ErrorKind::Malformed, format!("the response is over {most_mib} MiB"))
            }
            ureq::Error::Timeout(Timeout::Global) => {
                Error::new(ErrorKind::TimedOut, format!("no whole reply came in {timeout:?}"))
            }
            other if other.to_string().contains("invalid peer certificate") => {
                Error::new(ErrorKind::Untrusted, other.to_string())
            }
            ureq::Error::Io(error) => Error::new(ErrorKind::Unreachable, error.to_string()),
            other => Error::new(ErrorKind::Unreachable, other.to_string()),
        })
    }

    fn exchange(
        &self,
        json: &str,
        timeout: Duration,
        most_mib: u64,
    ) -> Result<Response, ureq::Error> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let request = request.config().timeout_global(Some(timeout)).build();
        let (head, body) = request.send(json)?.into_parts();
        let body = body.into_with_config().limit(most_mib << 20).read_to_vec()?;
        let body = String::from_utf8_lossy(&body).into_owned();
        Ok(Response { status: head.status.as_u16(), headers: head.headers, body })
    }
}
