//! `output.jsonl`.

use serde_json::{Value, json};
use soundstage_api::wire::Verdict;

use crate::report::Episode;
use crate::store::Phase;

pub(super) fn line((planned, row): Episode) -> Value {
    let verdict = row.map(|row| row.verdict);
    // Whoever averages `score` passes over nulls, so an episode that was played always has one.
    let (status, ends) = match verdict {
        Some(Verdict::Pass) => ("success", Some((1.0, 1.0))),
        Some(Verdict::Fail) => ("failed", Some((0.0, 0.0))),
        Some(Verdict::Error) => ("exception", Some((0.0, 1.0))),
        Some(Verdict::Undecided) => ("no_validation", Some((0.0, 1.0))),
        // An episode that has not run keeps its line, lest the file pass for a whole run.
        None => ("no_validation", None),
    };
    let (score, upper) = ends.unzip();
    let is_error = verdict == Some(Verdict::Error);
    let mut metadata = json!({
        "scenario_id": planned.scenario,
        "run_number": planned.run,
        "status": status,
        "has_exception": is_error,
    });
    let reasons = row.map_or("not yet run".into(), |row| row.reasons.join("\n"));
    if is_error {
        metadata["exception_type"] = "Error".into();
        metadata["exception_message"] = reasons.into();
    } else if !reasons.is_empty() {
        metadata["rationale"] = reasons.into();
    }
    // ARE tells phases apart by folder, and here they share a file.
    if planned.phase != Phase::Standard {
        metadata["phase_name"] = planned.phase.to_string().into();
    }
    json!({
        "task_id": planned.scenario,
        "trace_id": row.and_then(|row| row.trace.as_ref()),
        "score": score,
        "score_upper": upper,
        "metadata": metadata,
    })
}
