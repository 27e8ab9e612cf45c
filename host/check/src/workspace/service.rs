//! What can be asked of a workspace.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::{Mutex, MutexGuard};
use soundstage_api::suggest;

use crate::workspace::root::Root;
use crate::workspace::scan::{Scan, packs};
use crate::workspace::wire::{
    Cleaned, Diagnostic, InWorkspace, Listing, RunRequest, Scanned, Status, TestRequest, Tested,
    ValidateRequest,
};
use crate::workspace::workflow::{Opened, Report, Run, Validated};
use crate::workspace::{Examiner, Kind, records};

/// How packs are built, probed and tried.
pub struct Toolchain {
    /// Cargo's profile.
    pub profile: String,
    pub examiner: Examiner,
}

pub struct Workspace {
    folder: Option<PathBuf>,
    toolchain: Toolchain,
    /// Held while packs are built or tried, or their records change.
    busy: Mutex<()>,
    /// Held while a workflow run is read or written, which need not wait for a build.
    runs: Mutex<()>,
    latest: Mutex<Option<Arc<Scan>>>,
}

impl Workspace {
    /// Without a folder it refuses every request.
    pub fn new(folder: Option<PathBuf>, toolchain: Toolchain) -> Self {
        let (busy, runs, latest) = Default::default();
        Self { folder, toolchain, busy, runs, latest }
    }

    fn root(&self, asked: &Option<String>) -> Result<Root> {
        Root::open(self.folder.as_deref(), asked.as_deref())
    }

    /// Replaces all registrations.
    fn rescan(&self, root: &Root, _busy: &MutexGuard<()>) -> Result<Arc<Scan>> {
        let scan = Arc::new(Scan::take(root, &self.toolchain)?);
        *self.latest.lock() = Some(scan.clone());
        Ok(scan)
    }

    pub fn scan(&self, request: InWorkspace) -> Result<Scanned> {
        let (root, busy) = (self.root(&request.workspace_path)?, self.busy.lock());
        let scan = self.rescan(&root, &busy)?;
        let [agents, envs] = Kind::ALL.map(|kind| scan.registered(kind));
        let errors: Vec<_> = scan.diagnostics.iter().flat_map(Diagnostic::errors).collect();
        Ok(Scanned {
            success: errors.is_empty(),
            agents_found: agents.len(),
            envs_found: envs.len(),
            agents_generated: records::refresh(&root, Kind::Agent, &agents)?.len(),
            envs_generated: records::refresh(&root, Kind::EnvModule, &envs)?.len(),
            agent_diagnostics: scan.of_kind(Kind::Agent).cloned().collect(),
            env_diagnostics: scan.of_kind(Kind::EnvModule).cloned().collect(),
            message: format!(
                "agents: {}, environments: {}, errors: {}",
                agents.len(),
                envs.len(),
                errors.len()
            ),
            errors,
        })
    }

    /// Scans first, so that it tests the source as it is now.
    pub fn test(&self, request: TestRequest) -> Result<Tested> {
        let (root, busy) = (self.root(&request.workspace_path)?, self.busy.lock());
        let scan = self.rescan(&root, &busy)?;
        let name = request.module_class_name.as_deref().filter(|name| !name.is_empty());
        let is_known = scan.diagnostics.iter().any(|module| module.class_name.as_deref() == name);
        let results = scan.test(&self.toolchain.examiner, |module| {
            // A name that is not found may be in a pack that does not build.
            let is_named = |name| module.class_name.as_ref().map_or(!is_known, |its| its == name);
            request.module_kind.is_none_or(|kind| kind == module.module_kind)
                && name.is_none_or(is_named)
        })?;
        let nothing = match name {
            Some(name) if is_known => format!("`{name}` is of the other kind"),
            Some(name) => {
                let hint = suggest::hint(name, scan.diagnostics.iter().map(Diagnostic::name));
                format!("there is no module `{name}`{hint}")
            }
            None => {
                "there is nothing to test; start with `soundstage new custom/envs/NAME --kind env`"
                    .into()
            }
        };
        Ok(Tested::new(results, nothing))
    }

    /// Removes the modules' records. Registrations, workflow runs, sources and libraries stay.
    pub fn clean(&self, request: InWorkspace) -> Result<Cleaned> {
        let (root, _busy) = (self.root(&request.workspace_path)?, self.busy.lock());
        let removed = Kind::ALL.into_iter().map(|kind| records::remove_all_but(&root, kind, &[]));
        let removed_count = removed.sum::<Result<_>>()?;
        Ok(Cleaned {
            success: true,
            removed_count,
            message: format!("records removed: {removed_count}"),
        })
    }

    /// What the last scan registered. If there has been none, it scans.
    pub fn list(&self, request: InWorkspace) -> Result<Listing> {
        let (root, latest) = (self.root(&request.workspace_path)?, self.latest.lock().clone());
        let scan = latest.map_or_else(|| self.rescan(&root, &self.busy.lock()), Ok)?;
        let [agents, envs] = Kind::ALL.map(|kind| scan.registered(kind));
        Ok(Listing {
            success: true,
            total_agents: agents.len(),
            total_envs: envs.len(),
            agents,
            envs,
        })
    }

    pub fn status(&self, request: InWorkspace) -> Result<Status> {
        let (root, latest) = (self.root(&request.workspace_path)?, self.latest.lock().clone());
        let has = |folder| {
            let path = root.path().join(Path::new(folder));
            root.contains(&path) && path.is_dir()
        };
        let registered = |kind| latest.as_ref().map_or(0, |scan| scan.registered(kind).len());
        Ok(Status {
            custom_dir_exists: has("custom"),
            agents_dir_exists: has(Kind::Agent.folder()),
            envs_dir_exists: has(Kind::EnvModule.folder()),
            agent_files_count: packs(&root, Kind::Agent).len(),
            env_files_count: packs(&root, Kind::EnvModule).len(),
            registered_agents: registered(Kind::Agent),
            registered_envs: registered(Kind::EnvModule),
        })
    }

    pub fn open_run(&self, request: RunRequest) -> Result<Opened> {
        let (root, _runs) = (self.root(&request.workspace_path)?, self.runs.lock());
        Run::open(&root, request)
    }

    pub fn validate(&self, run_id: &str, request: ValidateRequest) -> Result<Validated> {
        let root = self.root(&request.workspace_path)?;
        // Before the build, which may be long.
        Run::read(&root, run_id)?;
        let path = root.admit(&request.module_path)?;

        let busy = self.busy.lock();
        let scan = self.rescan(&root, &busy)?;
        let report = Report::make(&root, &scan, &self.toolchain.examiner, &path, request)?;
        let _runs = self.runs.lock();
        Run::read(&root, run_id)?.conclude(report)
    }
}
