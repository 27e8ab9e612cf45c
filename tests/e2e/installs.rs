//! What an install relies on. The installs themselves are in `tests/installs`.

use std::io::Write;
use std::process::Command;

use serde_json::Value;

use crate::support::{Output, ROOT, Sandbox, assert_mentions};

/// `cargo install --git URL` refuses a repository with a second one, even outside the workspace.
#[test]
fn one_package_has_a_binary() {
    let manifests = walkdir::WalkDir::new(ROOT).into_iter().filter_entry(|entry| {
        // The frozen pack has no binary, and its API is only in git.
        !["target", "node_modules", ".git", "frozen"].iter().any(|name| entry.file_name() == *name)
    });
    let manifests = manifests.map(|entry| entry.unwrap().into_path()).filter(|path| {
        path.ends_with("Cargo.toml")
            && std::fs::read_to_string(path).unwrap().contains("[workspace]")
    });
    let mut binaries = Vec::new();
    for manifest in manifests {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"])
            .arg(manifest);
        let workspace = Output::of(&mut cargo).exits(0).json();
        let list = |value: &Value| value.as_array().unwrap().clone();
        let targets =
            list(&workspace["packages"]).into_iter().flat_map(|its| list(&its["targets"]));
        binaries
            .extend(targets.filter(|its| its["kind"][0] == "bin").map(|its| its["name"].clone()));
    }
    assert_eq!(binaries, ["soundstage"]);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let complete = |words: &str| {
        let script = format!(
            r#"source <(soundstage completions bash)
            COMP_WORDS=(soundstage {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _soundstage soundstage "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        Sandbox::new().shell(&script).exits(0).stdout.trim().to_owned()
    };
    assert_eq!(complete("ch"), "check", "hidden commands are not offered");
    assert_eq!(complete("society run --ste"), "--steps");
    assert_eq!(complete("run --no-b"), "--no-builtin");
    assert_eq!(complete("new --kind ex"), "experiment");
}

#[test]
fn other_shells_take_their_scripts() {
    let fish =
        r#"fish -Nc 'soundstage completions fish | source; complete -C "soundstage bench --res"'"#;
    let zsh = "zsh -fc 'autoload compinit; compinit -u -D
        source <(soundstage completions zsh); echo $_comps[soundstage]'";
    let pwsh = r#"POWERSHELL_TELEMETRY_OPTOUT=1 pwsh -NoProfile -Command '
        soundstage completions powershell | Out-String | Invoke-Expression
        (TabExpansion2 "soundstage bench --res" 22).CompletionMatches.CompletionText'"#;
    for (shell, script, answer) in
        [("fish", fish, "--resume"), ("zsh", zsh, "_soundstage"), ("pwsh", pwsh, "--resume")]
    {
        match Command::new(shell).arg("--version").output() {
            Ok(_) => assert_mentions(&Sandbox::new().shell(script).exits(0).stdout, &[answer]),
            Err(_) => drop(writeln!(std::io::stderr(), "skipped: {shell} is not installed")),
        }
    }
}
