//! Registered components, and the tools of app classes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;
use soundstage_api::abi::{FactoryBox, HostRef, Instance, Reply, Status};
use soundstage_api::suggest;
use soundstage_api::wire::{
    AppInfo, Caller, ComponentInfo, Object, Op, PackInfo, StateRules, ToolInfo, group, to_factory,
};

use crate::{Broke, FileSource, schema};

/// Something that a loaded pack has registered.
pub struct Component {
    pub info: Arc<ComponentInfo>,
    pub pack: PackInfo,
    pub factory: FactoryBox,
    /// Its pack's data folder.
    pub data: Arc<dyn FileSource>,
}

impl Component {
    pub(crate) fn create(&self, config: &str, host: &HostRef<'_>) -> Result<Instance> {
        // An app is given its state and a suite its task, which the schema does not describe.
        let config = match &*self.info.group {
            group::APP | group::SUITE => config.into(),
            _ => schema::with_integers(config, &self.info.config),
        };
        self.factory
            .create((*config).into(), host)
            .into_result()
            .map_err(|reply| self.failure(&reply))
    }

    pub fn clock_reads(&self) -> Vec<String> {
        self.read(self.factory.request(to_factory::ClockReads::NAME.into(), "{}".into()))
            .unwrap_or_default()
    }

    /// Reads a reply of this component's code. A panic, or a body of another shape, is a [`Broke`].
    pub(crate) fn read<T: DeserializeOwned>(&self, reply: Reply) -> Result<T> {
        match reply.status {
            Status::OK => serde_json::from_str(&reply.body)
                .map_err(|error| self.broke(&format!("gave an unreadable answer: {error}")).into()),
            _ => Err(self.failure(&reply)),
        }
    }

    pub(crate) fn failure(&self, reply: &Reply) -> anyhow::Error {
        match reply.status {
            Status::REFUSED | Status::UNSUPPORTED => anyhow!("{}", reply.body),
            _ => self.broke(&reply.body).into(),
        }
    }

    pub(crate) fn broke(&self, how: &str) -> Broke {
        Broke(format!("{} `{}` of pack `{}` {how}", self.info.group, self.info.id, self.pack.name))
    }
}

/// An app component with its tools.
pub struct AppClass {
    pub component: Arc<Component>,
    pub tools: Vec<Tool>,
    pub state: StateRules,
    /// Null unless the app gives one.
    pub state_schema: Value,
    positions: HashMap<String, usize>,
}

impl AppClass {
    pub fn new(component: Arc<Component>) -> Result<Self> {
        let reply = component.factory.request(to_factory::Tools::NAME.into(), "{}".into());
        let AppInfo { tools, state, schema: state_schema } = component.read(reply)?;
        let positions =
            tools.iter().enumerate().map(|(at, tool)| (tool.name.clone(), at)).collect();
        Ok(Self {
            component,
            tools: tools.into_iter().map(Tool::new).collect(),
            state,
            state_schema,
            positions,
        })
    }

    pub fn id(&self) -> &str {
        &self.component.info.id
    }

    pub fn position(&self, tool: &str) -> Option<usize> {
        self.positions.get(tool).copied()
    }
}

/// Its `parameters` are the schema that agents are shown, in which an optional parameter has its plain
/// type. Calls are checked against the schema that the pack declared, so null is still accepted.
pub struct Tool {
    info: ToolInfo,
    declared: Value,
    takes_integers: bool,
}

impl Deref for Tool {
    type Target = ToolInfo;

    fn deref(&self) -> &ToolInfo {
        &self.info
    }
}

impl Tool {
    fn new(mut info: ToolInfo) -> Self {
        let plain = schema::without_nulls(&info.parameters);
        let declared = std::mem::replace(&mut info.parameters, plain);
        let takes_integers = !info.numbers_as_sent && schema::mentions_integers(&declared);
        Self { info, takes_integers, declared }
    }

