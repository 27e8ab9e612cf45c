//! Finding packs and scenario files, whatever else lies beside them.

mod bad_files;
mod duplicates;
mod folders;
mod loading;

use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, column, library};

/// The bytes with each `old` overwritten by `new`, which is no longer.
pub fn patched(mut bytes: Vec<u8>, old: &str, new: &str) -> Vec<u8> {
    let places: Vec<_> = memchr::memmem::find_iter(&bytes, old).collect();
    assert!(!places.is_empty(), "{old:?} is not in the library");
    for place in places {
        bytes[place..][..new.len()].copy_from_slice(new.as_bytes());
    }
    bytes
}

/// A library of the `hostile` pack. With a conduct that it does not know, it behaves.
pub fn hostile(conduct: &str) -> Vec<u8> {
    patched(fs::read(library("hostile")).unwrap(), "conduct:.", &format!("conduct:{conduct}"))
}

fn packs(sandbox: &Sandbox) -> Value {
    sandbox.run(&["packs", "--json"]).exits(0).json()
}

/// The ids of the scenarios that are not built in.
fn listed(sandbox: &Sandbox, flags: &[&str]) -> Vec<String> {
    let list = sandbox.run(&[&["list", "--json", "--no-builtin"], flags].concat()).exits(0).json();
    column(&list, "id").into_iter().map(String::from).collect()
}
