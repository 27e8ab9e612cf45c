//! From the arguments of `check` to what is checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use soundstage_api::wire::{ComponentInfo, group};
use soundstage_check::Finding;
use soundstage_check::workspace::{Kind, compile, modules_of, sources_under};
use soundstage_scenarios::ScenarioSource;
use soundstage_scenarios::gather::patterns;
use soundstage_scenarios::registry::{Registry, Status, is_own_scenario_file, is_pack, walk};
use soundstage_scenarios::suite::SuitePath;
use soundstage_scenarios::yaml::is_yaml;

use super::{Report, Subject};
use crate::args::{Check, Global, LogLevel};
use crate::console;
use crate::session::Session;

#[derive(Default)]
pub struct Selection {
    /// For each pack that does not build, or is rejected.
    pub reports: Vec<Report>,
    pub scenarios: Vec<String>,
    pub suites: Vec<String>,
    pub modules: Vec<(Kind, String)>,
    /// The library of an earlier build may still be in these.
    unbuilt: Vec<PathBuf>,
}

impl Selection {
    /// Builds the source packs in the folders that are named, or else in the workspace.
    pub fn build(global: &Global, args: &Check) -> Self {
        let folders = match &args.targets[..] {
            [] => vec![global.workspace().join("custom")],
            targets => targets.iter().map(PathBuf::from).collect(),
        };
        let mut selection = Self::default();
        for source in folders.iter().flat_map(|folder| sources_under(folder)) {
            if global.log_level >= LogLevel::Warn {
                console::complain("building", &source.display().to_string());
            }
            if let Err(issues) = compile(&source, &args.compiling.profile) {
                selection.reject(&source, issues.into_iter().map(Into::into).collect());
                selection.unbuilt.push(source);
            }
        }
        selection
    }

    pub fn add(&mut self, session: &Session, targets: &[String]) -> Result<()> {
        let registry = &session.registry;
        if targets.is_empty() && registry.reports().is_empty() && self.reports.is_empty() {
            let built_in = registry.entries().map(|entry| &*entry.info);
            self.scenarios.extend(built_in.filter_map(scenario));
        } else if targets.is_empty() {
            self.add_files(registry, &|_| true);
        }
        for target in targets {
            let (path, before) = (Path::new(target), self.len());
            let entry = registry.get(target);
            if let Some(kind) = entry.and_then(|entry| Kind::of(&entry.info)) {
                self.modules.push((kind, target.clone()));
            } else if SuitePath::find(registry, target, Path::new(""))?.is_some() {
                self.suites.push(target.clone());
            } else if let Some(named) = patterns::scenarios(registry, target)? {
                self.scenarios.extend(named.iter().map(|it| it.info.id.clone()));
            } else if entry.is_some() && sources_under(path).is_empty() || !path.exists() {
                // A pack is loaded only by the worker that checks it.
                if let ScenarioSource::File(file) = ScenarioSource::resolve(registry, target)? {
                    file.document()?;
                }
                self.scenarios.push(target.clone());
            } else if path.is_dir() || is_pack(path) {
                self.add_files(registry, &|file| is_pack(file) && file.starts_with(path));
                self.add_data(registry, path);
            } else {
                self.scenarios.push(target.clone());
            }
            ensure!(
                self.len() > before || self.unbuilt.iter().any(|source| source.starts_with(path)),
                "{target}: there is no scenario with a world in it, and no agent or environment of a society"
            );
        }
        Ok(())
    }

    /// The scenarios under a folder that are data, and no part of a pack or of one in YAML.
    fn add_data(&mut self, registry: &Registry, folder: &Path) {
        let files = Vec::from_iter(walk(folder).map(|(file, _)| file));
        let mut parts =
            Vec::from_iter(registry.pinned().0.iter().flat_map(|pack| pack.files.clone()));
        for file in files.iter().filter(|file| is_yaml(file)) {
            self.suites.push(file.display().to_string());
            parts.extend(soundstage_scenarios::yaml::files_of(file).unwrap_or_default());
        }
        let is_own = |file: &&PathBuf| is_own_scenario_file(file, &parts);
        self.scenarios.extend(files.iter().filter(is_own).map(|file| file.display().to_string()));
    }

    fn add_files(&mut self, registry: &Registry, is_named: &dyn Fn(&Path) -> bool) {
        let unbuilt = self.unbuilt.clone();
        let is_wanted =
            |file: &Path| is_named(file) && !unbuilt.iter().any(|source| file.starts_with(source));
        for file in registry.reports().iter().filter(|file| is_wanted(file.path.as_ref())) {
            if let (Status::Rejected, Some(error)) = (file.status, &file.error) {
                let finding = Finding::error("pack", error, "mend the file, or remove it");
                self.reject(file.path.as_ref(), vec![finding]);
            }
        }
        let mut packs = BTreeMap::<&Path, Vec<&ComponentInfo>>::new();
        for entry in registry.entries() {
            if let Some(file) = entry.source.path.as_deref().filter(|file| is_wanted(file)) {
                match is_yaml(file) {
                    true if !packs.contains_key(file) => {
                        self.suites.push(file.display().to_string())
                    }
                    true => {}
                    false => self.scenarios.extend(scenario(&entry.info)),
                }
                packs.entry(file).or_default().push(&entry.info);
            }
        }
        for (library, components) in packs.into_iter().filter(|(file, _)| is_pack(file)) {
            let expected = std::path::absolute(library).ok().and_then(|at| Kind::expected_at(&at));
            let (modules, lack) = modules_of(&components, expected);
            self.modules.extend(modules.into_iter().map(|(kind, info)| (kind, info.id.clone())));
            if let Some(issue) = lack {
                self.reject(library, vec![issue.into()]);
            }
        }
    }

    fn reject(&mut self, path: &Path, findings: Vec<Finding>) {
        self.reports.push(Report::new(Subject::File, &path.display().to_string(), findings));
    }

    fn len(&self) -> usize {
        self.reports.len() + self.scenarios.len() + self.suites.len() + self.modules.len()
    }
}

fn scenario(info: &ComponentInfo) -> Option<String> {
    (info.group == group::SCENARIO && !info.is_procedure()).then(|| info.id.clone())
}
