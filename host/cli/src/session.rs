//! What the commands share: the console and the registry.

use anyhow::{Result, ensure};
use soundstage_api::Pack;
use soundstage_scenarios::registry::Registry;

use crate::args::{Global, LogLevel};
use crate::console::Console;
use crate::workers;

pub struct Session {
    pub console: Console,
    pub registry: Registry,
}

pub fn ensure_workspace(global: &Global) -> Result<()> {
    if let Some(folder) = &global.workspace {
        ensure!(folder.is_dir(), "--workspace {}: there is no such folder", folder.display());
    }
    Ok(())
}

impl Session {
    pub fn open(
        global: &Global,
        console: Console,
        built_in: &[Pack],
        retry_rejected: bool,
    ) -> Result<Self> {
        for folder in &global.plugins {
            ensure!(folder.exists(), "--plugins {}: there is no such folder", folder.display());
        }
        ensure_workspace(global)?;
        let folders = global.plugin_folders();
        folders.iter().for_each(|folder| {
            console.log(LogLevel::Debug, &format!("looking in {}", folder.display()))
        });
        let built_in = if global.no_builtin { &[] } else { built_in };
        let registry = Registry::scan(
            &folders,
            built_in,
            workers::launcher(global)?.scanner(retry_rejected)?,
        )?;
        for report in registry.reports() {
            let news = report.error.clone().unwrap_or_else(|| {
                soundstage_formats::text::counted(report.components.len(), "component")
            });
            console.log(LogLevel::Info, &format!("{}: {news}", report.path));
        }
        registry.warnings().iter().for_each(|warning| console.warn(warning));
        Ok(Self { console, registry })
    }
}
