//! The one place where foreign code is loaded.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use abi_stable::library::{AbiHeaderRef, LibraryError};
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::RStr;
use anyhow::{Context, Result, anyhow, bail, ensure};
use libloading::Library;
use soundstage_api::abi::{self, FactoryBox, PackRef, RawRegistry, RegistryRef, Reply, Status};
use soundstage_api::wire::{ComponentInfo, PackInfo};
use soundstage_engine::Component;

pub(crate) struct LoadedPack {
    pub info: PackInfo,
    pub components: Vec<Arc<Component>>,
}

const REBUILD: &str = "run `soundstage new --update` in the pack's folder and build it again";

/// Opens a library for good: what it hands out may live as long as the process.
///
/// This runs the library's code, which can do anything. Call it only in a probe, or on a private copy
/// that a probe has survived.
pub(crate) fn open(path: &Path) -> Result<LoadedPack> {
    // SAFETY: see above.
    let library = unsafe { Library::new(path) }.map_err(|error| {
        let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        let cause = cause.replace(&format!("{}: ", path.display()), "");
        anyhow!("the system cannot load it ({cause}); install what it needs, or build it on this machine")
    })?;
    let library: &'static Library = Box::leak(Box::new(library));

    // SAFETY: this is the signature that `export_pack!` gives the symbol; a null header is caught.
    let entry = unsafe { library.get::<extern "C" fn() -> Option<AbiHeaderRef>>(abi::ENTRY_POINT) }
        .map_err(|_| {
            anyhow!(
                "it has no entry point `{}`; add `export_pack!` to the pack, or remove the file",
                abi::ENTRY_POINT
            )
        })?;
    let header = entry().and_then(|header| header.upgrade().ok()).with_context(|| {
        format!(
            "its `{}` does not follow this ABI; export it with `export_pack!`",
            abi::ENTRY_POINT
        )
    })?;

    let (theirs, ours) = (header.version_strings(), abi::VERSION);
    let module = header.init_root_module::<PackRef>().map_err(|error| match error {
        LibraryError::IncompatibleVersionNumber { expected_version, actual_version, .. } => {
            let is_newer = actual_version.major > expected_version.major;
            let upgrade = if is_newer { "upgrade soundstage, or " } else { "" };
            anyhow!(
                "it was built for ABI version {theirs}, and this host has {ours}; {upgrade}{REBUILD}"
            )
        }
        _ => anyhow!("its ABI layout (version {theirs}) is not this host's ({ours}); {REBUILD}"),
    })?;
    register(|registry| module.register()(registry))
}

/// Collects what a pack registers. Built-in packs come this way too.
pub(crate) fn register(pack: impl FnOnce(&RegistryRef<'_>) -> Reply) -> Result<LoadedPack> {
    let collector = Collector::default();
    let reply = pack(&RegistryRef::from_ptr(&collector, TD_Opaque));
    if reply.status != Status::OK {
        bail!("while registering, it {}; mend the pack's `register` function", reply.body);
    }
    let info: PackInfo =
        serde_json::from_str(&reply.body).context("it gave no readable name and version")?;

    let mut ids = HashSet::new();
    let components = collector.0.into_inner().into_iter().map(|(json, factory)| {
        let component: ComponentInfo =
            serde_json::from_str(&json).context("it registered something unreadable")?;
        ensure!(
            !component.id.is_empty(),
            "it registers a {} with no id; give it one",
            component.group
        );
        ensure!(
            ids.insert(component.id.clone()),
            "it registers the duplicate id `{}`; rename one",
            component.id
        );
        Ok(Arc::new(Component { info: component, pack: info.clone(), factory }))
    });
    Ok(LoadedPack { components: components.collect::<Result<_>>()?, info })
}

#[derive(Default)]
struct Collector(RefCell<Vec<(String, FactoryBox)>>);

impl RawRegistry for Collector {
    fn add(&self, info: RStr<'_>, factory: FactoryBox) {
        self.0.borrow_mut().push((info.into(), factory));
    }

    fn request(&self, op: RStr<'_>, _: RStr<'_>) -> Reply {
        Reply::unsupported(&op)
    }
}
