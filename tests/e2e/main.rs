//! End-to-end tests, through the real binary and real shared libraries.

mod agents;
mod bench;
mod chats;
mod cheats;
mod check;
mod collections;
mod commands;
#[cfg(target_os = "linux")]
mod confinement;
mod conversations;
mod discovery;
mod docs;
mod doors;
mod engine;
mod escapes;
mod experiments;
mod families;
mod files;
mod final_state;
mod habits;
mod installs;
mod judging;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod mishaps;
mod models;
mod noise_events;
mod overwriting;
mod play;
mod properties;
mod scaffold;
mod scenarios;
mod scores;
mod society;
mod spellings;
mod stability;
mod standard_apps;
mod story;
mod suites;
mod support;
mod tau2;
mod traces;
mod workbench;
mod workspace;
mod yaml;
