//! Random calls that fit a tool's schema and name what its app holds, so that most of them succeed.

use fastrand::Rng;
use serde_json::{Value, json};
use soundstage_api::time;
use soundstage_api::wire::Object;
use soundstage_engine::{Target, World};

use crate::mutate::extreme;

const WORDS: [&str; 6] = ["", "tea", "Ana Roy", "ana@example.org", "See you at 5, Zoë!", "a|b"];
const PATHS: [&str; 7] =
    ["/", "notes.txt", "/docs", "docs/plan.md", "/docs/old", "new", "docs/../new/deep.txt"];

/// Any tool that can be called from outside.
pub fn target(world: &World, rng: &mut Rng) -> Target {
    let apps = world.apps();
    let targets: Vec<_> = apps.targets().filter(|at| !apps.tool(*at).is_internal()).collect();
    rng.choice(targets).unwrap()
}

/// One call in five has an argument that is missing, unknown or absurd.
pub fn arguments(world: &World, target: Target, rng: &mut Rng) -> Object {
    let schema = &world.apps().tool(target).parameters;
    if world.apps().tool(target).parameters().next().is_none() {
        return Object::new();
    }
    let mut known = Vec::new();
    harvest("", &world.snapshot(target.app).unwrap().value(), &mut known);
    let mut args = Improviser { rng, known, now: world.now() }.object(schema);
    let name = rng.choice(args.keys().cloned().collect::<Vec<_>>());
    match (rng.u8(..20), name) {
        (0, Some(name)) => drop(args.shift_remove(&name)),
        (1, _) => drop(args.insert("colour".into(), "red".into())),
        (2 | 3, Some(name)) => drop(args.insert(name, extreme(rng))),
        _ => {}
    }
    args
}

/// Each text and each key, with the key that it stands under.
fn harvest(under: &str, value: &Value, known: &mut Vec<(String, String)>) {
    match value {
        Value::String(text) => known.push((under.into(), text.clone())),
        Value::Array(items) => items.iter().for_each(|item| harvest(under, item, known)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            known.push((under.into(), key.clone()));
            harvest(key, value, known);
        }),
        _ => {}
    }
}

struct Improviser<'a> {
    rng: &'a mut Rng,
    known: Vec<(String, String)>,
    now: f64,
}

impl Improviser<'_> {
    fn object(&mut self, schema: &Value) -> Object {
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let mut fields = Object::new();
        for (name, schema) in schema["properties"].as_object().into_iter().flatten() {
            if required.contains(&json!(name)) || self.rng.bool() {
                fields.insert(name.clone(), self.value(name, schema));
            }
        }
        fields
    }

    fn value(&mut self, name: &str, schema: &Value) -> Value {
        if let Some(choices) = schema["enum"].as_array() {
            return self.rng.choice(choices).cloned().unwrap_or_default();
        }
        if let Some(forms) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
            let form = self.rng.choice(forms).unwrap();
            return form.get("const").cloned().unwrap_or_else(|| self.value(name, form));
        }
        match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
            Some("boolean") => self.rng.bool().into(),
            Some("integer") => self.rng.u8(..4).into(),
            Some("number") => (f64::from(self.rng.u16(..)) / 100.0).into(),
            Some("array") => {
                (0..self.rng.u8(..4)).map(|_| self.value(name, &schema["items"])).collect()
            }
            Some("object") if schema["properties"].is_object() => self.object(schema).into(),
            Some("object") => {
                let value = if self.rng.bool() { json!(10) } else { json!("tea") };
                json!({self.rng.choice(["job", "size"]).unwrap(): value})
            }
            _ => self.text(name, schema["description"].as_str().unwrap_or_default()).into(),
        }
    }

    fn text(&mut self, name: &str, description: &str) -> String {
        if name == "$bytes" {
            return "dGVh".into();
        } else if name.ends_with("time") || name.ends_with("date") {
            return time::format(self.now.floor() + f64::from(self.rng.i32(-3600..3 * 86_400)));
        } else if name.contains("path") {
            return self.rng.choice(PATHS).unwrap().into();
        } else if name == "mode" {
            return self.rng.choice(["r", "rb", "w", "a"]).unwrap().into();
        }
        let stem = name.trim_end_matches('s');
        let held = |(under, _): &&(String, String)| match stem {
            "user_id" | "sender_id" => under == "id_to_name",
            "sender" | "participant" => under == "participant_ids" || under == stem,
            "who_delete" => under == "attendees",
            "folder_name" | "source_folder_name" | "dest_folder_name" => under == "folders",
            "zip_code" => under == "crime_data" || under == stem,
            _ => under.trim_end_matches('s') == stem,
        };
        let mut candidates: Vec<&str> = self.known.iter().filter(held).map(|it| &*it.1).collect();
        if candidates.is_empty() || self.rng.u8(..8) == 0 {
            // A description lists the words that an argument takes, if there are only some.
            let described = description.split([' ', ',', '.', ';']).filter(|word| word.len() > 2);
            candidates = if self.rng.u8(..3) == 0 { WORDS.into() } else { described.collect() };
        }
        self.rng.choice(candidates).unwrap_or("tea").into()
    }
}
