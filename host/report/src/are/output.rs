//! `output.jsonl`.

use serde_json::{Value, json};
use soundstage_api::wire::Verdict;
use soundstage_store::Phase;

use crate::Episode;

pub(super) fn line((planned, row): Episode) -> Value {
    let verdict = row.map(|row| row.verdict);
    let (status, score) = match verdict {
        Some(Verdict::Pass) => ("success", Some(1.0)),
        Some(Verdict::Fail) => ("failed", Some(0.0)),
        Some(Verdict::Error) => ("exception", None),
        // An episode that has not run keeps its line, lest the file pass for a whole run.
        Some(Verdict::Undecided) | None => ("no_validation", None),
    };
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
        "metadata": metadata,
    })
}
