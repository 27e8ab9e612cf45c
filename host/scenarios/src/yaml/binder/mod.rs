//! Holds what a scenario names against the registry: apps, tools, arguments, events and evaluators.

mod checks;

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use soundstage_api::wire::{Compare, Object, ToolInfo, group};
use soundstage_api::{AppClass as _, apps, suggest, time};
use soundstage_engine::{AppClass, Catalog, World};
use soundstage_formats::config::{Checker, Content, Fault, Node, Schema, Shape, unix_seconds};

use super::build::{TASK, placeholder};
use super::document::{SetupCall, Step, TaskPart, WorldPart};
use super::files::Files;
use super::read::prepare;
use crate::registry::Registry;

/// It rewrites each tool's name as `App.tool`, and each argument as the tool's schema wants it.
pub struct Binder<'a> {
    registry: &'a Registry,
    files: &'a Files,
    apps: IndexMap<String, Arc<AppClass>>,
    /// The ids of calls in the set-up.
    results: Vec<String>,
    /// Each app's first state, once the world has been built.
    pub states: Object,
    pub world: Option<World>,
    pub faults: Vec<Fault>,
    /// If an app is unknown, so are its tools.
    lacks_app: bool,
}

fn items<'n>(node: &'n Node, key: &str) -> &'n [Node] {
    node.get(key).and_then(Node::as_list).unwrap_or_default()
}

fn at<'n>(node: &'n Node, key: &str) -> &'n Node {
    node.as_map().and_then(|fields| fields.get(key)).unwrap_or(node)
}

impl<'a> Binder<'a> {
    pub fn new(registry: &'a Registry, files: &'a Files) -> Self {
        let (apps, results, states, faults) = Default::default();
        Self { registry, files, apps, results, states, world: None, faults, lacks_app: false }
    }

    fn refuse(&mut self, node: &Node, message: impl Into<String>) {
        self.faults.push(node.fault(message));
    }

    fn time(&mut self, node: &Node, key: &str) {
        if let Some(Err(error)) = node.get(key).and_then(Node::as_text).map(unix_seconds) {
            self.refuse(at(node, key), format!("`{key}`: {error:#}"));
        }
    }

    fn typed(&mut self, node: &Node, schema: Schema, name: &str) -> Value {
        let mut node = node.clone();
        let checked = prepare(&mut node, schema, name, self.files).map_err(|fault| vec![fault]);
        let checked = checked
            .and_then(|()| Checker::new([]).check_part(&node, schema, name).map_err(|it| it.0));
        checked.map_err(|faults| self.faults.extend(faults)).unwrap_or_default()
    }

    /// Gives the place of each call of the set-up, once `each` is written out.
    pub fn world(&mut self, world: &mut WorldPart, node: &Node) -> Vec<Node> {
        self.time(node, "starts_at");
        self.results.extend(world.life.map(|_| super::life::LIFE.into()));
        for name in Vec::from_iter(world.apps.keys().cloned()) {
            let written = at(at(node, "apps"), &name);
            match self.registry.app_class(world.class_of(&name).unwrap_or(&name)) {
                Ok(class) => {
                    if let Some((app, state)) = world.apps[&name].as_mut().zip(written.get("state"))
                    {
                        app.state =
                            Some(self.typed(state, Schema::new(&class.state_schema), "state"));
                    }
                    self.apps.insert(name, class);
                }
                Err(error) => {
                    self.refuse(at(written, "class"), format!("{error:#}"));
                    self.lacks_app = true;
                }
            }
        }
        let mut places = Vec::new();
        for (step, written) in
            std::mem::take(&mut world.setup).into_iter().zip(items(node, "setup"))
        {
            let rows = if step.each.is_some() { self.rows(written) } else { vec![written.clone()] };
            for row in rows {
                let mut call = SetupCall { each: None, ..step.clone() };
                self.call(&mut call.call, &mut call.args, &row, "call", &[]);
                world.setup.push(call);
                places.push(Node { content: Content::List(Vec::new()), ..row });
            }
            self.results.extend(step.id);
        }
        places
    }

