//! A scenario's description, for a reader.

use anyhow::Result;
use clap::builder::styling::Style;
use serde_json::Value;
use soundstage_api::time;
use soundstage_api::wire::{Action, When};
use soundstage_check::describe::Description;
use soundstage_engine::Json;
use soundstage_episode::judge::{seconds, value_text};
use soundstage_formats::text::counted;

use super::component::{print_config, print_tool};
use crate::console::Console;

pub fn print(scenario: &Description, console: &mut Console, full: bool) -> Result<()> {
    console.styled(
        Style::new().bold(),
        &scenario.id,
        format!("  {}", scenario.summary.as_deref().unwrap_or_default()),
    )?;
    let end = if scenario.user.is_some() { "the user ends it" } else { "it is answered" };
    let facts = [
        ("task", scenario.task.clone().unwrap_or_default()),
        ("user", scenario.user.as_ref().map(|user| user.id.clone()).unwrap_or_default()),
        ("pack", scenario.pack.clone().unwrap_or_default()),
        ("tags", scenario.tags.join(", ")),
        (
            "starts",
            format!("{} UTC, with seed {}", time::format(scenario.start_time), scenario.seed),
        ),
        ("lasts", scenario.duration.map_or(format!("until {end}"), seconds)),
        ("judged by", scenario.judges.join(", ")),
        (
            "records",
            if scenario.completed_events > 0 {
                counted(scenario.completed_events, "completed event")
            } else {
                String::new()
            },
        ),
    ];
    let facts = facts
        .into_iter()
        .filter(|(_, fact)| !fact.is_empty())
        .map(|(name, fact)| [name.into(), fact]);
    console.table("  ", &facts.collect::<Vec<_>>())?;
    print_config(console, &scenario.config)?;

    if let Some(instructions) = &scenario.instructions {
        console.heading("Instructions")?;
        let (lines, most) = (instructions.lines(), if full { usize::MAX } else { 3 });
        lines.clone().take(most).try_for_each(|line| console.line(format!("  {line}")))?;
        if let rest @ 1.. = lines.skip(most).count() {
            console.line(format!("  … and {} more, which --full shows", counted(rest, "line")))?;
        }
    }
    if let Some(user) = scenario.user.as_ref().filter(|_| full) {
        console.heading("User")?;
        let config = serde_json::to_string_pretty(&user.config)?;
        config.lines().try_for_each(|line| console.line(format!("  {line}")))?;
    }

    console.heading("Apps")?;
    for app in &scenario.apps {
        let state = app.state.as_ref().map(Json::value).unwrap_or_default();
        let class = if app.class == app.name { String::new() } else { format!(" ({})", app.class) };
        console.styled(Style::new().bold(), &format!("  {}", app.name), class)?;
        if full {
            app.tools
                .iter()
                .chain(&app.user_tools)
                .try_for_each(|tool| print_tool(console, "    ", tool))?;
            serde_json::to_string_pretty(&state)?
                .lines()
                .try_for_each(|line| console.line(format!("    {line}")))?;
            continue;
        }
        let [tools, users] = [&app.tools, &app.user_tools]
            .map(|all| Vec::from_iter(all.iter().map(|tool| tool.name.as_str())).join(", "));
        for (label, text) in [("tools", tools), ("user ", users), ("data ", outline(&state))] {
            if !text.is_empty() {
                console.line(format!("    {label}  {text}"))?;
            }
        }
    }

    console.heading("Events")?;
    for event in &scenario.events {
        let after = event.dependencies.join(" and ");
        let when = match event.when {
            When::After(delay) => format!(
                "{} after {}",
                seconds(delay),
                if after.is_empty() { "the start" } else { &after }
            ),
            When::At(time) if after.is_empty() => format!("at {}", time::format(time)),
            When::At(time) => format!("at {}, after {after}", time::format(time)),
        };
        console.styled(Style::new().bold(), &format!("  {}", event.id), format!("  {when}"))?;
        console.line(format!("    {}", describe(&event.action)))?;
    }
    if !scenario.lacks.is_empty() {
        console.heading("It cannot be played here")?;
        scenario.lacks.iter().try_for_each(|lack| console.line(format!("  {lack}")))?;
    }
    Ok(())
}

/// The top level of an app's state, with collections as their sizes.
fn outline(state: &Value) -> String {
    let fields = state.as_object().into_iter().flatten().map(|(name, value)| match value {
        Value::Array(items) => format!("{name}: [{}]", items.len()),
        Value::Object(fields) => format!("{name}: {{{}}}", fields.len()),
        plain => format!("{name}: {}", value_text(plain, 40)),
    });
    fields.collect::<Vec<_>>().join(", ")
}

fn describe(action: &Action) -> String {
    let watch = |kind, milestones: &[String], minefields: &[String]| {
        format!(
            "{kind}: milestones [{}], minefields [{}]",
            milestones.join(", "),
            minefields.join(", ")
        )
    };
    match action {
        Action::World { call, .. } | Action::Oracle { call, .. } => {
            let who = if matches!(action, Action::Oracle { .. }) { "oracle: " } else { "" };
            let args: Vec<_> = call
                .args
                .iter()
                .map(|(name, value)| format!("{name}: {}", value_text(value, 100)))
                .collect();
            format!("{who}{}__{}({})", call.app, call.tool, args.join(", "))
        }
        Action::Condition(_) => "condition".into(),
        Action::Validator(its) => watch("validator", &its.milestones, &its.minefields),
        Action::AgentValidator(its) => watch("agent validator", &its.milestones, &its.minefields),
        Action::Replies(count) => format!("waits for the agent's answer to turn {count}"),
        Action::StandIn { app, tool, turn } => {
            format!("stands for the agent's {app}__{tool} in turn {}", turn + 1)
        }
        Action::Stop => "stop".into(),
    }
}
