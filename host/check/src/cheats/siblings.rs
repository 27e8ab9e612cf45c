//! The other values that an agent could take for one: the ids of other records, the names of other people.

use std::collections::BTreeSet;

use serde_json::Value;
use soundstage_episode::judge::names_an_id;

/// Of a text in these states: the keys beside it if it is a key, and else the texts in fields of the same name.
pub fn siblings(states: &[Value], text: &str) -> Vec<String> {
    let (mut names, mut found) = (BTreeSet::new(), BTreeSet::new());
    for state in states {
        visit(state, &mut |fields| {
            if fields.contains_key(text) {
                found.extend(fields.keys().cloned());
            }
            let holding = fields
                .iter()
                .filter(|(_, value)| texts(value).any(|it| it.eq_ignore_ascii_case(text)));
            names.extend(holding.map(|(name, _)| name.clone()));
        });
    }
    for state in states.iter().filter(|_| !names.is_empty()) {
        visit(state, &mut |fields| {
            found.extend(
                names.iter().filter_map(|name| fields.get(name)).flat_map(texts).map(String::from),
            );
        });
    }
    found
        .into_iter()
        .filter(|other| !other.is_empty() && !other.eq_ignore_ascii_case(text))
        .collect()
}

/// A text, or those of a list.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

fn visit(value: &Value, see: &mut impl FnMut(&serde_json::Map<String, Value>)) {
    match value {
        Value::Object(fields) => {
            see(fields);
            fields.values().for_each(|field| visit(field, see));
        }
        Value::Array(items) => items.iter().for_each(|item| visit(item, see)),
        _ => {}
    }
}

pub fn ids_in(value: &Value) -> Vec<String> {
    let mut ids = Vec::new();
    visit(value, &mut |fields| {
        let named = fields.iter().filter(|(name, _)| names_an_id(name));
        ids.extend(named.filter_map(|(_, id)| id.as_str().map(String::from)));
    });
    ids
}
