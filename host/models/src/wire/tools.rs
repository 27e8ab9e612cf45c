//! Tools in a form that every server takes.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use soundstage_api::model::ToolSpec;

const LONGEST_NAME: usize = 64;

/// Maps tools' names to and from `^[a-zA-Z0-9_-]{1,64}$`. A name that fits is left alone.
pub struct Names<'a> {
    aliases: HashMap<&'a str, String>,
    taken: HashSet<String>,
}

impl<'a> Names<'a> {
    pub fn of(tools: &'a [ToolSpec]) -> Names<'a> {
        let (fit, unfit): (Vec<_>, Vec<_>) =
            tools.iter().map(|tool| tool.name.as_str()).partition(|name| fits(name));
        let taken = fit.into_iter().map(str::to_owned).collect();
        let mut names = Names { aliases: HashMap::new(), taken };
        for name in unfit {
            let alias = names.on_wire(name);
            names.taken.insert(alias.clone());
            names.aliases.insert(name, alias);
        }
        names
    }

    /// Also takes a name that the model made up, since servers check those in the history too.
    pub fn on_wire(&self, name: &str) -> String {
        match self.aliases.get(name) {
            Some(alias) => alias.clone(),
            None if fits(name) => name.to_owned(),
            None => self.free_alias(name),
        }
    }

    pub fn original(&self, on_wire: &str) -> String {
        let tool = self.aliases.iter().find(|(_, alias)| *alias == on_wire);
        tool.map_or(on_wire, |(name, _)| name).to_owned()
    }

    fn free_alias(&self, name: &str) -> String {
        let allowed = |c| if is_allowed(c) { c } else { '_' };
        let stem: String = name.chars().take(LONGEST_NAME).map(allowed).collect();
        let (mut alias, mut number) = (stem.clone(), 1);
        while alias.is_empty() || self.taken.contains(&alias) {
            number += 1;
            let suffix = format!("_{number}");
            alias = format!("{stem:.room$}{suffix}", room = LONGEST_NAME - suffix.len());
        }
        alias
    }
}

fn fits(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_allowed)
}

fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// A tool's name, its description and, under `schema_key`, its parameters.
pub fn declaration(tool: &ToolSpec, names: &Names, schema_key: &str) -> Value {
    // Servers want both, even of a tool that takes nothing.
    let mut schema = tool.parameters.as_object().cloned().unwrap_or_default();
    schema.entry("type").or_insert(json!("object"));
    schema.entry("properties").or_insert(json!({}));
    json!({"name": names.on_wire(&tool.name), "description": tool.description, schema_key: schema})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_its_own_form_that_fits_and_leads_back() {
        let long = ["a", "b"].map(|end| "x".repeat(70) + end);
        let originals = ["a.b", "a_b", "a b", "a_b_2", "", "é", "_", &long[0], &long[1]];
        let tools = originals.map(|name| ToolSpec::new(name, "", Value::Null));
        let names = Names::of(&tools);
        let on_wire = originals.map(|name| names.on_wire(name));
        assert_eq!(on_wire[..4], ["a_b_3", "a_b", "a_b_4", "a_b_2"]);
        assert!(on_wire.iter().all(|name| fits(name)));
        assert_eq!(on_wire.map(|name| names.original(&name)), originals);
    }
}
