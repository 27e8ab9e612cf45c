//! Whether to try again, and after how long.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use ureq::http::HeaderMap;

use crate::error::ErrorKind;

/// Enough to outlast a limit by the minute. If a third of all requests are turned away, one call in
/// 129 million runs out of tries.
const RETRIES_IF_OVERLOADED: u32 = 16;
const RETRIES_IF_UNAVAILABLE: u32 = 5;
/// Few, because the usual cause is a wrong address, and that should be told at once.
const RETRIES_IF_UNREACHABLE: u32 = 2;
const FIRST_BACK_OFF: Duration = Duration::from_millis(500);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(8);
const LONGEST_REQUESTED_WAIT: Duration = Duration::from_secs(120);

/// What the headers of a failed response say about another try.
#[derive(Clone, Copy, Default)]
pub struct Advice {
    should_retry: Option<bool>,
    wait: Option<Duration>,
}

impl Advice {
    pub fn of(headers: &HeaderMap) -> Advice {
        match requested_wait(headers) {
            Some(wait) if wait > LONGEST_REQUESTED_WAIT => {
                Advice { should_retry: Some(false), wait: None }
            }
            wait => {
                let should_retry = header(headers, "x-should-retry").and_then(|it| it.parse().ok());
                Advice { should_retry, wait }
            }
        }
    }

    pub fn wait(self) -> Option<Duration> {
        self.wait
    }
}

/// The retries of one call, by kind, so that rate limits do not use up those for a lost connection.
#[derive(Default)]
pub struct Retries(HashMap<ErrorKind, u32>);

impl Retries {
    /// Counts a retry and gives the wait before it, or `None` to give up.
    pub fn next_wait(&mut self, kind: ErrorKind, advice: Advice) -> Option<Duration> {
        let allowed = match (kind, advice.should_retry) {
            (_, Some(false)) => 0,
            (ErrorKind::Overloaded, _) => RETRIES_IF_OVERLOADED,
            (ErrorKind::Unavailable | ErrorKind::OverRate, _) | (_, Some(true)) => {
                RETRIES_IF_UNAVAILABLE
            }
            (ErrorKind::Unreachable | ErrorKind::NoReply, _) => RETRIES_IF_UNREACHABLE,
            _ => 0,
        };
        let made = self.0.entry(kind).or_default();
        if *made >= allowed {
            return None;
        }
        let wait = advice.wait.unwrap_or_else(|| back_off(*made));
        *made += 1;
        Some(wait)
    }

    /// The first try included.
    pub fn tries(&self) -> u32 {
        1 + self.0.values().sum::<u32>()
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn requested_wait(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    match number("retry-after-ms").map(|ms| ms / 1000.0).or(number("retry-after")) {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        None => {
            let date = httpdate::parse_http_date(header(headers, "retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).ok()
        }
    }
}

/// Doubles each time, less up to a quarter so that parallel callers drift apart.
fn back_off(retries_made: u32) -> Duration {
    let random = RandomState::new().hash_one(()) as f64 / u64::MAX as f64;
    LONGEST_BACK_OFF.min(FIRST_BACK_OFF * 2_u32.pow(retries_made)).mul_f64(1.0 - random / 4.0)
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    fn wait_given(name: &'static str, value: &str) -> Option<f64> {
        let mut headers = HeaderMap::new();
        headers.insert(name, value.parse().unwrap());
        let wait = Retries::default().next_wait(ErrorKind::Overloaded, Advice::of(&headers));
        wait.map(|wait| wait.as_secs_f64())
    }

    #[test]
    fn the_server_says_how_long_to_wait() {
        assert_eq!(wait_given("retry-after", "1.5"), Some(1.5));
        assert_eq!(wait_given("retry-after-ms", "250"), Some(0.25));
        let soon = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
        assert!(wait_given("retry-after", &soon).is_some_and(|wait| wait > 1.0));
        assert_eq!(wait_given("retry-after", "121"), None);
    }

    #[test]
    fn a_senseless_wait_is_ignored() {
        for value in ["-1", "NaN", "inf", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
            assert!((0.375..=0.5).contains(&wait_given("retry-after", value).unwrap()), "{value}");
        }
    }

    #[test]
    fn waits_double_up_to_a_ceiling_and_each_kind_has_its_own_count() {
        let mut retries = Retries::default();
        let mut waits =
            |kind| Vec::from_iter(iter::from_fn(|| retries.next_wait(kind, Advice::default())));
        let overloaded = waits(ErrorKind::Overloaded);
        assert_eq!(overloaded.len(), 16);
        for (wait, most) in overloaded.into_iter().zip([0.5, 1.0, 2.0, 4.0, 8.0, 8.0]) {
            assert!((most * 0.75..=most).contains(&wait.as_secs_f64()));
        }
        assert_eq!(waits(ErrorKind::Unreachable).len(), 2);
    }
}
