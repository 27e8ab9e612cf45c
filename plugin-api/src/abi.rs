//! The binary interface between the host and a pack.
//!
//! These vtables are frozen. Each ends in a catch-all `request(op, json)`, and new abilities arrive
//! there as named operations (see [`crate::wire`]). An unknown operation is answered with
//! [`Status::UNSUPPORTED`], so a pack that lacks one is still a good pack.
//!
//! Rules for every entry:
//! - **Ownership.** Arguments are borrowed for the call. Results belong to the caller, and carry
//!   their own destructor, so the two sides may use different allocators.
//! - **Threads.** Apps, scenarios and factories never change once made; any number of threads may
//!   call them at once. A [`HostRef`] is valid only on the calling thread, until the call returns.
//! - **Determinism.** The same object, arguments and host answers must give the same result.
//! - **Panics.** None may cross. The safe layer answers [`Status::PANICKED`] instead.

// abi_stable's macros write `unsafe impl`s, undocumented items and `impl`s inside constants.
#![allow(unsafe_code, missing_docs, non_local_definitions)]

use abi_stable::library::RootModule;
use abi_stable::sabi_types::{RRef, VersionStrings};
use abi_stable::std_types::{RBox, ROption, RResult, RStr, RString};
use abi_stable::{StableAbi, declare_root_module_statics, package_version_strings, sabi_trait};

/// The one symbol that a pack exports: `extern "C" fn() -> &'static LibHeader`.
///
/// The host looks for it in every library under its plugin folders. It first calls it in a child
/// process, checks the header's layout, and runs [`PackModule::register`] there under a time limit.
/// Only a pack that survives is loaded into the host, from a private copy, and is never unloaded.
///
/// Registration runs for every scan of a new file, so it must be quick, repeatable and free of side
/// effects: it describes components and builds none. If it fails, the whole pack is rejected.
pub const ENTRY_POINT: &str = "register_scenarios";

/// The version of this interface. A host loads any pack with the same major version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// How a call ended. A number rather than an enum, so that new values do not change the layout.
#[repr(transparent)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(u8);

impl Status {
    /// The body is the result, as JSON.
    pub const OK: Self = Self(0);
    /// The body says why the call was refused. This is an ordinary outcome.
    pub const REFUSED: Self = Self(1);
    /// The body is a panic's message and place. The pack is at fault.
    pub const PANICKED: Self = Self(2);
    /// The operation is not known to this side.
    pub const UNSUPPORTED: Self = Self(3);
}

/// The answer to any call.
#[repr(C)]
#[derive(StableAbi, Debug)]
pub struct Reply {
    pub status: Status,
    pub body: RString,
}

impl Reply {
    pub fn ok(json: impl Into<RString>) -> Self {
        Self { status: Status::OK, body: json.into() }
    }

    pub fn refused(reason: impl Into<RString>) -> Self {
        Self { status: Status::REFUSED, body: reason.into() }
    }

    pub fn unsupported(op: &str) -> Self {
        Self { status: Status::UNSUPPORTED, body: format!("`{op}` is not supported").into() }
    }
}

/// An app's answer, and the app as it is afterwards if it changed.
#[repr(C)]
#[derive(StableAbi)]
pub struct Transition {
    pub reply: Reply,
    /// Present beside a refusal only if the tool keeps its effects when it fails.
    pub next: ROption<AppBox>,
}

/// The world, as the host lends it to pack code for one call.
#[sabi_trait]
pub trait RawHost {
    /// Unix seconds in the world.
    fn now(&self) -> f64;

    /// The next number of the caller's seeded stream.
    fn random(&self) -> u64;

    /// Any operation of [`crate::wire::to_host`].
    #[sabi(last_prefix_field)]
    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply;
}

/// One state of one app. A write returns the next state and leaves this one alone, so a fork is a
/// shared pointer, and a rollback is not taking the next state.
#[sabi_trait]
pub trait RawApp: Send + Sync {
    /// Runs the tool at this position in the class's [`crate::wire::AppInfo`] on a JSON object.
    fn call(&self, tool: u32, args: RStr<'_>, host: &HostRef<'_>) -> Transition;

    /// Any operation of [`crate::wire::to_app`].
    #[sabi(last_prefix_field)]
    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Transition;
}

