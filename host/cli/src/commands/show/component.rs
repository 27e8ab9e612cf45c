//! A component's config and tools.

use anyhow::Result;
use clap::builder::styling::Style;
use serde_json::{Value, json};
use soundstage_api::wire::{ToolInfo, ToolKind, group};
use soundstage_engine::Json;
use soundstage_episode::judge::value_text;
use soundstage_formats::config::{Field, Schema, Shape};
use soundstage_scenarios::registry::Entry;

use crate::Exit;
use crate::console::Console;

pub fn show(
    console: &mut Console,
    Entry { info, source, .. }: &Entry,
    tools: &[ToolInfo],
    kwargs: Option<Json>,
) -> Result<Exit> {
    if console.json {
        let mut sheet = json!(info);
        (sheet["pack"], sheet["tools"]) = (source.name().into(), json!(tools));
        sheet["kwargs"] = json!(kwargs);
        console.value(&sheet)?;
        return Ok(Exit::Done);
    }
    console.styled(Style::new().bold(), &info.id, format!("  {}", info.summary))?;
    console.line(format!("  {} of {}", info.group, source.describe()))?;
    let description = info.config["description"].as_str().filter(|_| info.group == group::RESIDENT);
    for paragraph in description.unwrap_or_default().split("\n\n").skip(1) {
        console.line(format!("  {}", paragraph.replace('\n', " ")))?;
    }
    print_config(console, &info.config)?;
    if let Some(Value::Object(fields)) = kwargs.map(|state| state.value()) {
        let rows = fields.iter().map(|(name, value)| [name.clone(), value_text(value, 80)]);
        console.heading("Its first state, which `kwargs` set")?;
        console.table("  ", &rows.collect::<Vec<_>>())?;
    }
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
    let kind = match tool.kind {
        Some(ToolKind::Observe) => "observe",
        Some(ToolKind::Statistics) => "statistics",
        _ if tool.write => "write",
        _ => "read",
    };
    let label = format!("  ({kind}; for {})", callers.join(", "));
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
