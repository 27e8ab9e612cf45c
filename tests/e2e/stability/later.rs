//! A release to come: this checkout, with its API grown in each way that the ABI allows.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::Path;

use super::{Pairing, frozen, json, pack, stored};
use crate::support::{BINARY, ROOT, Sandbox, assert_mentions};

/// In this file, the first text gives way to the second.
const GROWTH: &[(&str, &str, &str)] = &[
    ("Cargo.toml", "\nversion = \"1.", "\nversion = \"1.9"),
    ("plugin-api/Cargo.toml", "\nversion = \"1.", "\nversion = \"1.9"),
    // An operation that the host sends to every app class.
    (
        "plugin-api/src/wire/ops.rs",
        "\"tools\" Tools {} -> AppInfo;",
        "\"tools\" Tools {} -> AppInfo; \"icon\" Icon {} -> String;",
    ),
    (
        "host/engine/src/class.rs",
        "let AppInfo {",
        "let icon = component.factory.request(to_factory::Icon::NAME.into(), \"{}\".into());
         eprintln!(\"{}\", icon.body);
         let AppInfo {",
    ),
    // A field that packs send, one that the host sends, and a variant.
    (
        "plugin-api/src/wire/describe.rs",
        "pub struct ToolInfo {",
        "pub struct ToolInfo { pub is_costly: bool,",
    ),
    ("plugin-api/macros/src/tool.rs", "__wire::ToolInfo {", "__wire::ToolInfo { is_costly: true,"),
    (
        "plugin-api/src/model.rs",
        "pub struct ToolSpec {",
        "pub struct ToolSpec { pub is_costly: bool,",
    ),
    ("plugin-api/src/model.rs", "parameters, ..Self", "parameters, is_costly: true, ..Self"),
    ("plugin-api/src/wire/describe.rs", "pub enum Caller {", "pub enum Caller { Auditor,"),
];

#[test]
fn the_growth_fits_the_source() {
    for (file, old, _) in GROWTH {
        let source = fs::read_to_string(Path::new(ROOT).join(file)).unwrap();
        assert!(source.contains(old), "{file} no longer has {old:?}; mend GROWTH");
    }
}

#[test]
#[ignore = "builds another host"]
fn a_host_whose_api_has_grown_keeps_every_promise() {
    let Some(today) = Pairing::today() else { return };
    let workshop = Sandbox::new();
    let copy =
        format!("git -C '{ROOT}' ls-files -z | tar -C '{ROOT}' --null -T - -cf - | tar -xf -");
    workshop.shell(&copy).exits(0);
    for (file, old, new) in GROWTH {
        let source = fs::read_to_string(workshop.path(file)).unwrap();
        workshop.write(file, source.replacen(old, new, 1));
    }
    workshop.shell("cargo build -p soundstage -p soundstage-python -p thawed").exits(0);
    let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packs/debug");
    let library = |name| built.join(format!("{DLL_PREFIX}{name}{DLL_SUFFIX}"));
    let later = Pairing { host: &built.join("soundstage"), ..today };

    let sandbox = later.sandbox("inputs");
    assert_mentions(&json(&sandbox, "new demo", 0)["api"], &["1.9"]);
    let asked = sandbox.run(&["show", "FrozenRadio"]).exits(0).stderr;
    assert_mentions(&asked, &["`icon` is not supported"]);
    pack::works(later);
    stored::open(later);

    fs::copy(library("soundstage_python"), workshop.path("host/python/soundstage/_native.abi3.so"))
        .unwrap();
    let pickle = frozen("stored/1/state.pickle");
    let load = "import pickle, sys; print(pickle.load(open(sys.argv[1], \"rb\")))";
    let script = format!("PYTHONPATH=$PWD/host/python python3 -c '{load}' '{}'", pickle.display());
    assert_mentions(&workshop.shell(&script).exits(0).stdout, &["at step 2"]);

    // The other way round: a pack that was built on the grown API, in today's host.
    pack::works(Pairing { host: BINARY.as_ref(), pack: &library("thawed") });
}
