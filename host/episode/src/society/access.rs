//! Who may call what.

use soundstage_api::model::ToolSpec;
use soundstage_api::wire::{Caller, ToolKind};
use soundstage_engine::{AppClass, AppTable, Target, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    ReadWrite,
}

impl Access {
    pub(crate) fn admits(self, tool: &Tool) -> bool {
        self == Self::ReadWrite || tool.read_only
    }
}

pub(crate) fn specs(apps: &AppTable, offered: impl Fn(&Tool) -> bool) -> Vec<ToolSpec> {
    let spec = |target: Target| {
        let tool = apps.tool(target);
        ToolSpec::new(apps.full_name(target), &tool.description, tool.parameters.clone())
    };
    apps.targets().filter(|target| offered(apps.tool(*target))).map(spec).collect()
}

/// Why an app cannot be an environment. `#[app]` refuses a wrong kind too, but a pack may do without it.
pub fn module_faults(class: &AppClass) -> Vec<String> {
    let mut faults = Vec::new();
    for tool in &class.tools {
        let name = &tool.name;
        let is_surveyed = matches!(tool.kind, Some(ToolKind::Observe | ToolKind::Statistics));
        if is_surveyed && (!tool.read_only || tool.parameters().next().is_some()) {
            faults.push(format!(
                "`{name}` is of a kind that must be read-only and take no arguments"
            ));
        }
        if tool.is_for(Caller::Agent) && tool.parameters().any(|(name, _)| name == "agent_id") {
            faults.push(format!(
                "`{name}` takes `agent_id`, so one agent could act as another; get the caller from \
                 `ctx.agent()`, or rename the argument if it means someone else"
            ));
        }
    }
    faults
}