    /// A call for each row, with the row's place.
    fn rows(&mut self, step: &Node) -> Vec<Node> {
        let tool = self.tool(at(step, "call"));
        let parameters = tool.iter().flat_map(|(_, class, tool)| class.tools[*tool].parameters());
        let mut table = at(step, "each").clone();
        self.faults.extend(
            self.files.include(&mut table, &Vec::from_iter(parameters.map(|it| it.0))).err(),
        );
        let call = |row: &Node| {
            let cells = row.as_map().into_iter().flatten().filter(|(_, cell)| !cell.is_null());
            let args = step.get("args").and_then(Node::as_map).into_iter().flatten().chain(cells);
            let node = |content| Node { place: row.place.clone(), content };
            let args =
                node(Content::Map(args.map(|(name, it)| (name.clone(), it.clone())).collect()));
            node(Content::Map(
                [("call".into(), at(step, "call").clone()), ("args".into(), args)].into(),
            ))
        };
        table.as_list().unwrap_or_default().iter().map(call).collect()
    }

    fn tool(&mut self, node: &Node) -> Option<(String, Arc<AppClass>, usize)> {
        let written = node.as_text()?;
        let (app, name) =
            written.rsplit_once('.').or(written.rsplit_once("__")).unwrap_or(("", written));
        let found = self.apps.iter().filter(|(its, _)| app.is_empty() || *its == app);
        let found = found
            .filter_map(|(app, class)| Some((app.clone(), class.clone(), class.position(name)?)));
        let message = match (&Vec::from_iter(found)[..], self.apps.get(app)) {
            ([only], _) => return Some(only.clone()),
            ([one, other, ..], _) => {
                format!("both {} and {} have a tool `{name}`; write APP.{name}", one.0, other.0)
            }
            (_, Some(class)) => {
                format!(
                    "{app} has no tool `{name}`{}",
                    suggest::hint(name, class.tools.iter().map(|it| &*it.name))
                )
            }
            _ if self.lacks_app => return None,
            _ if app.is_empty() => {
                let all = self.apps.values().flat_map(|class| &class.tools).map(|it| &*it.name);
                format!("no app under `apps` has a tool `{name}`{}", suggest::hint(name, all))
            }
            _ => self.no_app(app),
        };
        self.refuse(node, message);
        None
    }

    fn refuse_inner_placeholder(&mut self, node: &Node, events: &[String]) {
        let text = node.as_text().filter(|text| placeholder(text).is_none()).unwrap_or_default();
        let is_in =
            |id: &&String| ["}}", "."].iter().any(|end| text.contains(&format!("{{{{{id}{end}")));
        if let Some(id) = events
            .iter()
            .chain(self.results.iter().filter(|id| *id != super::life::LIFE))
            .find(is_in)
            .cloned()
        {
            self.refuse(
                node,
                format!("the result of `{id}` can be a whole argument, but no part of a text"),
            );
        }
    }

    fn no_app(&self, name: &str) -> String {
        format!(
            "there is no app `{name}` under `apps`{}",
            suggest::hint(name, self.apps.keys().map(String::as_str))
        )
    }

