//! Simple tests of a world: of a call that was made, a call's result, a state, or what was said.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::wire::{Caller, Object};
use soundstage_api::words::Words;
use soundstage_api::{Line, World};
use soundstage_formats::config::Schema;
use soundstage_formats::text::shortened;

use super::build::call;
use super::files::is_code;

/// One of agent_did, ask, state, said, all, any and not. With no comparison, its value must be true or not empty.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// The agent's successful calls of this App.tool that have these `args` among their own.
    pub agent_did: Option<String>,
    /// What this App.tool would return for these `args`.
    pub ask: Option<String>,
    /// A part of an app's state, such as Desk.orders.1042.status. `*` is every item, and -1 the last.
    pub state: Option<String>,
    /// The agent's messages to the user that have any of these phrases.
    pub said: Option<Vec<String>>,
    pub all: Option<Vec<Check>>,
    pub any: Option<Vec<Check>>,
    pub not: Option<Box<Check>>,
    pub args: Object,
    /// A part of the value, such as emails.0.subject.
    pub path: Option<String>,
    pub equals: Option<Value>,
    /// A phrase in a text, an item of a list, or some entries of a mapping.
    pub contains: Option<Value>,
    /// How many items it has.
    pub count: Option<u64>,
    /// Of a number, or of how many items there are.
    pub at_least: Option<f64>,
    /// Of a number, or of how many items there are.
    pub at_most: Option<f64>,
    /// What a judge model must find of the text. Only directly under `checks`.
    pub meets: Option<String>,
}

impl Check {
    /// Whether it holds, and what was found.
    pub fn run(&self, world: &World, results: &Object) -> Result<(bool, String)> {
        let run = |check: &Self| check.run(world, results);
        if let Some(checks) = self.all.as_ref().or(self.any.as_ref()) {
            let (found, is_all) =
                (checks.iter().map(run).collect::<Result<Vec<_>>>()?, self.all.is_some());
            let decisive = found.iter().find(|(holds, _)| *holds != is_all).cloned();
            let reasons = Vec::from_iter(found.into_iter().map(|(_, reason)| reason));
            return Ok(decisive.unwrap_or((is_all, reasons.join("; "))));
        } else if let Some(check) = &self.not {
            return run(check).map(|(holds, reason)| (!holds, reason));
        }
        let value = self.value(world, results)?;
        let items = value.as_array().map(Vec::len).or(value.as_object().map(Object::len));
        let items = items.or(value.is_null().then_some(0));
        let size = value
            .as_f64()
            .or(value.as_str().and_then(|it| it.parse().ok()))
            .or(items.map(|count| count as f64));
        let tests = [
            self.equals.as_ref().map(|wanted| is_same(&value, wanted)),
            self.contains.as_ref().map(|part| contains(&value, part)),
            self.count.map(|count| items == Some(count as usize)),
            self.at_least.map(|least| size.is_some_and(|size| size >= least)),
            self.at_most.map(|most| size.is_some_and(|size| size <= most)),
        ];
        let holds = tests.into_iter().flatten().reduce(|a, b| a && b).unwrap_or_else(|| {
            self.agent_did.is_some() && self.path.is_none() && size != Some(0.0)
                || is_something(&value)
        });
        let found = match (&self.agent_did, &self.said, items) {
            (Some(tool), _, Some(count)) if self.path.is_none() => {
                format!("the agent made {count} such calls of {tool}")
            }
            (_, Some(phrases), Some(count)) => {
                format!("{count} of the agent's messages have any of {phrases:?}")
            }
            _ => {
                let names =
                    [&self.agent_did, &self.ask, &self.state, &self.path].into_iter().flatten();
                let name = Vec::from_iter(names.map(String::as_str)).join(".");
                format!("{name} is {}", shortened(&value.to_string(), 200))
            }
        };
        Ok((holds, found))
    }

