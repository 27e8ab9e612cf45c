//! Testing a pack.
