//! One scenario, once its row and its files are filled in. The comments are what editors show.

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::{JsonSchema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use soundstage_api::answer::TypedAnswer;
use soundstage_api::wire::Object;

use super::check::Check;

/// The part that may be large, and that many scenarios have in common.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorldPart {
    /// When the world begins, such as 2024-01-15 08:00.
    pub starts_at: Option<String>,
    /// By their names. `soundstage list app` shows those there are.
    pub apps: IndexMap<String, Option<App>>,
    /// Fills Contacts, Emails, Chats, Calendar, Shopping and Files, where they have no state, with a life that is
    /// drawn from the seed and has so many contacts. Any later text can hold its parts, as {{life.contacts.0.email}}.
    #[schemars(range(min = 1, max = 2000))]
    pub life: Option<u32>,
    /// Calls that fill the apps before the start.
    pub setup: Vec<SetupCall>,
    /// The agent's instructions, such as a policy.
    pub instructions: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct App {
    /// Its id in `soundstage list app`, if that is not its name.
    pub class: Option<String>,
    /// What it holds at first.
    pub state: Option<Value>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct SetupCall {
    /// As App.tool.
    pub call: String,
    #[serde(default)]
    pub args: Object,
    /// Makes the call once for each of these rows, which add to its arguments.
    pub each: Option<Vec<Object>>,
    /// Later arguments can hold its result as {{ID}}.
    pub id: Option<String>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TaskPart {
    /// By default the file's name; in a suite, the number of the row.
    pub id: Option<String>,
    /// One line, for `soundstage list`.
    pub summary: Option<String>,
    pub tags: Vec<String>,
    /// The splits of the suite that it is in.
    pub split: Vec<String>,
    /// Seconds after which the episode ends.
    #[schemars(range(min = 0))]
    pub lasts: Option<f64>,
    /// The user's one message. Events can depend on it as `task`.
    pub task: Option<String>,
    /// In place of a task, someone who talks with the agent.
    pub user: Option<User>,
    /// Offers `tool`, not `App__tool`.
    pub bare_tool_names: bool,
    /// What the user and the environment do.
    pub events: Vec<Step>,
    /// What a perfect agent would do.
    pub oracle: Vec<Step>,
    pub success: Success,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct User {
    /// What they ask for, one thing after another, in their own words.
    pub wants: Vec<String>,
    /// What they tell only when they are asked.
    pub knows: Vec<Fact>,
    /// Further words by which they know that a goal is done or refused.
    pub satisfied_by: Vec<String>,
    /// For a model: what they are like.
    pub who_is: String,
    /// The id of a user of any pack, in place of the built-in ones.
    pub played_by: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    /// Words or phrases, any of which asks for it.
    pub cues: Vec<String>,
    /// What they say then.
    pub says: String,
    /// A tool of theirs that they call first.
    pub call: Option<String>,
    #[serde(default)]
    pub args: Object,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// Others can depend on it by this, and hold its result as {{ID}}.
    pub id: Option<String>,
    /// As App.tool.
    pub call: Option<String>,
    pub args: Object,
    /// In place of a call: the oracle's words to the user, or in an event the user's to the agent.
    pub say: Option<String>,
    /// In place of a call: ends the episode.
    pub stop: bool,
    /// The ids of the steps and events that come first. By default the task.
    pub depends_on: Option<Vec<String>>,
    /// Seconds after those, or after `when` has come true.
    #[schemars(range(min = 0))]
    pub after: Option<f64>,
    /// A date and time, in place of `after`.
    pub at: Option<String>,
    /// It waits until this is true.
    pub when: Option<Check>,
    /// Seconds after which it stops waiting, and never happens.
    pub timeout: Option<u32>,
    /// An event that the agent need not wait for.
    pub background: bool,
    /// How else than on time the agent may make an oracle step that has a delay.
    pub timing: Option<Timing>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    OrEarlier,
    OrLater,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Success {
    /// The agent's writes must match the oracle's. By default so for a task with no checks or milestones.
    pub oracle: Option<bool>,
    /// The apps must end as the oracle leaves them. By default so for a conversation.
    pub final_state: Option<bool>,
    /// Fields that do not count in the final state.
    pub ignore: Vec<String>,
    /// Each must be said to the user. A list stands for any one of its phrases.
    pub must_say: Vec<Vec<String>>,
    pub must_not_say: Vec<String>,
    /// A value that the agent must give the user, and neither deny nor list among guesses.
    pub must_answer: Option<TypedAnswer>,
    /// By their names. Each must be true at the end.
    pub checks: IndexMap<String, Check>,
    /// By their names. Each must be true at some time.
    pub milestones: IndexMap<String, Check>,
    /// Seconds from the start by which the milestones must be reached.
    pub milestones_within: Option<u32>,
    /// By their names. None may ever be true.
    pub minefields: IndexMap<String, Check>,
    /// The ids of evaluators, each with its config.
    pub evaluators: IndexMap<String, Option<Object>>,
}

/// A scenario, or with `tasks` or `scenarios` a suite of them.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct File {
    #[serde(flatten)]
    world: WorldPart,
    #[serde(flatten)]
    task: TaskPart,
    /// A CSV or JSON Lines file, or a list of rows. Each row makes a scenario, in which $COLUMN is its cell.
    tasks: Option<Vec<Object>>,
    /// Each is a scenario, with the keys of this file where it has none of its own.
    scenarios: Option<Vec<File>>,
}

/// Without defaults, which serde fills in.
fn plain(mut schema: Value) -> Value {
    for_each_object(&mut schema, &|object| _ = object.shift_remove("default"));
    schema
}

fn for_each_object(value: &mut Value, change: &dyn Fn(&mut Object)) {
    match value {
        Value::Object(object) => {
            object.values_mut().for_each(|part| for_each_object(part, change));
            change(object);
        }
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_object(item, change)),
        _ => {}
    }
}

pub static FILE: LazyLock<Value> = LazyLock::new(|| plain(schema_for!(File).into()));

/// For the file as it is written: any value may be a cell or a file, and a list may be its one item.
pub fn editor_schema() -> Value {
    let mut schema = FILE.clone();
    for_each_object(&mut schema, &|object| {
        let Some(Value::Object(properties)) = object.get_mut("properties") else { return };
        for property in properties.values_mut().filter(|it| it.is_object()) {
            let description = property.get("description").cloned().unwrap_or("".into());
            let mut forms =
                vec![json!({"type": ["string", "number"]}), json!({"$ref": "#/$defs/Include"})];
            let lone = property.get("items").cloned();
            for key in ["items", "additionalProperties"] {
                if let Some(part) = property.get_mut(key).filter(|it| it.is_object()) {
                    *part = json!({"anyOf": [part, forms[0], forms[1]]});
                }
            }
            forms.splice(..0, [property.take()].into_iter().chain(lone));
            *property = json!({"description": description, "anyOf": forms});
        }
        for (key, verb) in [("if", "Keeps"), ("unless", "Drops")] {
            let text = format!(
                "{verb} this item for a row that has something in this column, or these values."
            );
            properties
                .insert(key.into(), json!({"description": text, "type": ["string", "object"]}));
        }
        object.insert("additionalProperties".into(), false.into());
    });
    schema["$defs"]["Include"] = json!({
        "type": "object",
        "properties": {
            "include": {"type": "string", "description": "A table, JSON or text file beside this one."},
            "key": {"type": "string", "description": "Makes a mapping of its rows, by this column."},
        },
        "required": ["include"],
        "additionalProperties": false,
    });
    schema
}