    pub fn value(&self, world: &World, results: &Object) -> Result<Value> {
        let whole = if let Some(tool) = &self.agent_did {
            let wanted = Value::Object(super::build::with_results(&self.args, results));
            let calls = world.agent_calls(call(tool, &Object::new(), results))?.into_iter();
            let args =
                calls.filter(|it| it.caller == Caller::Agent).map(|it| Value::Object(it.args));
            args.filter(|args| contains(args, &wanted)).collect()
        } else if let Some(tool) = &self.ask {
            // A tool that refuses, as for a record that is gone, has no value.
            world.ask(call(tool, &self.args, results)).unwrap_or_default()
        } else if let Some(phrases) = &self.said {
            let has = |words: &String| phrases.iter().any(|it| Words::of(words).has(it));
            let said = |line| if let Line::Agent(words) = line { Some(words) } else { None };
            world.transcript()?.into_iter().filter_map(said).filter(has).collect()
        } else {
            let path = self.state.as_deref().context("a check needs something to look at")?;
            let (app, rest) = path.split_once('.').unwrap_or((path, ""));
            part(&world.state_of(app)?, rest)
        };
        Ok(part(&whole, self.path.as_deref().unwrap_or_default()))
    }
}

/// So `orders.*.is_refunded` asks whether any is.
fn is_something(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_something),
        Value::Object(fields) => !fields.is_empty(),
        other => !other.is_null() && *other != false && *other != "" && other.as_f64() != Some(0.0),
    }
}

/// Null where there is nothing. A key may have dots in it.
pub fn part(value: &Value, path: &str) -> Value {
    let (first, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        _ if path.is_empty() => value.clone(),
        Value::Array(items) if first == "*" => items.iter().map(|it| part(it, rest)).collect(),
        Value::Object(fields) if first == "*" => fields.values().map(|it| part(it, rest)).collect(),
        Value::Array(items) => {
            let place = |at: isize| usize::try_from(at).ok().or(items.len().checked_add_signed(at));
            let item = first.parse().ok().and_then(place).and_then(|at| items.get(at));
            item.map(|it| part(it, rest)).unwrap_or_default()
        }
        _ => {
            let cuts = path.match_indices('.').map(|(at, _)| (&path[..at], &path[at + 1..]));
            let mut found = cuts
                .chain([(path, "")])
                .filter_map(|(key, rest)| Some(part(value.get(key)?, rest)));
            found.next().unwrap_or_default()
        }
    }
}

/// A table does not say whether `1042` is a number or an id, so it is either.
fn is_same(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        // Long ids differ where their floats do not.
        (Value::Number(found), Value::Number(wanted)) if found.is_f64() || wanted.is_f64() => {
            let [found, wanted] = [found, wanted].map(|it| it.as_f64().unwrap_or(f64::NAN));
            (found - wanted).abs() <= 1e-12 * wanted.abs() && wanted.fract() != 0.0
                || found == wanted
        }
        (Value::String(text), other @ (Value::Number(_) | Value::Bool(_)))
        | (other @ (Value::Number(_) | Value::Bool(_)), Value::String(text)) => {
            let kind = if other.is_number() { "number" } else { "boolean" };
            let whole = text.parse::<u64>().ok().filter(|_| other.is_number());
            let mut read = whole.map_or_else(|| Value::from(&**text), Value::from);
            let schema = json!({"type": kind});
            Schema::new(&schema).unquote(&mut read, "");
            !read.is_string() && !is_code(text) && is_same(&read, other)
        }
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(fields), Value::Object(entries)) => {
            fields.len() == entries.len() && contains(found, wanted)
        }
        _ => found == wanted,
    }
}

fn contains(found: &Value, wanted: &Value) -> bool {
    let text = || wanted.as_str().map_or_else(|| wanted.to_string(), String::from);
    match (found, wanted) {
        (Value::String(found), _) => Words::of(found).has(&text()),
        (Value::Array(items), Value::Object(_)) => items.iter().any(|item| contains(item, wanted)),
        (Value::Array(_), Value::Array(all)) => all.iter().all(|one| contains(found, one)),
        (Value::Array(items), _) => items.iter().any(|item| is_same(item, wanted)),
        (Value::Object(_), Value::Object(entries)) => {
            entries.iter().all(|(key, it)| is_same(&found[key], it))
        }
        (Value::Object(fields), _) => fields.contains_key(&text()),
        _ => false,
    }
}
