//! End-to-end tests, through the real binary and real shared libraries.

mod standard_apps;
mod support;