    /// Gives those of `events` whose results its arguments hold.
    fn call(
        &mut self,
        name: &mut String,
        args: &mut Object,
        node: &Node,
        key: &str,
        events: &[String],
    ) -> Vec<String> {
        let Some((app, class, tool)) = self.tool(at(node, key)) else { return Vec::new() };
        let declared = class.tools[tool].as_declared();
        *name = format!("{app}.{}", declared.name);
        let Shape::Mapping(fields, others) = Schema::new(&declared.parameters).shape() else {
            return Vec::new();
        };
        let (mut used, mut misspelt) = (Vec::new(), Vec::new());
        args.clear();
        for (argument, value) in node.get("args").and_then(Node::as_map).into_iter().flatten() {
            let Some(schema) =
                fields.iter().find(|it| it.name == argument).map(|it| it.schema).or(others)
            else {
                let names = fields.iter().map(|field| field.name);
                misspelt.extend(suggest::nearest(argument, names.clone()));
                self.refuse(
                    value,
                    format!(
                        "{name} has no argument `{argument}`{}",
                        suggest::hint(argument, names)
                    ),
                );
                continue;
            };
            let parts = value.as_list().unwrap_or(std::slice::from_ref(value));
            let ids =
                Vec::from_iter(parts.iter().filter_map(|it| Some(placeholder(it.as_text()?)?.0)));
            parts.iter().for_each(|part| self.refuse_inner_placeholder(part, events));
            for id in &ids {
                let known = events.iter().chain(&self.results).map(String::as_str);
                if !known.clone().any(|it| it == *id) {
                    self.refuse(
                        value,
                        format!("no call has the id `{id}`{}", suggest::hint(id, known)),
                    );
                }
                used.extend(events.iter().find(|it| it == id).cloned());
            }
            let typed = match value.as_text() {
                _ if !ids.is_empty() => value.to_value(),
                Some(text) if text.contains(':') && takes_time(&declared, argument) => {
                    self.time_argument(value, argument, text)
                }
                _ => self.typed(value, schema, argument),
            };
            args.insert(argument.clone(), typed);
        }
        let is_missing = |name: &str| {
            key != "agent_did" && !args.contains_key(name) && !misspelt.contains(&name)
        };
        for field in fields.iter().filter(|field| field.required && is_missing(field.name)) {
            self.refuse(at(node, "args"), format!("{name} needs the argument `{}`", field.name));
        }
        used
    }

    /// A spreadsheet writes times its own way, and the tools take only one.
    fn time_argument(&mut self, node: &Node, argument: &str, text: &str) -> Value {
        if time::parse(text).is_ok() {
            return text.into();
        }
        let seconds =
            unix_seconds(text).map_err(|why| self.refuse(node, format!("`{argument}` {why}")));
        seconds.map_or(Value::Null, |seconds| time::format(seconds).into())
    }

    pub fn task(&mut self, task: &mut TaskPart, world: &WorldPart, node: &Node) {
        let class = if task.user.is_some() {
            apps::UserConversation::CLASS
        } else {
            apps::UserInterface::CLASS
        };
        if let Ok(class) = self.registry.app_class(class) {
            self.apps.insert(task.voice(world).into(), class);
        }
        if let Some(user) = &mut task.user {
            let written = at(node, "user");
            if user.wants.is_empty() == task.task.is_none() {
                self.refuse(
                    written,
                    "give the user's first words once: under `wants`, or as the `task`",
                );
            }
            user.wants.extend(task.task.take());
            if let Some(Err(error)) =
                user.played_by.as_ref().map(|id| self.registry.find(group::USER, id))
            {
                self.refuse(at(written, "played_by"), error.to_string());
            }
            for (fact, written) in user.knows.iter_mut().zip(items(written, "knows")) {
                fact.call
                    .iter_mut()
                    .for_each(|name| drop(self.call(name, &mut fact.args, written, "call", &[])));
            }
        }
        self.steps(task, node);

        let (success, written) = (&mut task.success, at(node, "success"));
        for (key, checks) in [
            ("checks", &mut success.checks),
            ("milestones", &mut success.milestones),
            ("minefields", &mut success.minefields),
        ] {
            checks
                .iter_mut()
                .for_each(|(name, it)| self.check(it, at(at(written, key), name), key == "checks"));
        }
        if success.milestones_within.is_some() && written.get("milestones").is_none() {
            self.refuse(
                at(written, "milestones_within"),
                "`milestones_within` goes with `milestones`",
            );
        }
        for (id, config) in &mut success.evaluators {
            let written = at(at(written, "evaluators"), id);
            match self.registry.find(group::EVALUATOR, id) {
                Ok(entry) => {
                    *config = self
                        .typed(written, Schema::new(&entry.info.config), id)
                        .as_object()
                        .cloned()
                }
                Err(error) => self.refuse(written, error.to_string()),
            }
        }
    }

