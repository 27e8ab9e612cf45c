//! What settles a run's unscored episodes, and whether `--soft` has settled any.

use std::path::Path;

use serde::{Deserialize, Serialize};
use soundstage_api::wire::Verdict;

use crate::report::Block;
use crate::store::{Run, is_being_written, is_run_folder, kind};

/// How free text was settled without a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Soft {
    Accept,
    Reject,
}

impl Soft {
    /// As its manifest has it. An experiment that has not been judged again has it with each trial.
    pub fn of(run: &Run) -> Option<Self> {
        let settings = &run.manifest.settings;
        // Python's `evaluate` has it at the top.
        Self::deserialize(settings["judge"].get("soft").unwrap_or(&settings["soft"])).ok()
    }

    pub fn flag(self) -> &'static str {
        match self {
            Self::Accept => "--soft accept",
            Self::Reject => "--soft reject",
        }
    }

    /// For a report's header.
    pub fn notice(self) -> String {
        let taken = if self == Self::Accept { "right" } else { "wrong" };
        format!("{}: free text that only a model can judge counts as {taken}", self.flag())
    }
}

/// One thing to do about unscored episodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Settling {
    pub advice: &'static str,
    pub command: String,
}

impl Settling {
    pub fn of(run: &Run) -> Vec<Self> {
        let rows = || run.episodes().filter_map(|(_, row)| row);
        // Only an episode can be judged again, and only an episode has a trace.
        let can_judge = rows().any(|row| row.verdict == Verdict::Undecided && row.trace.is_some());
        let can_retry = !kind::is_shared(&run.manifest.kind)
            && run.manifest.kind != kind::SOCIETY
            && rows().any(|row| !row.is_done());
        let lacks_files = rows().any(|row| !row.missing_files.is_empty());

        let (mut steps, mut folder) = (Vec::new(), run.folder.components().as_path());
        let mut step = |advice, command| steps.push(Self { advice, command });
        if (can_judge || can_retry || lacks_files) && !is_run_folder(folder) {
            folder = Path::new("merged");
            step("First merge the shards:", "soundstage report SHARD... --out merged".into());
        }
        let (name, settings) = (quoted(folder), &run.manifest.settings);
        if is_cut_short(run)
            && is_run_folder(folder)
            && settings["judged_again"] != true
            && !is_being_written(folder)
        {
            match settings["python"].is_null() {
                true => step(
                    "It has stopped. To go on, repeat its command with:",
                    format!("--out {name} --resume"),
                ),
                false => step(
                    "It has stopped. To go on, repeat the call of `evaluate` with:",
                    format!("out={folder:?}"),
                ),
            }
        } else if can_retry && settings["judged_again"] == true {
            let advice = "To try the errors again, resume the first run if it has them too, and then repeat `judge` with:";
            step(advice, format!("--out {name}"));
        } else if can_retry && settings["python"] == "evaluate" {
            step(
                "To try the errors again, repeat the call of `evaluate` with:",
                format!("out={folder:?}"),
            );
        } else if can_retry && settings["python"].is_null() {
            let advice = "To try the errors again, repeat the run's command with:";
            step(advice, format!("--out {name} --resume"));
        }
        if lacks_files {
            let advice = "To give files their contents and try those episodes again, repeat the run's command with:";
            match (
                &*run.manifest.kind,
                settings["python"].is_null() && settings["judged_again"] != true,
            ) {
                (kind::BENCH, true) => step(advice, format!("--files DIR --out {name} --resume")),
                (kind::EXPERIMENT, true) => {
                    step(advice, format!("--set run.files=DIR --out {name} --resume"))
                }
                _ if settings["judged_again"] == true => step(
                    "To give files their contents, resume the first run with this, and judge it again:",
                    "--files DIR".into(),
                ),
                _ => step(
                    "To give files their contents, play those episodes again with:",
                    "--files DIR".into(),
                ),
            }
        }
        if can_judge {
            let stem = folder
                .file_name()
                .map_or("judged".into(), |_| format!("{}-judged", folder.display()));
            let (model, out) = ("--judge-provider NAME --judge-model MODEL", quoted(stem.as_ref()));
            step("To settle free text:", format!("soundstage judge {name} {model} --out {out}"));
        }
        steps
    }

    pub fn block(&self) -> Block {
        Block::Command(self.advice.into(), self.command.clone())
    }
}

/// Whether a command that plays it has yet to reach its end.
pub(crate) fn is_cut_short(run: &Run) -> bool {
    match &*run.manifest.kind {
        kind::SOCIETY => !crate::society::has_ended(&run.folder),
        kind::BENCH | kind::EXPERIMENT => run.episodes().any(|(_, row)| row.is_none()),
        _ => false,
    }
}

/// A path as a word for the user's shell. Those of Windows have only double quotes in common.
pub fn quoted(path: &Path) -> String {
    match path.to_string_lossy() {
        path if !cfg!(windows) => shell_words::quote(&path).into(),
        path if path.contains([' ', '&', '(', ')', ';', '\'']) => format!("\"{path}\""),
        path => path.into(),
    }
}
