//! Derives the JSON schema of a tool's arguments from their Rust types.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::wire::Object;

pub struct Parameters {
    generator: SchemaGenerator,
    properties: Object,
    required: Vec<&'static str>,
}

impl Default for Parameters {
    fn default() -> Self {
        // Models follow a schema more reliably when it has no references.
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        Self { generator: settings.into(), properties: Object::new(), required: Vec::new() }
    }
}

impl Parameters {
    pub fn add<T: JsonSchema>(
        mut self,
        name: &'static str,
        description: &str,
        default: Option<Value>,
    ) -> Self {
        let mut schema = self.generator.subschema_for::<T>();
        // Such as `int64`: true of the Rust type, but no concern of the caller's.
        if schema.get("format").and_then(Value::as_str).is_some_and(is_number_format) {
            schema.remove("format");
        }
        if !description.is_empty() {
            schema.insert("description".into(), description.into());
        }
        match default {
            Some(default) => drop(schema.insert("default".into(), default)),
            None => self.required.push(name),
        }
        self.properties.insert(name.into(), schema.into());
        self
    }

    pub fn into_schema(mut self, extra_args: bool) -> Value {
        let mut schema = json!({
            "type": "object",
            "properties": self.properties,
            "required": self.required,
            "additionalProperties": extra_args,
        });
        let recursive_types = self.generator.take_definitions(true);
        if !recursive_types.is_empty() {
            schema["$defs"] = recursive_types.into();
        }
        schema
    }
}

fn is_number_format(format: &str) -> bool {
    ["int", "uint", "float", "double"].iter().any(|prefix| format.starts_with(prefix))
}