/// The code of a built scenario. It holds no progress: that is the engine's data.
#[sabi_trait]
pub trait RawScenario: Send + Sync {
    /// Answers `true` or `false` for one test of one event: a condition, or its milestones and then
    /// its minefields by position. `call` is the agent's call for an agent validator, else `null`.
    fn test(&self, event: RStr<'_>, position: u32, call: RStr<'_>, host: &HostRef<'_>) -> Reply;

    /// Any operation of [`crate::wire::to_scenario`].
    #[sabi(last_prefix_field)]
    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Reply;
}

/// A component of any other group. What it can be asked follows from its group and its interfaces.
/// Unlike the others it may change: an agent moves on with each request.
#[sabi_trait]
pub trait RawComponent: Send + Sync {
    #[sabi(last_prefix_field)]
    fn request(&self, op: RStr<'_>, json: RStr<'_>, host: &HostRef<'_>) -> Reply;
}

/// What a factory makes. Groups to come are all `Other`, so this never grows.
#[repr(u8)]
#[derive(StableAbi)]
pub enum Instance {
    App(AppBox),
    Scenario(ScenarioBox),
    Other(ComponentBox),
}

/// The constructor of one registered component.
#[sabi_trait]
pub trait RawFactory: Send + Sync {
    /// Builds the component. An app's config is a [`crate::wire::AppSource`]. A scenario adds and
    /// populates its apps through `host` before it returns.
    fn create(&self, config: RStr<'_>, host: &HostRef<'_>) -> RResult<Instance, Reply>;

    /// Any operation of [`crate::wire::to_factory`].
    #[sabi(last_prefix_field)]
    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply;
}

/// The host's registry, lent to a pack while it registers.
#[sabi_trait]
pub trait RawRegistry {
    /// Takes a component: its [`crate::wire::ComponentInfo`] as JSON, and its factory.
    fn add(&self, info: RStr<'_>, factory: FactoryBox);

    /// See [`crate::wire::to_registry`].
    #[sabi(last_prefix_field)]
    fn request(&self, op: RStr<'_>, json: RStr<'_>) -> Reply;
}

pub type HostRef<'a> = RawHost_TO<'a, RRef<'a, ()>>;
pub type RegistryRef<'a> = RawRegistry_TO<'a, RRef<'a, ()>>;
pub type AppBox = RawApp_TO<'static, RBox<()>>;
pub type ScenarioBox = RawScenario_TO<'static, RBox<()>>;
pub type ComponentBox = RawComponent_TO<'static, RBox<()>>;
pub type FactoryBox = RawFactory_TO<'static, RBox<()>>;

/// What [`ENTRY_POINT`] leads to.
#[repr(C)]
#[derive(StableAbi)]
#[sabi(kind(Prefix(prefix_ref = PackRef)))]
pub struct PackModule {
    /// Adds the pack's components, and answers with its [`crate::wire::PackInfo`].
    #[sabi(last_prefix_field)]
    pub register: extern "C" fn(registry: &RegistryRef<'_>) -> Reply,
}

impl RootModule for PackRef {
    declare_root_module_statics! {PackRef}
    const BASE_NAME: &'static str = "soundstage_pack";
    const NAME: &'static str = "soundstage_pack";
    const VERSION_STRINGS: VersionStrings = package_version_strings!();
}

/// Makes this crate a pack: exports `register_scenarios`, which calls your function with the
/// host's [`Registry`](crate::Registry). The pack takes the crate's name and version.
///
/// A pack whose code lives in another crate exports that crate's [`Pack`](crate::Pack) instead:
/// `export_pack!(pack = other_crate::PACK)`.
#[macro_export]
macro_rules! export_pack {
    (pack = $pack:expr) => {
        #[cfg(panic = "abort")]
        compile_error!("a pack must unwind on panic: remove `panic = \"abort\"` from the profile");

        const _: () = {
            use $crate::__private::abi_stable::library::{
                CheckTypeLayout, LibHeader, RootModuleResult,
            };
            use $crate::__private::abi_stable::prefix_type::PrefixTypeTrait;
            use $crate::abi::{PackModule, PackRef, RegistryRef, Reply};

            extern "C" fn __register(registry: &RegistryRef<'_>) -> Reply {
                $crate::__private::silence_caught_panics();
                $pack.register_with(registry)
            }

            extern "C" fn __module() -> RootModuleResult {
                $crate::__private::abi_stable::library::__call_root_module_loader(|| {
                    Ok(PackModule { register: __register }.leak_into_prefix())
                })
            }

            // SAFETY: `__module` returns a `PackRef`, the type named here.
            static HEADER: LibHeader =
                unsafe { LibHeader::from_constructor::<PackRef>(__module, CheckTypeLayout::Yes) };

            #[unsafe(no_mangle)]
            extern "C" fn register_scenarios() -> &'static LibHeader {
                &HEADER
            }
        };
    };
    ($register:expr) => {
        $crate::export_pack!(
            pack = $crate::Pack::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), $register)
        );
    };
}
