//! What the files of a run folder are called.

pub(crate) use soundstage_formats::files::run_folder::{LOCK, MANIFEST, RESULTS};
use soundstage_formats::files::unique_name;

use crate::store::Planned;

pub(crate) const SPENDING: &str = "spending.jsonl";
pub(crate) const WORLDS: &str = "worlds";
pub(crate) const TRACES: &str = "traces";
pub(crate) const JOURNALS: &str = "journals";

pub(crate) fn world(digest: &str) -> String {
    format!("{WORLDS}/{}.json.gz", unique_name(digest))
}

pub(crate) fn trace(Planned { scenario, run, key, .. }: &Planned) -> String {
    format!("{TRACES}/{}.json.gz", unique_name(&format!("{scenario}_run_{run}_{key}")))
}

pub(crate) fn journal(key: &str) -> String {
    format!("{JOURNALS}/{}.jsonl", unique_name(key))
}
