//! No command or flag of a release goes away.

use std::fs;

use super::frozen;
use crate::support::Sandbox;

#[test]
fn every_flag_of_the_first_release_is_known() {
    let sandbox = Sandbox::new();
    for line in fs::read_to_string(frozen("stored/1/flags.txt")).unwrap().lines() {
        let (flags, command): (Vec<_>, Vec<_>) =
            line.split(' ').partition(|word| word.starts_with('-'));
        let help = sandbox.run(&[&command[..], &["--help"]].concat()).exits(0).stdout;
        let is_listed = |flag: &str| help.split([' ', ',', '\n', '[']).any(|word| word == flag);
        // It may live on as an alias, which the help leaves out.
        for flag in flags.into_iter().filter(|flag| !is_listed(flag)) {
            let answer = sandbox.run(&[&command[..], &[flag, "--help"]].concat()).stderr;
            assert!(!answer.contains("unexpected argument"), "{command:?}: {answer}");
        }
    }
}
