//! End-to-end tests, through the real binary and real shared libraries.

mod noise_events;
mod standard_apps;
mod support;
