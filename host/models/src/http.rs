//! One HTTP exchange, bounded in time and size.

use std::time::Duration;

use ureq::http::{HeaderMap, Uri};
use ureq::{Agent, Proxy};

use crate::endpoint::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::limiter::MOST_AT_ONCE;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TOTAL_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_RESPONSE_MIB: u64 = 8;

pub struct Transport {
    agent: Agent,
    url: Uri,
    headers: Vec<(&'static str, String)>,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Transport {
    pub fn to(endpoint: &Endpoint, headers: Vec<(&'static str, String)>) -> Transport {
        let config = Agent::config_builder()
            .proxy(if endpoint.is_loopback() { None } else { Proxy::try_from_env() })
            // A redirect could carry the key to another host.
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections(MOST_AT_ONCE)
            .max_idle_connections_per_host(MOST_AT_ONCE)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(TOTAL_TIMEOUT))
            .user_agent(concat!("soundstage/", env!("CARGO_PKG_VERSION")));
        Transport { agent: config.build().into(), url: endpoint.url.clone(), headers }
    }

    pub fn post(&self, json: &str) -> Result<Response, Error> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let (head, body) = request.send(json).map_err(describe)?.into_parts();
        let body = body.into_with_config().limit(MAX_RESPONSE_MIB << 20).read_to_vec();
        let body = String::from_utf8_lossy(&body.map_err(describe)?).into_owned();
        Ok(Response { status: head.status.as_u16(), headers: head.headers, body })
    }
}

fn describe(error: ureq::Error) -> Error {
    match error {
        ureq::Error::BodyExceedsLimit(_) => {
            Error::new(ErrorKind::Malformed, format!("the response is over {MAX_RESPONSE_MIB} MiB"))
        }
        ureq::Error::Io(error) => Error::new(ErrorKind::Unreachable, error.to_string()),
        other => Error::new(ErrorKind::Unreachable, other.to_string()),
    }
}
