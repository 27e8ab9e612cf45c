//! Whether to try again, and after how long.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime};

use ureq::http::HeaderMap;

use crate::error::ErrorKind;

const RETRIES: u32 = 4;
/// Fewer, because the usual cause is a wrong address, and that should be told at once.
const RETRIES_IF_UNREACHABLE: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// The wait before the next try, or `None` to give up. `headers` are those of the failed try.
pub fn wait(kind: ErrorKind, headers: &HeaderMap, retries_made: u32) -> Option<Duration> {
    let allowed = match (kind, header(headers, "x-should-retry")) {
        (ErrorKind::QuotaSpent, _) | (_, Some("false")) => 0,
        (ErrorKind::Unavailable, _) | (_, Some("true")) => RETRIES,
        (ErrorKind::Unreachable, _) => RETRIES_IF_UNREACHABLE,
        _ => 0,
    };
    (retries_made < allowed)
        .then(|| requested_wait(headers).unwrap_or_else(|| back_off(retries_made)))
        .filter(|wait| *wait <= LONGEST_WAIT)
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
    (FIRST_WAIT * 2_u32.pow(retries_made)).mul_f64(1.0 - random / 4.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait_given(name: &'static str, value: &str) -> Option<f64> {
        let mut headers = HeaderMap::new();
        headers.insert(name, value.parse().unwrap());
        wait(ErrorKind::Unavailable, &headers, 0).map(|wait| wait.as_secs_f64())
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
    fn waits_double_and_then_end() {
        let waits = |kind| (0..).map_while(move |made| wait(kind, &HeaderMap::new(), made));
        let seconds: Vec<_> = waits(ErrorKind::Unavailable).map(|it| it.as_secs_f64()).collect();
        assert_eq!(seconds.len(), 4);
        for (wait, most) in seconds.into_iter().zip([0.5, 1.0, 2.0, 4.0]) {
            assert!((most * 0.75..=most).contains(&wait));
        }
        assert!(waits(ErrorKind::Unreachable).sum::<Duration>() < Duration::from_secs(2));
    }
}