    /// With the schema that the pack wrote.
    pub fn as_declared(&self) -> ToolInfo {
        ToolInfo { parameters: self.declared.clone(), ..self.info.clone() }
    }

    pub fn is_for(&self, caller: Caller) -> bool {
        self.callers.contains(&caller)
    }

    /// Whether it can be called with no arguments.
    pub fn needs_nothing(&self) -> bool {
        self.parameters["required"].as_array().is_none_or(Vec::is_empty)
    }

    /// Whether only other apps call it.
    pub fn is_internal(&self) -> bool {
        self.callers.iter().all(|caller| *caller == Caller::App)
    }

    /// Each parameter's name and schema, in order.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Value)> + Clone {
        let properties = self.parameters["properties"].as_object().into_iter().flatten();
        properties.map(|(name, schema)| (name.as_str(), schema))
    }

    /// The first parameter that takes a string: of a tool that speaks, the one for the words.
    pub fn text_parameter(&self) -> Option<&str> {
        let takes_text = |schema: &Value| {
            let types = schema["type"].as_array().into_iter().flatten();
            types.chain([&schema["type"]]).any(|name| name == "string")
        };
        self.parameters().find(|(_, schema)| takes_text(schema)).map(|(name, _)| name)
    }

    /// The arguments as the tool sees them.
    pub fn with_defaults(&self, mut args: Object) -> Object {
        for (name, value) in args.iter_mut().filter(|_| self.takes_integers) {
            schema::fit_integers(value, &self.declared["properties"][name], &self.declared);
        }
        self.fill_in(args)
    }

    /// The arguments as they were sent, and the defaults of those that were not.
    pub fn fill_in(&self, mut args: Object) -> Object {
        for (name, schema) in self.declared["properties"].as_object().into_iter().flatten() {
            if let Some(default) = schema.get("default") {
                args.entry(name).or_insert_with(|| default.clone());
            }
        }
        args
    }

    /// The arguments as the pack is handed them: `3.0` is `3` where an integer is taken.
    pub(crate) fn with_integers<'a>(&self, args: &'a str) -> Cow<'a, str> {
        if self.takes_integers { schema::with_integers(args, &self.declared) } else { args.into() }
    }

    /// Whether the judge counts a call with these arguments, defaults included, as a write.
    pub fn writes(&self, args: &Object) -> bool {
        let only_reads = |(name, values): &(String, Vec<Value>)| {
            args.get(name).is_some_and(|value| values.contains(value))
        };
        self.write && !self.read_when.as_ref().is_some_and(only_reads)
    }

    /// What is wrong with the names and types of these arguments. `open` ones get their value later.
    pub fn faults(&self, args: &Object, open: impl Fn(&str) -> bool) -> Vec<String> {
        let mut faults = Vec::new();
        for (name, value) in args {
            match self.declared["properties"].get(name) {
                Some(schema) if open(name) || admits(schema, value) => {}
                Some(schema) => faults.push(format!(
                    "argument `{name}` must be of type {}, not {value}",
                    schema["type"]
                )),
                None if self.parameters["additionalProperties"] == true => {}
                None => {
                    let hint = suggest::hint(name, self.parameters().map(|(name, _)| name));
                    faults.push(format!("unknown argument `{name}`{hint}"));
                }
            }
        }
        let required = self.parameters["required"].as_array().into_iter().flatten();
        let missing = required.filter_map(Value::as_str).filter(|name| !args.contains_key(*name));
        faults.extend(missing.map(|name| format!("missing argument `{name}`")));
        faults
    }
}

/// Checks only the outermost type: the app checks the rest when the call is made.
fn admits(schema: &Value, value: &Value) -> bool {
    let is = |name: &Value| match name.as_str() {
        Some("null") => value.is_null(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_i64() || value.is_u64() || schema::whole(value).is_some(),
        Some("number") => value.is_number(),
        Some("string") => value.is_string(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => true,
    };
    match &schema["type"] {
        Value::Array(names) => names.iter().any(is),
        name => is(name),
    }
}
