//! The two kinds of module, and which of a pack's components are modules.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use soundstage_api::wire::{ComponentInfo, ENVIRONMENT, group};

use crate::workspace::wire::Issue;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Comes first, since agents are tried in the environments that have passed.
    EnvModule,
    Agent,
}

impl Kind {
    pub(crate) const ALL: [Self; 2] = [Self::Agent, Self::EnvModule];

    pub fn of(info: &ComponentInfo) -> Option<Self> {
        match info.group.as_str() {
            group::RESIDENT => Some(Self::Agent),
            group::APP if info.interfaces.iter().any(|its| its == ENVIRONMENT) => {
                Some(Self::EnvModule)
            }
            _ => None,
        }
    }

    /// What a pack must hold, to judge by the folder that it is in.
    pub fn expected_at(path: &Path) -> Option<Self> {
        let mut folders = path.ancestors();
        folders
            .find_map(|folder| Self::ALL.into_iter().find(|kind| folder.ends_with(kind.folder())))
    }

    /// Where its packs are, from the workspace's root.
    pub(crate) fn folder(self) -> &'static str {
        match self {
            Self::Agent => "custom/agents",
            Self::EnvModule => "custom/envs",
        }
    }
}

/// The modules among a pack's components, and the issue if none is of the kind that is expected.
///
/// Where an environment is expected and there is none, each app is taken for one that lacks its step.
pub fn modules_of<'a>(
    components: &[&'a ComponentInfo],
    expected: Option<Kind>,
) -> (Vec<(Kind, &'a ComponentInfo)>, Option<Issue>) {
    let mut modules: Vec<_> =
        components.iter().filter_map(|info| Some((Kind::of(info)?, *info))).collect();
    let lacks = |kind, modules: &[(Kind, _)]| {
        expected == Some(kind) && modules.iter().all(|(its, _)| *its != kind)
    };
    if lacks(Kind::EnvModule, &modules) {
        let apps = components.iter().filter(|info| info.group == group::APP);
        modules.extend(apps.map(|info| (Kind::EnvModule, *info)));
    }
    let issue = expected.filter(|kind| lacks(*kind, &modules)).map(|kind| {
        let (code, noun, method) = match kind {
            Kind::Agent => ("no_agent_class", "agent", "resident"),
            Kind::EnvModule => ("no_env_class", "environment", "app"),
        };
        let cure =
            format!("list one with `registry.{method}`, or move the pack out of {}", kind.folder());
        Issue::error(code, "pack", format!("the pack registers no {noun}"), &cure)
    });
    (modules, issue)
}
