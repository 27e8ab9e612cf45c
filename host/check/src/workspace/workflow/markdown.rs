//! The summaries of a run, for people. Text from requests and packs appears only as code.

use serde_json::json;
use soundstage_api::wire::Object;

use super::Report;

pub fn design(request: &str, design: &Object) -> String {
    let plan = match design.is_empty() {
        true => "There is none yet.\n".into(),
        false => code(&format!("{:#}", json!(design))),
    };
    format!("# Design\n\n## Request\n\n{}\n## Specification\n\n{plan}", code(request))
}

pub fn validation(report: &Report) -> String {
    let mut page = format!("# Validation\n\n{}", code(&report.summary));
    if !report.errors.is_empty() {
        page += &format!("\n## Errors\n\n{}", code(&report.errors.join("\n")));
    }
    for result in &report.test_reports {
        page += &format!("\n## Checks\n\n{}", code(&result.output));
    }
    page
}

/// An indented block, which no text can end early.
fn code(text: &str) -> String {
    text.lines().flat_map(|line| line.split('\r')).flat_map(|line| ["    ", line, "\n"]).collect()
}
