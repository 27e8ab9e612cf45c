//! `new`: a pack that stands alone, made of files that are embedded in this program.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use heck::{ToSnakeCase, ToUpperCamelCase};
use serde_json::json;
use soundstage_check::workspace::Kind;
use soundstage_runs::report::quoted;
use soundstage_scenarios::yaml;

use crate::Exit;
use crate::args::{Language, New, PackKind};
use crate::console::Console;

// `API` and each kind's template, as lists of paths with their text; and the texts `LOCK` and `RUSTFMT`.
include!(concat!(env!("OUT_DIR"), "/scaffold.rs"));

const SCHEMA: &str = "scenario.schema.json";
const API_FOLDER: &str = "soundstage-api";
/// What a template cannot say, as a member of soundstage's workspace.
const MANIFEST_ENDING: &str = r#"
# Its own, so that it builds even inside another.
[workspace]

# For quick builds. Remove these to step through code in a debugger.
[profile.dev]
debug = false

[profile.dev.package]
"*".debug-assertions = false
soundstage-api.incremental = false
"#;
/// Rust's keywords, and the crates that a pack's source names.
const RESERVED: &str = "abstract alloc as async await become box break const continue core crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    proc_macro pub ref return schemars self serde soundstage_api soundstage_api_macros static std struct \
    super test trait true try type typeof unsafe unsized use virtual where while yield";

pub fn new(mut console: Console, args: &New) -> Result<Exit> {
    let folder = args.name.clone().unwrap_or_else(|| PathBuf::from("."));
    let lines = if args.update { update(&folder)? } else { create(&folder, args.kind, args.lang)? };
    match console.json {
        true => console.value(
            &json!({"path": folder.display().to_string(), "api": soundstage_api::abi::VERSION}),
        )?,
        false => lines.iter().try_for_each(|line| console.line(line))?,
    }
    Ok(Exit::Done)
}

struct Template {
    files: &'static [(&'static str, &'static str)],
    /// Its own name, which gives way to the pack's in every spelling.
    name: &'static str,
    /// What the name of its type must end in.
    suffix: &'static str,
}

impl PackKind {
    fn template(self, language: Language) -> Result<Template> {
        let (rust, python, name, suffix) = match self {
            Self::Scenario => (SCENARIO, PYTHON_SCENARIO, "sdk-template", ""),
            Self::Agent => (AGENT, PYTHON_AGENT, "agent-template", "Agent"),
            Self::Env => (ENV, PYTHON_ENV, "env-template", "Env"),
            Self::Experiment => (EXPERIMENT, PYTHON_EXPERIMENT, "experiment-template", ""),
        };
        let files = match (language, self) {
            (Language::Rust, _) => rust,
            (Language::Python, _) => python,
            (Language::Yaml, Self::Scenario) => YAML,
            (Language::Yaml, _) => {
                bail!("YAML holds only scenarios; for this --kind, give --lang python")
            }
        };
        Ok(Template { files, name, suffix })
    }

    /// What follows `soundstage` to run a new pack of this kind.
    fn first_run(self, folder: &Path, id: &str) -> String {
        let file = |name| quoted(&folder.join(name));
        match self {
            Self::Scenario => format!("run {id}_chores --oracle"),
            Self::Agent | Self::Env => format!(
                "society run --config {} --steps {}",
                file("society.yaml"),
                file("steps.yaml")
            ),
            Self::Experiment => format!("experiment run {}", file("experiment.yaml")),
        }
    }
}

