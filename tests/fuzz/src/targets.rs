//! One function for each kind of input.

mod experiment_file;
mod model_replies;
mod placeholders;
mod play_lines;
mod scenario_file;
mod society_files;
mod suites;
mod tool_arguments;
mod typed_answers;
mod worker_messages;

use anyhow::Result;
use fastrand::Rng;
use soundstage_engine::Broke;

const BETWEEN_FILES: &str = "\n===\n";

pub struct Target {
    pub name: &'static str,
    /// What stands between the parts of an input, if it has several.
    pub separator: Option<&'static str>,
    /// Makes an input longer in a way that takes knowledge of the target.
    pub extend: Option<fn(&str, &mut Rng) -> String>,
    body: fn(&[u8]) -> Result<()>,
}

pub static TARGETS: [Target; 11] = [
    Target::new("scenario_file", None, scenario_file::run),
    Target::new("placeholders", Some("\n"), placeholders::run),
    Target::new("play_lines", Some("\n"), play_lines::run),
    Target::new("experiment_file", None, experiment_file::run),
    Target::new("society_files", Some(BETWEEN_FILES), society_files::run),
    Target::new("model_replies", Some("\n"), model_replies::run),
    Target {
        extend: Some(tool_arguments::extend),
        ..Target::new("tool_arguments", Some("\n"), tool_arguments::run)
    },
    Target::new("yaml_scenario", Some(BETWEEN_FILES), suites::yaml_scenario),
    Target::new("tau2_domain", Some(BETWEEN_FILES), suites::tau2_domain),
    Target::new("typed_answers", None, typed_answers::run),
    Target::new("worker_messages", Some("\n"), worker_messages::run),
];

impl Target {
    const fn new(
        name: &'static str,
        separator: Option<&'static str>,
        body: fn(&[u8]) -> Result<()>,
    ) -> Self {
        Self { name, separator, extend: None, body }
    }

    /// An `Err` is a clean refusal of the input. A finding is a panic, also one that a pack's guard catches.
    pub fn run(&self, input: &[u8]) -> Result<(), String> {
        (self.body)(input).map_err(|error| {
            assert!(!error.is::<Broke>(), "a pack broke: {error:#}");
            format!("{error:#}")
        })
    }
}
