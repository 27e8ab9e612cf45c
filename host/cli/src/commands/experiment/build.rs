//! `experiment build`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use soundstage_formats::config::to_yaml;
use soundstage_formats::files::write_atomically;
use soundstage_runs::experiment::{Experiment, Interview, Question, Respondent};
use soundstage_runs::report::quoted;

use super::respondent::Answers;
use crate::Exit;
use crate::args::ExperimentBuild;
use crate::session::Session;

/// ADGTK's folder of experiments, which is used if it is there.
const BLUEPRINTS: &str = "blueprints";

pub fn build(Session { mut console, registry }: Session, args: &ExperimentBuild) -> Result<Exit> {
    let mut answers = Answers::new(args)?;
    let mut name = args.name.clone().unwrap_or_default();
    let mut refusal = None;
    while name.trim().is_empty() {
        name = answers.answer(&Question::new("name", "What is the experiment called?"), refusal)?;
        refusal = Some("it needs a name, which becomes that of its file");
    }
    let path = path_of(name.trim());
    let start = args.from.as_deref().or(path.exists().then_some(&*path));
    let earlier = start.map(Experiment::read).transpose()?;
    let file = Interview::new(&registry, &path, earlier.as_ref(), &mut answers)?.conduct()?;
    answers.finish()?;

    let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    let text = if is_json { format!("{file:#}\n") } else { to_yaml(&file) };
    // The old file may have comments, which are not carried over.
    if path.exists() {
        let old = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        if old != text.as_bytes() {
            let copy = free_backup_path(&path);
            write_atomically(&copy, &old)?;
            console.warn(&format!("the file that was there is now {}", copy.display()));
        }
    }
    write_atomically(&path, text.as_bytes())?;

    let (word, path) = (quoted(&path), path.display().to_string());
    match console.json {
        true => console.value(&json!({"path": path, "experiment": file}))?,
        false => {
            console.line(format!("Wrote {path}. To run it: soundstage experiment run {word}"))?;
        }
    }
    Ok(Exit::Done)
}

fn free_backup_path(path: &Path) -> PathBuf {
    let ending = |number| if number == 1 { ".bak".into() } else { format!(".{number}.bak") };
    let mut copies = (1_u32..).map(|number| {
        let mut copy = path.as_os_str().to_owned();
        copy.push(ending(number));
        PathBuf::from(copy)
    });
    copies.find(|copy| !copy.exists()).expect("the numbers do not end")
}

fn path_of(name: &str) -> PathBuf {
    if [".yaml", ".yml", ".json"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
        return name.into();
    }
    let here = PathBuf::from(format!("{name}.yaml"));
    let is_bare = here.components().count() == 1 && !here.exists();
    if is_bare && Path::new(BLUEPRINTS).is_dir() { Path::new(BLUEPRINTS).join(here) } else { here }
}
