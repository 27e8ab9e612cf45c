//! How many requests may be in flight: halved on overload, one more with each success.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::error::Error;

/// Each request holds a socket, and a process is often allowed only 1,024 open files.
pub const MOST_AT_ONCE: usize = 512;

#[derive(Default)]
pub struct Limiter {
    state: Mutex<State>,
    /// Wakes one caller, who wakes the next, so that a free place does not stir hundreds of threads.
    room: Condvar,
    stopped: Condvar,
}

struct State {
    limit: usize,
    in_flight: usize,
    halvings: u64,
    held_until: Instant,
    fatal: Option<Error>,
}

impl Default for State {
    fn default() -> State {
        let held_until = Instant::now();
        State { limit: MOST_AT_ONCE, in_flight: 0, halvings: 0, held_until, fatal: None }
    }
}

/// A place among the requests in flight, until it is dropped.
pub struct Permit<'a> {
    limiter: &'a Limiter,
    halvings_before: u64,
}

impl Limiter {
    /// Blocks until a request may be sent, or fails with the error that stopped all requests.
    pub fn admit(&self) -> Result<Permit<'_>, Error> {
        let mut state = self.state.lock();
        loop {
            if let Some(error) = &state.fatal {
                return Err(error.clone());
            }
            let hold = state.held_until.saturating_duration_since(Instant::now());
            if !hold.is_zero() {
                self.room.wait_for(&mut state, hold);
            } else if state.in_flight >= state.limit {
                self.room.wait(&mut state);
            } else {
                break;
            }
        }
        state.in_flight += 1;
        if state.in_flight < state.limit {
            self.room.notify_one();
        }
        Ok(Permit { limiter: self, halvings_before: state.halvings })
    }

    /// Admits nobody for this long.
    pub fn hold_back_all(&self, wait: Duration) {
        let mut state = self.state.lock();
        state.held_until = state.held_until.max(Instant::now() + wait);
    }

    /// Sleeps, but not past a stop.
    pub fn pause(&self, wait: Duration) {
        self.stopped.wait_while_for(&mut self.state.lock(), |state| state.fatal.is_none(), wait);
    }

    /// Admits nobody ever again. Returns the error that all callers get, which is the first.
    pub fn stop(&self, error: Error) -> Error {
        let first = self.state.lock().fatal.get_or_insert(error).clone();
        self.room.notify_all();
        self.stopped.notify_all();
        first
    }
}

impl Permit<'_> {
    pub fn grow_limit(&self) {
        let mut state = self.limiter.state.lock();
        state.limit = MOST_AT_ONCE.min(state.limit + 1);
    }

    /// Requests that went out together fail together, so only the first of them counts.
    pub fn halve_limit(&self) {
        let mut state = self.limiter.state.lock();
        if state.halvings == self.halvings_before {
            // A limit that was never reached says nothing of what the server takes.
            state.limit = state.limit.min(state.in_flight).div_ceil(2);
            state.halvings += 1;
        }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.limiter.state.lock().in_flight -= 1;
        self.limiter.room.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;
    use crate::error::ErrorKind;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn a_burst_of_refusals_halves_the_limit_once_and_successes_restore_it() {
        let limiter = Limiter::default();
        let burst: Vec<_> = (0..40).map(|_| limiter.admit().unwrap()).collect();
        burst.into_iter().for_each(|permit| permit.halve_limit());
        assert_eq!(limiter.state.lock().limit, 20);
        limiter.admit().unwrap().grow_limit();
        assert_eq!(limiter.state.lock().limit, 21);
        (0..1000).for_each(|_| limiter.admit().unwrap().grow_limit());
        assert_eq!(limiter.state.lock().limit, MOST_AT_ONCE);
    }

    #[test]
    fn one_request_is_always_allowed() {
        let limiter = Limiter::default();
        (0..20).for_each(|_| limiter.admit().unwrap().halve_limit());
        assert_eq!(limiter.state.lock().limit, 1);
    }

    #[test]
    fn a_hold_admits_nobody_and_a_stop_ends_every_wait() {
        let limiter = Limiter::default();
        limiter.hold_back_all(HOUR);
        limiter.hold_back_all(Duration::ZERO);
        thread::scope(|scope| {
            let held = scope.spawn(|| limiter.admit().is_err());
            scope.spawn(|| limiter.pause(HOUR));
            thread::sleep(Duration::from_millis(20));
            limiter.stop(Error::new(ErrorKind::Denied, "no"));
            assert!(held.join().unwrap());
        });
    }
}