    /// Gives each an id, and the dependencies that go without saying.
    fn steps(&mut self, task: &mut TaskPart, node: &Node) {
        let first = Vec::from_iter(task.task.as_ref().map(|_| TASK.to_owned()));
        let events =
            task.events.iter_mut().zip(items(node, "events")).map(|(step, it)| (step, it, false));
        let oracle =
            task.oracle.iter_mut().zip(items(node, "oracle")).map(|(step, it)| (step, it, true));
        let (mut steps, mut ids) = (Vec::from_iter(events.chain(oracle)), first.clone());
        for (step, written, _) in &mut steps {
            let tool = step.call.as_deref().and_then(|it| it.rsplit('.').next());
            let usual = format!(
                "{}#{}",
                tool.unwrap_or(if step.stop { "stop" } else { "say" }),
                ids.len() + 1
            );
            let id = step.id.get_or_insert(usual).clone();
            if ids.contains(&id) || self.results.contains(&id) {
                self.refuse(
                    at(written, "id"),
                    format!("the id `{id}` is taken; give each its own"),
                );
            }
            ids.push(id);
        }
        let (mut unanswered, mut graph) = (Vec::new(), IndexMap::new());
        let calls = steps.iter().filter(|(step, _, is_oracle)| *is_oracle && step.say.is_none());
        let oracles_calls = Vec::from_iter(calls.filter_map(|(step, ..)| step.id.clone()));
        for (step, written, is_oracle) in steps {
            self.step(step, written, is_oracle);
            self.refuse_inner_placeholder(at(written, "say"), &ids);
            let mut before =
                step.depends_on.take().unwrap_or_else(|| match is_oracle && step.say.is_some() {
                    true => [first.clone(), std::mem::take(&mut unanswered)].concat(),
                    false => first.clone(),
                });
            for id in before.iter().filter(|id| !ids.contains(id)) {
                let hint = suggest::hint(id, ids.iter().map(String::as_str));
                self.refuse(
                    at(written, "depends_on"),
                    format!("no step or event has the id `{id}`{hint}"),
                );
            }
            if let Some(name) = &mut step.call {
                let used = self.call(name, &mut step.args, written, "call", &ids);
                before.extend(Vec::from_iter(used.into_iter().filter(|id| !before.contains(id))));
            }
            if let Some(id) = before.iter().find(|id| !is_oracle && oracles_calls.contains(id)) {
                let message = format!(
                    "an event cannot wait for the oracle's `{id}`; write `when: {{agent_did: ...}}`"
                );
                self.refuse(at(written, "depends_on"), message);
            }
            unanswered.extend(step.id.clone().filter(|_| is_oracle));
            graph.insert(step.id.clone().unwrap_or_default(), (before.clone(), written));
            step.depends_on = Some(before);
        }
        // What is left once all that can run has run waits for itself.
        while let Some(ready) =
            graph.values().position(|(before, _)| !before.iter().any(|it| graph.contains_key(it)))
        {
            graph.shift_remove_index(ready);
        }
        if let Some((id, (_, written))) = graph.first() {
            self.refuse(
                at(written, "depends_on"),
                format!("`{id}` waits for steps that wait for one another"),
            );
        }
    }

    fn step(&mut self, step: &mut Step, node: &Node, is_oracle: bool) {
        if [step.call.is_some(), step.say.is_some(), step.stop].iter().filter(|it| **it).count()
            != 1
        {
            self.refuse(node, "give one of `call`, `say` and `stop`");
        }
        let idle = [
            ("args", step.call.is_none(), "`call`"),
            ("timeout", step.when.is_none(), "`when`"),
            ("after", step.at.is_some(), "no `at`"),
            ("background", is_oracle, "an event"),
            ("stop", is_oracle, "an event"),
            ("timing", !is_oracle, "a step of the oracle"),
        ];
        for (key, _, needed) in
            idle.into_iter().filter(|(key, is_idle, _)| *is_idle && node.get(key).is_some())
        {
            self.refuse(at(node, key), format!("`{key}` goes with {needed}"));
        }
        self.time(node, "at");
        step.when.iter_mut().for_each(|check| self.check(check, at(node, "when"), false));
    }
}

fn takes_time(tool: &ToolInfo, argument: &str) -> bool {
    let description = tool.parameters["properties"][argument]["description"].as_str();
    tool.compare.get(argument) == Some(&Compare::Datetime)
        || description.is_some_and(|it| it.contains("YYYY-MM-DD HH:MM:SS"))
}