fn create(folder: &Path, kind: PackKind, language: Language) -> Result<Vec<String>> {
    let name =
        folder.file_name().context("name the folder to create, as in `soundstage new demo`")?;
    let name = name.to_string_lossy();
    check_name(&name, language)?;
    let is_free =
        !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    ensure!(
        is_free,
        "{} exists already; choose another name, or refresh its API with --update",
        folder.display()
    );

    let (crate_name, id) = (name.replace('-', "_"), name.to_snake_case());
    let template = kind.template(language)?;
    let (their_id, camel) = (template.name.to_snake_case(), name.to_upper_camel_case());
    let class =
        format!("{}{}", camel.strip_suffix(template.suffix).unwrap_or(&camel), template.suffix);
    let rename = |text: &str| {
        (text.replace("../../../../plugin-api", API_FOLDER).replace("../plugin-api", API_FOLDER))
            .replace(template.name, &name)
            .replace(&format!("{their_id}::"), &format!("{crate_name}::"))
            .replace(&their_id, &id)
            .replace(&template.name.to_upper_camel_case(), &class)
    };
    build_beside(folder, |draft| {
        for (path, text) in template.files {
            let ending = if *path == "Cargo.toml" { MANIFEST_ENDING } else { "" };
            write(&draft.join(rename(path)), &(rename(text) + ending))?;
        }
        match language {
            Language::Rust => {}
            Language::Python => {
                return write(&draft.join(".gitignore"), "__pycache__\n/plugins\n/runs\n");
            }
            Language::Yaml => {
                return write(&draft.join(SCHEMA), &format!("{:#}\n", yaml::editor_schema()));
            }
        }
        write(&draft.join(".gitignore"), "/target\n/plugins\n/runs\n")?;
        write(&draft.join("rustfmt.toml"), RUSTFMT)?;
        // The versions that soundstage itself was tested with. Cargo drops those that are not needed.
        write(&draft.join("Cargo.lock"), LOCK)?;
        write_api(&draft.join(API_FOLDER))
    })?;
    let shown = quoted(folder);
    // In a workspace `check` builds it in place, and a second copy would hide the next build.
    let in_workspace = std::path::absolute(folder).is_ok_and(|at| Kind::expected_at(&at).is_some());
    let build = if in_workspace { "check" } else { "install" };
    let (test, build) = match language {
        Language::Rust => {
            (format!("cargo test --manifest-path {}", quoted(&folder.join("Cargo.toml"))), build)
        }
        Language::Python => {
            (format!("pytest {shown}"), if in_workspace { build } else { "install --link" })
        }
        Language::Yaml => (format!("soundstage check --strict {shown}"), "install --link"),
    };
    let first_run = match language {
        Language::Yaml => format!("bench {id} --oracle"),
        _ => kind.first_run(folder, &id),
    };
    Ok(vec![
        format!("Created the pack `{name}` in {shown}. Next:"),
        format!("  {test}"),
        format!("  soundstage {build} {shown}"),
        format!("  soundstage {first_run}"),
    ])
}

fn check_name(name: &str, language: Language) -> Result<()> {
    let is_allowed = |letter: char| {
        letter.is_ascii_lowercase() || letter.is_ascii_digit() || matches!(letter, '-' | '_')
    };
    ensure!(
        name.starts_with(|letter: char| letter.is_ascii_lowercase())
            && name.chars().all(is_allowed)
            && name.len() <= 64,
        "{name:?} cannot be a pack's name: begin with a lower-case letter, and use only those, digits, `-` and `_`"
    );
    let crate_name = name.replace('-', "_");
    ensure!(
        language != Language::Rust || !RESERVED.split(' ').any(|word| word == crate_name),
        "Rust has another use for the name `{name}`; try `{name}-pack`"
    );
    Ok(())
}

fn update(folder: &Path) -> Result<Vec<String>> {
    let api = folder.join(API_FOLDER);
    ensure!(
        api.join("Cargo.toml").is_file(),
        "{} is not a pack made by `soundstage new`: it has no {API_FOLDER} folder",
        folder.display()
    );
    build_beside(&api, write_api)?;
    Ok(vec![format!(
        "Refreshed {} to version {}. Build the pack again.",
        api.display(),
        soundstage_api::abi::VERSION
    )])
}

/// Fills a draft folder, then puts it in the place of `folder`, which is so never left half written.
fn build_beside(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let build = || -> Result<()> {
        let parent = std::path::absolute(folder.components().as_path())?.with_file_name("");
        fs::create_dir_all(&parent)?;
        let scratch = tempfile::tempdir_in(parent)?;
        let draft = scratch.path().join("new");
        fill(&draft)?;
        if folder.exists() {
            fs::rename(folder, scratch.path().join("old"))?;
        }
        Ok(fs::rename(draft, folder)?)
    };
    build().with_context(|| format!("cannot write {}", folder.display()))
}

fn write_api(folder: &Path) -> Result<()> {
    API.iter().try_for_each(|(path, text)| write(&folder.join(path), text))
}

fn write(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.with_file_name(""))?;
    Ok(fs::write(path, text)?)
}
