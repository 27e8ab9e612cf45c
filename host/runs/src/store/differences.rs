//! In words, why two runs give one scenario different keys.

use std::collections::BTreeSet;

use serde_json::Value;
use soundstage_formats::text::shortened;

use crate::store::{Manifest, kind};

const LONGEST_VALUE: usize = 40;

impl Manifest {
    /// Each setting, and each input of this scenario, that the `later` one has otherwise.
    pub fn differences(&self, later: &Self, scenario: &str) -> Vec<String> {
        let mut found = Vec::new();
        // Those of an experiment list its variants, whose own settings are among their inputs.
        if self.kind != kind::EXPERIMENT {
            compare("", &self.settings, &later.settings, &mut found);
            // No key stands for these: each result names the files that it has read.
            found.retain(|difference| !difference.starts_with("`files`"));
        }
        if let Some((then, now)) = self.inputs.get(scenario).zip(later.inputs.get(scenario)) {
            compare("", then, now, &mut found);
        }
        found
    }
}

fn compare(path: &str, then: &Value, now: &Value, found: &mut Vec<String>) {
    match (then, now) {
        _ if then == now => {}
        (Value::Object(old), Value::Object(new)) => {
            for name in BTreeSet::from_iter(old.keys().chain(new.keys())) {
                compare(
                    format!("{path}.{name}").trim_start_matches('.'),
                    &then[name],
                    &now[name],
                    found,
                );
            }
        }
        _ if shown(then) == shown(now) => found.push(format!("`{path}`")),
        _ => found.push(format!("`{path}`, from {} to {}", shown(then), shown(now))),
    }
}

fn shown(value: &Value) -> String {
    let is_digest =
        |text: &str| text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    match value {
        Value::Null => "none".into(),
        _ if value.as_str().is_some_and(is_digest) => "a digest".into(),
        _ => shortened(&value.to_string(), LONGEST_VALUE),
    }
}
