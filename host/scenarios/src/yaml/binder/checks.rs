//! Finds the checks that could never say what their author means.

use serde_json::Value;
use soundstage_api::suggest;
use soundstage_api::wire::CallSpec;
use soundstage_formats::config::Node;

use super::{Binder, at, items};
use crate::yaml::check::Check;

impl Binder<'_> {
    pub(super) fn check(&mut self, check: &mut Check, node: &Node, may_ask_judge: bool) {
        if let Some((key, message)) = misuse(check, node, may_ask_judge) {
            return self.refuse(at(node, key), message);
        }
        let before = self.faults.len();
        for (key, name) in [("agent_did", &mut check.agent_did), ("ask", &mut check.ask)] {
            name.iter_mut().for_each(|name| drop(self.call(name, &mut check.args, node, key, &[])));
        }
        for (key, checks) in [("all", &mut check.all), ("any", &mut check.any)] {
            checks
                .iter_mut()
                .flatten()
                .zip(items(node, key))
                .for_each(|(it, node)| self.check(it, node, false));
        }
        check.not.iter_mut().for_each(|inner| self.check(inner, at(node, "not"), false));
        if self.faults.len() == before {
            self.check_path(check, node);
        }
    }

    /// Holds it against the world as it is at the start.
    fn check_path(&mut self, check: &Check, node: &Node) {
        let path = check.path.as_deref().unwrap_or_default();
        let tool = node.get("agent_did").or(node.get("ask")).and_then(|name| self.tool(name));
        let fault = match (&check.state, tool) {
            (Some(state), _) => {
                let (app, rest) = state.split_once('.').unwrap_or((state, ""));
                match self.states.get(app) {
                    _ if !self.apps.contains_key(app) => {
                        (!self.lacks_app).then(|| self.no_app(app))
                    }
                    state => state.and_then(|state| misspelt(state, &format!("{rest}.{path}"))),
                }
            }
            (_, Some((_, class, at))) if check.agent_did.is_some() => {
                let names =
                    class.tools[at].parameters().map(|(name, _)| (name.to_owned(), Value::Null));
                let (first, rest) = path.split_once('.').unwrap_or((path, ""));
                match first.is_empty() || first == "*" || first.parse::<i64>().is_ok() {
                    true => misspelt(&names.collect(), rest),
                    false => Some(format!(
                        "its value is a list of calls; write `-1.{path}` for the last, or `*.{path}`"
                    )),
                }
            }
            (_, Some((_, class, at))) if class.tools[at].write => Some(
                "`ask` takes a tool that reads; for what the agent has done, write `agent_did`"
                    .into(),
            ),
            (_, Some((app, class, at))) => {
                let call =
                    CallSpec { app, tool: class.tools[at].name.clone(), args: check.args.clone() };
                let first = self.world.as_ref().and_then(|world| world.ask(&call).ok());
                first.and_then(|first| misspelt(&first.value(), path))
            }
            _ => None,
        };
        self.faults.extend(fault.map(|message| {
            at(node, if path.is_empty() { "state" } else { "path" }).fault(message)
        }));
    }
}

/// The key that is at fault, and why.
fn misuse(check: &Check, node: &Node, may_ask_judge: bool) -> Option<(&'static str, &'static str)> {
    let given = |keys: &[&str]| keys.iter().filter(|key| node.get(key).is_some()).count();
    let (joins, matches) = (given(&["all", "any", "not"]), given(&["equals", "contains"]));
    let tests = matches + given(&["count", "at_least", "at_most"]);
    let is_empty = |key| node.get(key).and_then(Node::as_list).is_some_and(<[_]>::is_empty);
    let is_list = [&check.state, &check.path]
        .into_iter()
        .flatten()
        .any(|it| it.split('.').any(|key| key == "*"));
    let faults = [
        (
            joins + given(&["agent_did", "ask", "state", "said"]) != 1,
            "",
            "give one of `agent_did`, `ask`, `state`, `said`, `all`, `any` and `not`",
        ),
        (
            joins > 0 && tests + given(&["args", "path", "meets"]) > 0,
            "",
            "`all`, `any` and `not` stand alone; indent the rest below them",
        ),
        (
            ["all", "any", "said"].into_iter().any(is_empty),
            "",
            "this list is empty; give it an item",
        ),
        (
            check.meets.is_some() && (!may_ask_judge || tests > 0),
            "meets",
            "`meets` is the only comparison of a check directly under `checks`",
        ),
        (
            at(node, "equals").is_null(),
            "equals",
            "`equals` needs a value; for nothing, write `count: 0`",
        ),
        (
            given(&["args"]) > given(&["agent_did", "ask"]),
            "args",
            "`args` goes with `agent_did` or `ask`",
        ),
        (
            matches > 0 && given(&["agent_did", "said"]) > given(&["path"]),
            "",
            "its value is a list of calls or messages; choose them by `args` or more phrases, or give a `path` such as `-1`",
        ),
        (
            is_list && check.equals.as_ref().is_some_and(|it| !it.is_array()),
            "equals",
            "with `*` its value is a list; write `contains`",
        ),
    ];
    faults.into_iter().find(|(is_so, ..)| *is_so).map(|(_, key, message)| (key, message))
}

/// A record may be made during play, so below the top only a key that looks like another is a fault.
fn misspelt(mut value: &Value, path: &str) -> Option<String> {
    for (depth, key) in path.split('.').filter(|key| !key.is_empty()).enumerate() {
        value = match value {
            Value::Array(_) if key != "*" && key.parse::<i64>().is_err() => {
                return Some(format!(
                    "there is a list where `{key}` stands; put a position or `*` before it"
                ));
            }
            Value::Array(items) => items.first()?,
            Value::Object(fields) if key == "*" => fields.values().next()?,
            Value::Object(fields) if !fields.contains_key(key) => {
                let names = fields.keys().map(String::as_str);
                let is_near = match key.contains(|it: char| it.is_numeric() || it == '@') {
                    true => names.clone().any(|it| it.trim_start_matches('0') == key),
                    false => suggest::nearest(key, names.clone()).is_some(),
                };
                let is_dotted = names.clone().any(|it| it.starts_with(&format!("{key}.")));
                let is_wrong =
                    (depth == 0 && !fields.is_empty() && !key.contains(char::is_numeric)
                        || is_near)
                        && !is_dotted;
                return is_wrong
                    .then(|| format!("there is no `{key}` there{}", suggest::hint(key, names)));
            }
            other => &other[key],
        };
    }
    None
}
