//! What a run sets out to do.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use soundstage_api::wire::Object;
use soundstage_formats::HOST;

use crate::store::{Shard, layout};

/// The version of the folder's format: of the manifest, the rows and the journals alike.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// [`FORMAT`], when written by this version.
    pub format: u32,
    /// One of [`kind`](crate::store::kind).
    pub kind: String,
    /// The version of soundstage.
    pub host: String,
    pub agent: String,
    pub model: Option<String>,
    pub provider: Option<String>,
    pub settings: Value,
    /// By [`Planned::scenario`], what its keys stand for beside the settings.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub inputs: BTreeMap<String, Value>,
    /// The digest of each file that the agent's program is made of, or names and does not write.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agent_files: BTreeMap<String, String>,
    /// The commit of each repository on the hub that it was read from.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub commits: BTreeMap<String, String>,
    /// What `bench` was told to play, as it was spelt.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    /// If it has only what did not pass in another run, and so is no full score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_failed: Option<OnlyFailed>,
    /// Every episode, whether it can be played or not: the denominator of a report.
    pub episodes: Vec<Planned>,
    /// The part of them that this folder plays, if not all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OnlyFailed {
    /// The other run's folder.
    pub run: String,
    /// How many tasks that one has in all.
    pub tasks: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    /// Stands for all that decides the result, so that after an edit no old row is found.
    pub key: String,
    pub scenario: String,
    /// Which repeat of the scenario this is, from 1.
    pub run: u32,
    pub capability: Option<String>,
    pub phase: Phase,
    /// Where the scenario came from.
    pub source: String,
    /// If one was asked for. A scenario with a seed is a *task*, and `run` counts the repeats of that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The scenario's, without its defaults.
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    pub config: Object,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The name of the scenario's pack, or of its suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pack: Option<String>,
}

impl Planned {
    /// Tells it from the other episodes of its run, as `refund (seed 3, run 2)` does.
    pub fn name(&self) -> String {
        let seed = self.seed.map(|seed| format!("seed {seed}, ")).unwrap_or_default();
        let phase = (self.phase != Phase::Standard).then(|| format!("{}, ", self.phase));
        format!("{} ({}{seed}run {})", self.scenario, phase.unwrap_or_default(), self.run)
    }
}

/// The conditions under which a scenario is played.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Standard,
    Noise,
    Agent2Agent,
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Standard => "standard",
            Self::Noise => "noise",
            Self::Agent2Agent => "agent2agent",
        })
    }
}

impl Manifest {
    /// Of a run that this version writes, with nothing planned yet.
    pub fn new(kind: &str) -> Self {
        let (kind, host) = (kind.into(), HOST.into());
        Self { format: FORMAT, kind, host, ..Self::default() }
    }

    /// Whether its episodes differ in this.
    pub(crate) fn mixes<T: PartialEq>(&self, of: impl Fn(&Planned) -> T) -> bool {
        self.episodes.windows(2).any(|pair| of(&pair[0]) != of(&pair[1]))
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        /// Read first, since the rest of a newer manifest may not parse.
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }

        let path = folder.join(layout::MANIFEST);
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let foreign = || {
            format!("{} is damaged or is not a run's manifest; name another folder", path.display())
        };
        let Version { format } = serde_json::from_slice(&bytes).with_context(foreign)?;
        ensure!(
            format <= FORMAT,
            "{} has format {format}, but this soundstage reads up to {FORMAT}; upgrade soundstage",
            path.display()
        );
        serde_json::from_slice(&bytes).with_context(foreign)
    }
}
