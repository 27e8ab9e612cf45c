//! The capabilities by which Gaia2 groups its scenarios.

pub const CAPABILITIES: [&str; 5] = ["execution", "search", "adaptability", "time", "ambiguity"];

/// The capability that a tag, config or folder name stands for, in any case.
pub fn capability(name: &str) -> Option<&'static str> {
    match name.to_ascii_lowercase().as_str() {
        "time_sensitivity" | "time-sensitivity" => Some("time"),
        name => CAPABILITIES.into_iter().find(|known| *known == name),
    }
}
