//! Grouping the reasons of many episodes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;
use soundstage_api::wire::Verdict;

use crate::report::Episode;

const MOST_SHOWN: usize = 10;

/// Applied in order, they drop what differs from one episode to the next.
const REWRITES: [(&str, &str); 14] = [
    (r"\bturn \d+: ", ""),
    // An event's id.
    (r" \(`[^`]*`\)", ""),
    // Long values are cut in the middle, so their quotes and brackets cannot be paired.
    (r"(?s)(\bcall [^\s(]+)\(.*", "$1"),
    (r"(?s)( \(\w+__\w+)\(.*", "$1)"),
    (r"(?s)(`\w+`) is .*, expected .*", "$1 differs"),
    (r"(?s): expected .*, found nothing$", " is missing"),
    (r"(?s): expected nothing, found .*", " is extra"),
    (r"(?s): expected .*, found .*", " differs"),
    (r#""(?:[^"\\]|\\.)*"|\B'[^']*'\B"#, "…"),
    (r"…(?:, …)+", "…"),
    // Paths and addresses.
    (r"[^\s`(]*[/\\]\S*[^\s`:,;)]", "…"),
    // Ids: words with a run of hex digits, or with a numbered part.
    (r"[\w-]*(?:[0-9a-f]{8}|\w[_-]\d)[\w-]*", "…"),
    (r"[+-]?\b\d+(?:\.\d+)*", "N"),
    (r"\s+", " "),
];

static COMPILED: LazyLock<[(Regex, &str); REWRITES.len()]> = LazyLock::new(|| {
    REWRITES.map(|(pattern, with)| (Regex::new(pattern).expect("the patterns are valid"), with))
});

/// One kind of reason.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reason {
    pub reason: String,
    pub episodes: usize,
    /// The first scenario that gave it.
    pub example: String,
    /// Those of the episodes that gave it.
    #[serde(skip)]
    pub keys: Vec<String>,
}

/// The commonest reasons for a verdict. An episode counts once towards each kind that it gave.
pub(crate) fn commonest(episodes: &[Episode], verdict: Verdict) -> Vec<Reason> {
    let mut kinds = BTreeMap::new();
    for (planned, row) in episodes {
        let Some(row) = row.filter(|row| row.verdict == verdict) else { continue };
        let own = row.reasons.iter().map(|reason| reason_kind(&planned.scenario, reason));
        for kind in BTreeSet::from_iter(own) {
            kinds
                .entry(kind)
                .or_insert((Vec::new(), &planned.scenario))
                .0
                .push(planned.key.clone());
        }
    }
    let mut reasons = Vec::from_iter(kinds.into_iter().map(|(reason, (keys, example))| Reason {
        reason,
        episodes: keys.len(),
        example: example.clone(),
        keys,
    }));
    reasons.sort_by_key(|reason| Reverse(reason.episodes));
    reasons.truncate(MOST_SHOWN);
    reasons
}

/// What a reason of this scenario has in common with others like it.
pub fn reason_kind(scenario: &str, reason: &str) -> String {
    let reason = reason.strip_prefix(&format!("{scenario}: ")).unwrap_or(reason);
    kind_of(&reason.replace(&format!("`{scenario}`"), "`…`"))
}

fn kind_of(reason: &str) -> String {
    let rewrite = |text: String, (pattern, with): &(Regex, &str)| {
        pattern.replace_all(&text, *with).into_owned()
    };
    COMPILED.iter().fold(reason.trim().to_owned(), rewrite)
}

/// An id that a program made up tells a reader nothing.
pub(crate) fn without_event_ids(reason: &str) -> String {
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r" \(`[^`]*[0-9a-f]{8}-[0-9a-f]{4}-[^`]*`\)").expect("the pattern is valid")
    });
    if reason.contains(" (`") { MADE_UP.replace_all(reason, "").into() } else { reason.into() }
}

#[cfg(test)]
mod tests {
    use super::kind_of;

    #[test]
    fn particulars_are_dropped() {
        for (reason, kind) in [
            (
                r#"oracle: turn 2: missing call Emails__send_email(content: "a) \…b", cc: []) (`Oracle-1`)"#,
                "oracle: missing call Emails__send_email",
            ),
            (
                r#"oracle: extra call FilesV2__mkdir(path: "/Scratch", kwargs: {}) at +2.344s"#,
                "oracle: extra call FilesV2__mkdir",
            ),
            (
                r#"oracle: turn 3: Emails__send_email (`e`): `cc` is ["z@example.org"], expected []; no"#,
                "oracle: Emails__send_email: `cc` differs",
            ),
            (
                "oracle: A__b (`x`) came too early: 88s after A__c (`y`), but its time window is from 90.5s on",
                "oracle: A__b came too early: Ns after A__c, but its time window is from Ns on",
            ),
            (
                r#"final_state: Desk.refunds[0]: expected {"id":1…day"}, found nothing"#,
                "final_state: Desk.refunds[N] is missing",
            ),
            (
                r#"final_state: Desk.address: expected "a", found "b""#,
                "final_state: Desk.address differs",
            ),
            (r#"the agent said none of ["30", "thirty"]"#, "the agent said none of […]"),
            (r#"made: not met (Cart__add(id: "a"); Cart__pay())"#, "made: not met (Cart__add)"),
            ("turn 2 was never answered", "turn N was never answered"),
            (
                "cannot read data/a.json: the agent's key 'x'\nisn't \"y\"",
                "cannot read …: the agent's key … isn't …",
            ),
            ("`scenario_21_abc` has no 758b8228-58b0-4fbe", "`…` has no …"),
        ] {
            assert_eq!(kind_of(reason), kind);
        }
    }
}
