//! Builds every pack, and finds out which modules it holds and whether they are well formed.

use std::path::Path;

use anyhow::Result;
use soundstage_api::wire::ComponentInfo;
use soundstage_scenarios::registry::{Pinned, Registry};

use crate::module::Depth;
use crate::workspace::packs::{Form, Pack, packs_under};
use crate::workspace::root::Root;
use crate::workspace::wire::{About, Diagnostic, Issue, Listed};
use crate::workspace::{Kind, Toolchain, compile, modules_of};
use crate::{Finding, Severity};

pub struct Scan {
    pub diagnostics: Vec<Diagnostic>,
    /// Every library that was built or found.
    pub libraries: Pinned,
}

pub fn packs(root: &Root, kind: Kind) -> Vec<Pack> {
    packs_under(&root.path().join(kind.folder()), &|path| root.contains(path))
}

impl Scan {
    pub fn take(root: &Root, toolchain: &Toolchain) -> Result<Self> {
        let mut built = Vec::new();
        for kind in Kind::ALL {
            for Pack { path, form } in packs(root, kind) {
                let library = match form {
                    Form::Source => compile(&path, &toolchain.profile),
                    Form::Library => Ok(path.clone()),
                    Form::Barred(why) => {
                        let cure = "put the files themselves in the workspace, or remove it";
                        Err(vec![Issue::error("import_error", "path", why, cure)])
                    }
                };
                built.push((Diagnostic::blank(root, kind, &path), library));
            }
        }
        let libraries: Vec<_> = built.iter().flat_map(|(_, library)| library.clone()).collect();
        let registry = Registry::scan(&libraries, &[], toolchain.examiner.launcher.scanner(true)?)?;

        let mut scan = Self { diagnostics: Vec::new(), libraries: registry.pinned().clone() };
        for (pack, library) in built {
            match library {
                Ok(library) => scan.add_library(pack, &library, &registry, toolchain)?,
                Err(issues) => scan.diagnostics.push(pack.with(issues)),
            }
        }
        Ok(scan)
    }

    fn add_library(
        &mut self,
        pack: Diagnostic,
        library: &Path,
        registry: &Registry,
        toolchain: &Toolchain,
    ) -> Result<()> {
        let path = library.display().to_string();
        let mut originals = registry.reports().iter().filter(|report| report.copy_of.is_none());
        let Some(report) = originals.find(|report| report.path == path) else { return Ok(()) };
        let components = report.components.iter().filter_map(|id| Some(&*registry.get(id)?.info));
        let (modules, lack) = modules_of(&components.collect::<Vec<_>>(), Some(pack.module_kind));
        // Only a pack that was loaded has a name, and then its one possible error is a clash of ids.
        let code = if report.name.is_some() { "duplicate_class" } else { "import_error" };
        let rejection = (report.error.clone())
            .map(|error| Issue::error(code, "pack", error, "mend the pack, or remove it"));
        self.diagnostics.extend(rejection.or(lack).map(|issue| pack.clone().with(vec![issue])));
        for (module_kind, info) in modules {
            self.add_module(Diagnostic { module_kind, ..pack.clone() }, info, toolchain)?;
        }
        Ok(())
    }

    fn add_module(
        &mut self,
        blank: Diagnostic,
        info: &ComponentInfo,
        toolchain: &Toolchain,
    ) -> Result<()> {
        let (shape, _) =
            toolchain.examiner.examine(&self.libraries, &info.id, &[], Depth::Shape)?;
        let issues =
            shape.findings().map(|finding| Issue::of(code(finding), finding.clone())).collect();
        let tools = shape.description.tools.into_iter();
        let metadata = About {
            description: info.summary.clone(),
            init_description: shape.description.settings,
            tools: tools.map(|(name, description)| (name, description.into())).collect(),
        };
        let module = Diagnostic { class_name: Some(info.id.clone()), metadata, ..blank };
        self.diagnostics.push(module.with(issues));
        Ok(())
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(move |diagnostic| diagnostic.module_kind == kind)
    }

    pub fn registered(&self, kind: Kind) -> Vec<Listed> {
        let listed = self.of_kind(kind).filter(|module| module.accepted).map(|module| Listed {
            r#type: module.name().into(),
            class_name: module.name().into(),
            description: module.metadata.description.clone(),
            init_description: module.metadata.init_description.clone(),
            is_custom: true,
            module_path: module.module_path.clone(),
            file_path: module.file_path.clone(),
        });
        listed.collect()
    }
}

fn code(finding: &Finding) -> &'static str {
    match (finding.check.as_str(), finding.severity) {
        ("description", _) => "empty_description",
        ("init_description", Severity::Warning) => "empty_init_description",
        ("init_description", Severity::Error) => "init_description_error",
        ("instantiation", _) => "non_default_constructor",
        ("registered_tools", _) => "missing_tools",
        ("step", _) => "missing_step",
        _ => "import_error",
    }
}

impl Diagnostic {
    fn blank(root: &Root, module_kind: Kind, pack: &Path) -> Self {
        Self {
            module_kind,
            module_path: root.relative(pack),
            file_path: pack.display().to_string(),
            class_name: None,
            accepted: false,
            issues: Vec::new(),
            metadata: About::default(),
        }
    }

    fn with(self, issues: Vec<Issue>) -> Self {
        let accepted = issues.iter().all(|issue| issue.severity < Severity::Error);
        Self { accepted, issues, ..self }
    }

    pub fn name(&self) -> &str {
        self.class_name.as_ref().unwrap_or(&self.module_path)
    }

    pub fn errors(&self) -> impl Iterator<Item = String> {
        let errors = self.issues.iter().filter(|issue| issue.severity == Severity::Error);
        errors.map(|issue| format!("{}: {}", self.name(), issue.message))
    }
}
