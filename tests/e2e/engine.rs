//! The engine, seen through the `workbench` pack.

mod agents;
mod breakage;
mod calls;
mod events;
mod refusals;
mod watches;
