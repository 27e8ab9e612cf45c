//! The validation of one module: it is scanned, tested and registered.

use std::path::Path;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use soundstage_api::suggest;

use crate::workspace::root::Root;
use crate::workspace::scan::Scan;
use crate::workspace::wire::{Diagnostic, TestResult, ValidateRequest};
use crate::workspace::{Examiner, records};

#[derive(Serialize, JsonSchema)]
pub struct Report {
    /// The scan, the tests and the registry are all in order.
    pub success: bool,
    workspace_path: String,
    pub module_path: String,
    pub class_name: String,
    scanner_diagnostics: Vec<Diagnostic>,
    pub test_reports: Vec<TestResult>,
    registry: Registration,
    pub errors: Vec<String>,
    pub summary: String,
}

#[derive(Default, Serialize, JsonSchema)]
struct Registration {
    /// The scan accepted it.
    registered: bool,
    /// `list` has it.
    visible_in_registry: bool,
    metadata_refreshed: bool,
    metadata_file: Option<String>,
    message: String,
}

impl Report {
    /// `path` is where the request's `module_path` leads.
    pub fn make(
        root: &Root,
        scan: &Scan,
        examiner: &Examiner,
        path: &Path,
        ValidateRequest { module_path, class_name, .. }: ValidateRequest,
    ) -> Result<Self> {
        let is_there = |module: &Diagnostic| {
            path.exists()
                && root.admit(&module.module_path).is_ok_and(|pack| path.starts_with(pack))
        };
        let is_meant = |module: &Diagnostic| {
            is_there(module) && module.class_name.as_ref().is_none_or(|name| *name == class_name)
        };
        let diagnostics: Vec<_> =
            scan.diagnostics.iter().filter(|its| is_meant(its)).cloned().collect();
        let test_reports = scan.test(examiner, |module| module.accepted && is_meant(module))?;

        let mut errors: Vec<_> = diagnostics.iter().flat_map(Diagnostic::errors).collect();
        errors.extend(test_reports.iter().filter_map(TestResult::named_error));
        if diagnostics.is_empty() {
            let others = scan.diagnostics.iter().filter(|its| is_there(its)).map(Diagnostic::name);
            errors.push(match others.collect::<Vec<_>>() {
                none if none.is_empty() => format!(
                    "{module_path} is no pack under custom/envs or custom/agents; make one with \
                     `soundstage new custom/envs/NAME --kind env`"
                ),
                others => {
                    let hint = suggest::hint(&class_name, others);
                    format!("{module_path} registers no module `{class_name}`{hint}")
                }
            });
        }
        let registry = match diagnostics.iter().find(|module| module.accepted) {
            Some(module) => Registration::of(root, scan, module)?,
            None => Registration { message: "it is not registered".into(), ..Default::default() },
        };
        let success = errors.is_empty() && registry.metadata_refreshed;
        Ok(Self {
            success,
            workspace_path: root.path().display().to_string(),
            summary: format!("{class_name} {}", if success { "is valid" } else { "is not valid" }),
            module_path,
            class_name,
            scanner_diagnostics: diagnostics,
            test_reports,
            registry,
            errors,
        })
    }

    /// The module, if the scan accepted it.
    pub fn module(&self) -> Option<&Diagnostic> {
        self.scanner_diagnostics.iter().find(|module| module.accepted)
    }
}

impl Registration {
    fn of(root: &Root, scan: &Scan, module: &Diagnostic) -> Result<Self> {
        let listed = scan.registered(module.module_kind);
        let files = records::refresh(root, module.module_kind, &listed)?;
        let place = listed.iter().position(|its| its.class_name == module.name());
        let file = place.map(|place| &files[place]);
        Ok(Self {
            registered: module.accepted,
            visible_in_registry: place.is_some(),
            metadata_refreshed: file.is_some_and(|file| file.is_file()),
            metadata_file: file.map(|file| root.relative(file)),
            message: format!("societies can use it as `{}`", module.name()),
        })
    }
}
