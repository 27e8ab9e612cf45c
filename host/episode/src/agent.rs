//! Who takes the agent's part.

use serde::{Deserialize, Serialize};
use serde_json::json;
use soundstage_api::wire::ComponentSpec;
use soundstage_engine::PlayedBy;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agent {
    /// The two that the host plays itself, since one needs the plan and the other no code.
    Oracle,
    Noop,
    Pack(ComponentSpec),
    Program(Program),
}

/// An agent that is outside the host: a program that the host starts, or a client of a door.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// What results call it.
    pub name: String,
    /// A command line may hold a key, so it reaches no worker and no file.
    #[serde(skip)]
    pub command: String,
}

impl Agent {
    /// The ids and summaries of the agents that no pack registers.
    pub const NATIVE: [(&str, &str); 2] = [
        ("noop", "Does nothing, while the world goes on."),
        ("oracle", "Makes the scenario's own oracle steps."),
    ];

    pub fn named(spec: ComponentSpec) -> Self {
        match spec.id.as_str() {
            "oracle" => Self::Oracle,
            "noop" => Self::Noop,
            _ => Self::Pack(spec),
        }
    }

    /// One that the host does not start.
    pub fn client(name: &str) -> Self {
        Self::Program(Program { name: name.into(), command: String::new() })
    }

    /// With the defaults of its config.
    pub fn unconfigured(id: &str) -> Self {
        Self::named(ComponentSpec { id: id.into(), config: json!({}) })
    }

    /// Who makes the agent's calls, as the engine knows it.
    pub fn played_by(&self) -> PlayedBy {
        if *self == Self::Oracle { PlayedBy::Oracle } else { PlayedBy::Agent }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Oracle => "oracle",
            Self::Noop => "noop",
            Self::Pack(spec) => &spec.id,
            Self::Program(program) => &program.name,
        }
    }
}
