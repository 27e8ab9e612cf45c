//! Builds a pack's source, and turns the compiler's errors into issues.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;
use std::{env, fs, io};

use anyhow::{Context, Result};
use serde_json::Value;
use soundstage_api::testing::{DATA, built_library, copy_data};
use soundstage_formats::files::write_atomically;
use soundstage_formats::wait_or_kill;
use tempfile::NamedTempFile;

use crate::workspace::wire::Issue;

const TIME_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_ERRORS: usize = 50;
const CHECK: &str = "compile";

/// Builds the pack in a folder with a cargo profile, and puts the library in that folder's `plugins`,
/// where every command finds it. If the build fails, the library that was there stays.
pub fn compile(folder: &Path, profile: &str) -> Result<PathBuf, Vec<Issue>> {
    let failure = |message: String, cure| vec![Issue::error("import_error", CHECK, message, cure)];
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["build", "--lib", "--quiet", "--color=never", "--message-format=json"]);
    let (status, stdout, stderr) =
        output(cargo.arg(format!("--profile={profile}")).current_dir(folder)).map_err(|error| {
            failure(format!("cannot run cargo: {error}"), "install Rust from https://rustup.rs")
        })?;
    match status {
        None => Err(failure(
            format!("the build did not end within {} minutes", TIME_LIMIT.as_secs() / 60),
            "run `cargo build` in the pack's folder to see where it stops",
        )),
        Some(status) if status.success() => install(folder, stdout.as_bytes())
            .map_err(|error| failure(format!("{error:#}"), "mend that, and try again")),
        Some(_) => Err(match compiler_errors(folder, stdout.as_bytes()) {
            // Such as a manifest that cannot be read, or a dependency that cannot be fetched.
            none if none.is_empty() => failure(stderr.trim().into(), "mend what cargo names"),
            errors => errors,
        }),
    }
}

/// It prints into files, which a server that it leaves behind cannot hold open as it could a pipe.
fn output(cargo: &mut Command) -> io::Result<(Option<ExitStatus>, String, String)> {
    let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let cargo = cargo.stdin(Stdio::null()).stdout(stdout.reopen()?).stderr(stderr.reopen()?);
    let status = wait_or_kill(&mut cargo.spawn()?, TIME_LIMIT)?;
    let text = |file| fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok((status, text(stdout)?, text(stderr)?))
}

fn install(folder: &Path, messages: &[u8]) -> Result<PathBuf> {
    let built = built_library(folder, messages)?;
    let bytes = fs::read(&built).with_context(|| format!("cannot read {}", built.display()))?;
    let installed = folder.join("plugins").join(built.file_name().unwrap_or_default());
    if !fs::read(&installed).is_ok_and(|old| old == bytes) {
        write_atomically(&installed, &bytes)?;
    }
    copy_data(&folder.join(DATA), &installed).map(|()| installed)
}

fn compiler_errors(folder: &Path, messages: &[u8]) -> Vec<Issue> {
    let lines = messages.split(|byte| *byte == b'\n');
    let messages = lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let errors = messages.filter(|line| line["message"]["level"] == "error");
    errors.filter_map(|line| issue(folder, &line["message"])).take(MAX_ERRORS).collect()
}

fn issue(folder: &Path, error: &Value) -> Option<Issue> {
    let text = error["message"].as_str().filter(|text| !text.starts_with("aborting due to"))?;
    let lacks = |method| error["code"]["code"] == "E0046" && text.contains(method);
    let code = match () {
        _ if lacks("`step`") => "missing_step",
        _ if lacks("`ask`") => "missing_ask",
        _ => "import_error",
    };
    let span = error["spans"].as_array()?.iter().find(|span| span["is_primary"] == true);
    let span = span.unwrap_or(&Value::Null);
    let (file, line, column) = (&span["file_name"], &span["line_start"], &span["column_start"]);
    let place = file.as_str().map(|file| format!("{file}:{line}:{column}: ")).unwrap_or_default();
    let label = span["label"].as_str().map(|label| format!(": {label}")).unwrap_or_default();
    let cure = format!("mend the source; `cargo build` in {} tells more", folder.display());

    let mut issue = Issue::error(code, CHECK, format!("{place}{text}{label}"), &cure);
    issue.details.file = file.as_str().map(String::from);
    (issue.details.line, issue.details.column) = (line.as_u64(), column.as_u64());
    issue.details.rendered = error["rendered"].as_str().map(String::from);
    Some(issue)
}
