//! The page's clock. The world skips idle time; this one sits it out, at a chosen speed.

use std::time::{Duration, Instant};

/// So many of the seconds that a move takes are sat out after it, which keeps quick agents readable.
const MOST_BEHIND: f64 = 2.0;

pub struct Clock {
    pub is_running: bool,
    /// World seconds in a real one. `None` is as fast as it goes.
    pub speed: Option<f64>,
    /// The world's own time, and that of the next thing in it.
    pub now: f64,
    pub due: Option<f64>,
    reading: f64,
    read_at: Instant,
}

impl Clock {
    pub fn new(is_running: bool, speed: Option<f64>) -> Self {
        Self { is_running, speed, now: 0.0, due: None, reading: 0.0, read_at: Instant::now() }
    }

    fn reading(&self) -> f64 {
        let passed = self
            .speed
            .filter(|_| self.is_running)
            .map(|speed| speed * self.read_at.elapsed().as_secs_f64());
        (self.reading + passed.unwrap_or(0.0)).min(self.due.unwrap_or(self.now))
    }

    /// Never before the world's time, nor past the next thing in it.
    pub fn time(&self) -> f64 {
        self.reading().max(self.now)
    }

    pub fn set(&mut self, is_running: bool, speed: Option<f64>) {
        (self.reading, self.read_at) = (self.reading(), Instant::now());
        (self.is_running, self.speed) = (is_running, speed);
    }

    pub fn follow(&mut self, now: f64, due: Option<f64>) {
        (self.reading, self.read_at) =
            (self.reading().clamp(now - MOST_BEHIND, now), Instant::now());
        (self.now, self.due) = (now, due);
    }

    /// The real time until the next thing is due, if the clock is on its way there.
    pub fn time_left(&self) -> Option<Duration> {
        let left = self.due.filter(|_| self.is_running)? - self.reading();
        Duration::try_from_secs_f64(self.speed.map_or(0.0, |speed| left.max(0.0) / speed)).ok()
    }
}
