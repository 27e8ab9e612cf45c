//! The one place where foreign code is loaded.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::{io, thread};

use abi_stable::library::{AbiHeaderRef, LibraryError};
use abi_stable::sabi_trait::TD_Opaque;
use abi_stable::std_types::RStr;
use anyhow::{Context, Result, anyhow, bail, ensure};
use libloading::Library;
use soundstage_api::abi::{self, FactoryBox, PackRef, RawRegistry, RegistryRef, Reply, Status};
use soundstage_api::wire::to_registry::{Needs, ReadData};
use soundstage_api::wire::{ComponentInfo, Op, PackInfo};
use soundstage_engine::{Component, FileSource, STACK_BYTES, answer};

use crate::python;
use crate::registry::{Contents, Copies, Rights};
use crate::trace::SuppliedFiles;

pub(crate) struct LoadedPack {
    pub contents: Contents,
    pub components: Vec<Arc<Component>>,
}

const REBUILD: &str = "run `soundstage new --update` in the pack's folder and build it again";

/// [`open`], on a thread that never ends.
///
/// A library's constructors take the thread that runs them for the main one. An allocator such as
/// mimalloc gives that thread its static heap, destroys the heap when the thread ends, and hands the
/// remains to the next thread that gets the same id.
pub(crate) fn open_for_any_thread(copies: Copies) -> Result<LoadedPack> {
    if copies.python.is_some() {
        return open(&copies);
    }
    let (opened, pack) = channel();
    spawn_for_good(Box::new(move || {
        let _ = panic::catch_unwind(AssertUnwindSafe(move || opened.send(open(&copies))));
        loop {
            thread::park();
        }
    }))
    .context("cannot start a thread to load it on")?;
    pack.recv().context("loading it panicked")?
}

type Task = Box<dyn FnOnce() + Send>;

/// A thread's id is an address in its stack. After a `fork`, which leaves this thread behind, the C
/// library would give a stack of its own making to a new thread; one of ours it never uses again.
#[cfg(unix)]
fn spawn_for_good(task: Task) -> io::Result<()> {
    extern "C" fn run(task: *mut libc::c_void) -> *mut libc::c_void {
        // SAFETY: it is the box that was leaked below, and only this thread has it.
        unsafe { Box::from_raw(task.cast::<Task>())() };
        std::ptr::null_mut()
    }
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: the stack is a fresh mapping that is never unmapped, and the attributes are set up before
    // they are used.
    let code = unsafe {
        let stack = libc::mmap(std::ptr::null_mut(), STACK_BYTES, access, kind, -1, 0);
        if stack == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let (mut attributes, mut thread) = (std::mem::zeroed(), std::mem::zeroed());
        libc::pthread_attr_init(&mut attributes);
        libc::pthread_attr_setstack(&mut attributes, stack, STACK_BYTES);
        let code = libc::pthread_create(
            &mut thread,
            &attributes,
            run,
            Box::into_raw(Box::new(task)).cast(),
        );
        libc::pthread_attr_destroy(&mut attributes);
        code
    };
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}

#[cfg(not(unix))]
fn spawn_for_good(task: Task) -> io::Result<()> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn(task).map(drop)
}

/// Opens a library for good: what it hands out may live as long as the process.
///
/// This runs the library's code, which can do anything. Call it only in a probe, or on a private copy
/// that a probe has survived.
pub(crate) fn open(copies: &Copies) -> Result<LoadedPack> {
    let (path, data) =
        (Path::new(&copies.library), SuppliedFiles::new(copies.data.as_deref().map(Path::new))?);
    if let Some(program) = &copies.python {
        let transport = program.start(path, copies.data.as_deref().map_or(path, Path::new))?;
        return register(data, |registry| python::register(transport, registry));
    }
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
    register(data, |registry| module.register()(registry))
}

/// Collects what a pack registers. Built-in packs come this way too.
pub(crate) fn register(
    data: SuppliedFiles,
    pack: impl FnOnce(&RegistryRef<'_>) -> Reply,
) -> Result<LoadedPack> {
    let collector = Collector { data: data.into(), ..Collector::default() };
    let reply = pack(&RegistryRef::from_ptr(&collector, TD_Opaque));
    if reply.status != Status::OK {
        ensure!(reply.status != Status::REFUSED, "while registering, it {}", reply.body);
        bail!("while registering, it {}; mend the pack's `register` function", reply.body);
    }
    let info: PackInfo =
        serde_json::from_str(&reply.body).context("it gave no readable name and version")?;

    let mut ids = HashSet::new();
    let components = collector.components.take().into_iter().map(|(json, factory)| {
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
        Ok(Arc::new(Component {
            info: component.into(),
            pack: info.clone(),
            factory,
            data: collector.data.clone(),
        }))
    });
    let components: Vec<_> = components.collect::<Result<_>>()?;
    let infos = components.iter().map(|component| component.info.clone()).collect();
    let contents = Contents { pack: Some(info), components: infos, needs: collector.needs.take() };
    Ok(LoadedPack { contents, components })
}

#[derive(Default)]
struct Collector {
    components: RefCell<Vec<(String, FactoryBox)>>,
    needs: RefCell<Rights>,
    data: Arc<SuppliedFiles>,
}

impl RawRegistry for Collector {
    fn add(&self, info: RStr<'_>, factory: FactoryBox) {
        self.components.borrow_mut().push((info.into(), factory));
    }

    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply {
        match op.as_str() {
            Needs::NAME => answer(&json, |Needs { right }| {
                self.needs.borrow_mut().insert(right);
                Ok(())
            }),
            ReadData::NAME => answer(&json, |ReadData { path }| {
                self.data.read(&path)?.context("there is no such file in the pack's data folder")
            }),
            _ => Reply::unsupported(&op),
        }
    }
}
