//! `show`

use anyhow::Result;
use clap::builder::styling::Style;
use serde::Serialize;
use serde_json::{Value, json};
use soundstage_api::time;
use soundstage_api::wire::{Action, Caller, EventSpec, ToolInfo, When, group};
use soundstage_are::Document;
use soundstage_config::{Field, Schema, Shape};
use soundstage_engine::{AppClass, Catalog, Json};
use soundstage_episode::Scenario;
use soundstage_judge::{seconds, value_text};
use soundstage_registry::Entry;

use crate::Exit;
use crate::args::Show;
use crate::console::Console;
use crate::report::counted;
use crate::session::{Session, Source};
use crate::watchdog::Watchdog;

/// A scenario, or as much of one as a file that cannot be played here holds.
#[derive(Default, Serialize)]
struct Sheet {
    id: String,
    summary: Option<String>,
    tags: Vec<String>,
    pack: Option<String>,
    task: Option<String>,
    start_time: f64,
    duration: Option<f64>,
    seed: u64,
    judges: Vec<String>,
    /// The schema of `--config`.
    config: Value,
    apps: Vec<AppSheet>,
    events: Vec<EventSpec>,
    /// For a trace, how many events it records.
    completed_events: usize,
    lacks: Vec<String>,
}

#[derive(Serialize)]
struct AppSheet {
    name: String,
    class: String,
    tools: Vec<ToolInfo>,
    state: Option<Json>,
}

pub fn show(mut session: Session, args: &Show) -> Result<Exit> {
    let watchdog = Watchdog::start(args.patience.limit());
    if let Some(entry) = session
        .registry
        .get(&args.scenario)
        .filter(|entry| entry.info.group != group::SCENARIO || entry.info.is_procedure())
    {
        let class = (entry.info.group == group::APP)
            .then(|| session.registry.app_class(&entry.info.id))
            .transpose()?;
        drop(watchdog);
        return component(&mut session.console, entry, class.as_deref());
    }
    let source = session.find(&args.scenario)?;
    let build = session.builder(&args.building, &args.building.open_files()?, &[]);
    let sheet = match &source {
        Source::Pack(component) => Sheet {
            summary: Some(component.info.summary.clone()),
            config: component.info.config.clone(),
            ..Sheet::of_scenario(&*source.build(&args.building, &build)?)?
        },
        Source::File(_, document) => {
            let lacks = document.lacks(&build);
            let sheet = match lacks.is_empty() {
                true => Sheet::of_scenario(&*source.build(&args.building, &build)?)?,
                false => Sheet::of_document(document, &session.registry)?,
            };
            Sheet { lacks, completed_events: document.completed_events.len(), ..sheet }
        }
    };
    drop(watchdog);
    match session.console.json {
        true => session.console.value(&sheet)?,
        false => sheet.print(&mut session.console, args.full)?,
    }
    Ok(Exit::Done)
}

fn agent_tools(class: &AppClass) -> Vec<ToolInfo> {
    class
        .tools
        .iter()
        .filter(|tool| tool.is_for(Caller::Agent))
        .map(|tool| ToolInfo::clone(tool))
        .collect()
}

impl Sheet {
    fn of_scenario(scenario: &Scenario) -> Result<Self> {
        let (world, plan) = (scenario.world(), scenario.world().plan());
        let apps = world.cast().members.iter().enumerate().map(|(at, app)| {
            let (name, class, tools) =
                (app.name.clone(), app.class.id().into(), agent_tools(&app.class));
            Ok(AppSheet { name, class, tools, state: Some(world.saved_state(at)?) })
        });
        let has_validators = plan.events.iter().any(|event| event.watch().is_some());
        let judges = [
            (plan.judged_by_oracle, "oracle"),
            (plan.validates, "validation"),
            (has_validators, "validators"),
        ];
        let judges = judges.into_iter().filter(|(has, _)| *has).map(|(_, judge)| judge.into());
        let events = plan.to_spec(world.cast()).events;
        Ok(Self {
            id: scenario.id.clone(),
            tags: scenario.tags.clone(),
            pack: scenario
                .origin
                .as_ref()
                .map(|origin| format!("{} {}", origin.pack.name, origin.pack.version)),
            task: plan.tasks().next().map(|task| task.words()),
            start_time: plan.start,
            duration: plan.duration,
            seed: scenario.seed,
            judges: judges
                .chain(plan.evaluators.iter().map(|evaluator| evaluator.id.clone()))
                .collect(),
            apps: apps.collect::<Result<_>>()?,
            events: plan.order.iter().map(|at| events[*at].clone()).collect(),
            ..Self::default()
        })
    }

    fn of_document(document: &Document, catalog: &dyn Catalog) -> Result<Self> {
        let (definition, plan) = (&document.metadata.definition, document.plan()?);
        let apps = document.apps.iter().map(|app| AppSheet {
            name: app.name.clone(),
            class: app.class().into(),
            tools: catalog
                .app_class(app.class())
                .map(|class| agent_tools(&class))
                .unwrap_or_default(),
            state: app.app_state.as_ref().map(|state| Json::from_text(state.get())),
        });
        Ok(Self {
            id: document.id().into(),
            tags: definition.tags.clone(),
            task: document.task().map(String::from),
            start_time: definition.start_time.unwrap_or(0.0),
            duration: plan.duration,
            seed: definition.seed.unwrap_or(0),
            apps: apps.collect(),
            events: plan.events,
            ..Self::default()
        })
    }

    fn print(&self, console: &mut Console, full: bool) -> Result<()> {
        console.styled(
            Style::new().bold(),
            &self.id,
            format!("  {}", self.summary.as_deref().unwrap_or_default()),
        )?;
        let facts = [
            ("task", self.task.clone().unwrap_or_default()),
            ("pack", self.pack.clone().unwrap_or_default()),
            ("tags", self.tags.join(", ")),
            ("starts", format!("{} UTC, with seed {}", time::format(self.start_time), self.seed)),
            ("lasts", self.duration.map_or("until it is answered".into(), seconds)),
            ("judged by", self.judges.join(", ")),
            (
                "records",
                if self.completed_events > 0 {
                    counted(self.completed_events, "completed event")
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
        print_config(console, &self.config)?;

        console.heading("Apps")?;
        for app in &self.apps {
            let state = app.state.as_ref().map(Json::value).unwrap_or_default();
            let class =
                if app.class == app.name { String::new() } else { format!(" ({})", app.class) };
            console.styled(Style::new().bold(), &format!("  {}", app.name), class)?;
            if full {
                app.tools.iter().try_for_each(|tool| print_tool(console, "    ", tool))?;
                serde_json::to_string_pretty(&state)?
                    .lines()
                    .try_for_each(|line| console.line(format!("    {line}")))?;
                continue;
            }
            let tools: Vec<_> = app.tools.iter().map(|tool| tool.name.as_str()).collect();
            for (label, text) in [("tools", tools.join(", ")), ("data ", outline(&state))] {
                if !text.is_empty() {
                    console.line(format!("    {label}  {text}"))?;
                }
            }
        }

        console.heading("Events")?;
        for event in &self.events {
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
        if !self.lacks.is_empty() {
            console.heading("It cannot be played here")?;
            self.lacks.iter().try_for_each(|lack| console.line(format!("  {lack}")))?;
        }
        Ok(())
    }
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

fn component(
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

fn print_config(console: &mut Console, schema: &Value) -> Result<()> {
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

fn print_tool(console: &mut Console, indent: &str, tool: &ToolInfo) -> Result<()> {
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
