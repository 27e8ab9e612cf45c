//! A component's config and tools.

use anyhow::Result;
use clap::builder::styling::Style;
use serde_json::{Value, json};
use soundstage_api::wire::ToolInfo;
use soundstage_config::{Field, Schema, Shape};
use soundstage_engine::AppClass;
use soundstage_registry::Entry;

use crate::Exit;
use crate::console::Console;

pub fn show(
    console: &mut Console,
    Entry { info, provider, .. }: &Entry,
    class: Option<&AppClass>,
) -> Result<Exit> {
    let tools: Vec<&ToolInfo> =
        class.into_iter().flat_map(|class| &class.tools).map(|tool| &**tool).collect();
    if console.json {
        let mut sheet = json!(info);
        (sheet["pack"], sheet["tools"]) = (provider.name().into(), json!(tools));
        console.value(&sheet)?;
        return Ok(Exit::Done);
    }
    console.styled(Style::new().bold(), &info.id, format!("  {}", info.summary))?;
    console.line(format!("  {} of {}", info.group, provider.describe()))?;
    print_config(console, &info.config)?;
    for tool in tools {
        console.line("")?;
        print_tool(console, "", tool)?;
    }
    Ok(Exit::Done)
}

pub fn print_config(console: &mut Console, schema: &Value) -> Result<()> {
    let Shape::Mapping(fields, _) = Schema::new(schema).shape() else { return Ok(()) };
    let row = |Field { name, schema, .. }: Field| {
        let default = schema.default().map(|default| format!(" = {default}")).unwrap_or_default();
        let (question, hint) = schema.question_and_hint();
        [name.into(), format!("{}{default}", schema.shape()), format!("{question} {hint}")]
    };
    let rows: Vec<_> = fields.into_iter().map(row).collect();
    if !rows.is_empty() {
        console.heading("Config")?;
    }
    console.table("  ", &rows)
}

pub fn print_tool(console: &mut Console, indent: &str, tool: &ToolInfo) -> Result<()> {
    let callers: Vec<_> =
        tool.callers.iter().map(|caller| format!("{caller:?}").to_lowercase()).collect();
    let label =
        format!("  ({}; for {})", if tool.write { "write" } else { "read" }, callers.join(", "));
    console.styled(Style::new().bold(), &format!("{indent}{}", tool.name), label)?;
    let mut paragraphs = tool.description.lines().filter(|line| !line.is_empty());
    paragraphs.try_for_each(|line| console.line(format!("{indent}  {line}")))?;
    console.table(&format!("{indent}    "), &fields(&tool.parameters))
}

/// The name, the type with its default, and the description of each property of a schema.
fn fields(schema: &Value) -> Vec<[String; 3]> {
    let row = |(name, field): (&String, &Value)| {
        let kinds =
            field["type"].as_array().map_or(std::slice::from_ref(&field["type"]), Vec::as_slice);
        let kind =
            kinds.iter().filter_map(Value::as_str).find(|kind| *kind != "null").unwrap_or("any");
        let default =
            field.get("default").map(|default| format!(" = {default}")).unwrap_or_default();
        [
            name.clone(),
            format!("{kind}{default}"),
            field["description"].as_str().unwrap_or_default().replace('\n', " "),
        ]
    };
    schema["properties"].as_object().into_iter().flatten().map(row).collect()
}
