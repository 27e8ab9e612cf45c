//! The apps of a world: who they are, which never changes, and their states, which forks share.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::json;
use soundstage_api::abi::AppBox;
use soundstage_api::suggest;
use soundstage_api::wire::{Caller, Role};

use crate::stream::Stream;
use crate::{AppClass, FileSource, Json, Tool};

/// An app's position in its world.
pub type AppIx = usize;

/// One tool of one app.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub app: AppIx,
    pub tool: usize,
}

#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub class: Arc<AppClass>,
}

/// The names and classes of a world's apps.
#[derive(Clone, Default)]
pub struct AppTable {
    pub members: Vec<Member>,
    /// A tool's full name is without its app's.
    pub has_bare_names: bool,
}

impl AppTable {
    /// The app with this name, or for `@interface` the first that offers the interface.
    pub fn position(&self, app: &str) -> Option<AppIx> {
        self.members.iter().position(|member| match app.strip_prefix('@') {
            Some(interface) => {
                member.class.component.info.interfaces.iter().any(|i| i == interface)
            }
            None => member.name == app,
        })
    }

    pub fn app(&self, app: &str) -> Result<AppIx> {
        self.position(app).with_context(|| match app.strip_prefix('@') {
            Some(interface) => format!("no app here offers the `{interface}` interface"),
            None => {
                let names = self.members.iter().map(|member| member.name.as_str());
                format!("there is no app `{app}`{}", suggest::hint(app, names))
            }
        })
    }

    pub fn target(&self, app: &str, tool: &str) -> Result<Target> {
        let app = self.app(app)?;
        let Member { name, class } = &self.members[app];
        let tool = class.position(tool).with_context(|| {
            let names = class.tools.iter().map(|tool| tool.name.as_str());
            format!("app `{name}` has no tool `{tool}`{}", suggest::hint(tool, names))
        })?;
        Ok(Target { app, tool })
    }

    /// The tool with this [full name](Self::full_name). Handles write `App__tool` in any world.
    pub fn named(&self, full_name: &str) -> Option<Target> {
        self.members.iter().enumerate().find_map(|(app, member)| {
            let long = full_name.strip_prefix(&member.name).and_then(|it| it.strip_prefix("__"));
            let tool = long.or(self.has_bare_names.then_some(full_name))?;
            Some(Target { app, tool: member.class.position(tool)? })
        })
    }

    /// The same, among those that are `offered`.
    pub fn offered(&self, full_name: &str, offered: impl Fn(&Tool) -> bool) -> Result<Target> {
        self.named(full_name).filter(|target| offered(self.tool(*target))).with_context(|| {
            let targets = self.targets().filter(|target| offered(self.tool(*target)));
            let names: Vec<String> = targets.map(|target| self.full_name(target)).collect();
            let hint = suggest::hint(full_name, names.iter().map(String::as_str));
            format!("there is no tool `{full_name}`{hint}")
        })
    }

    /// The call by which `caller` says these words, with the first tool of theirs that has this role.
    pub fn saying(&self, caller: Caller, role: Role, words: &str) -> Option<(Target, Json)> {
        self.targets().find_map(|target| {
            let tool =
                Some(self.tool(target)).filter(|it| it.role == Some(role) && it.is_for(caller));
            Some((target, Json::of(&json!({tool?.text_parameter()?: words}))))
        })
    }

    pub fn targets(&self) -> impl Iterator<Item = Target> {
        let apps = self.members.iter().enumerate();
        apps.flat_map(|(app, member)| {
            (0..member.class.tools.len()).map(move |tool| Target { app, tool })
        })
    }

    pub fn tool(&self, target: Target) -> &Tool {
        &self.members[target.app].class.tools[target.tool]
    }

    /// As agents see it: usually `App__tool`.
    pub fn full_name(&self, target: Target) -> String {
        let (app, tool) = (&self.members[target.app].name, &self.tool(target).name);
        if self.has_bare_names { tool.clone() } else { format!("{app}__{tool}") }
    }
}

#[derive(Clone)]
pub(crate) struct AppState {
    pub instance: Arc<AppBox>,
    pub stream: Stream,
}

#[derive(Clone)]
pub(crate) struct Apps {
    pub apps: Arc<AppTable>,
    pub states: Arc<Vec<AppState>>,
    pub files: Arc<dyn FileSource>,
}

impl Apps {
    pub fn apply(&mut self, changes: Vec<(AppIx, AppState)>) {
        for (app, state) in changes {
            Arc::make_mut(&mut self.states)[app] = state;
        }
    }
}
