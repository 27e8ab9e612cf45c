//! One HTTP exchange, bounded in time and size.

use std::time::Duration;

use ureq::http::HeaderMap;
use ureq::{Agent, Proxy};

use crate::endpoint::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::key::Key;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const TOTAL_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_RESPONSE_MIB: u64 = 8;

#[derive(Clone)]
pub struct Transport(Agent);

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Transport {
    pub fn to(endpoint: &Endpoint) -> Transport {
        let config = Agent::config_builder()
            .proxy(if endpoint.is_loopback() { None } else { Proxy::try_from_env() })
            // A redirect could carry the key to another host.
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(TOTAL_TIMEOUT))
            .user_agent(concat!("soundstage/", env!("CARGO_PKG_VERSION")));
        Transport(config.build().into())
    }

    pub fn post(
        &self,
        endpoint: &Endpoint,
        key: Option<&Key>,
        json: &str,
    ) -> Result<Response, Error> {
        let mut request = self.0.post(&endpoint.url).content_type("application/json");
        for (name, value) in endpoint.format.headers(key) {
            request = request.header(name, value);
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
