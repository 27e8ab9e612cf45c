//! `/openapi.json`. The schemas come from the types that the routes read and write.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use crate::openenv::wire::{Problem, Reply, Reset, SessionName, State, Step, Tasks};
use crate::openenv::{DESCRIPTION, NAME};

pub fn document(other_paths: &Map<String, Value>) -> Value {
    let mut schemas = SchemaSettings::draft2020_12()
        .with(|settings| settings.definitions_path = "/components/schemas".into())
        .into_generator();
    let [reset, step, name, tasks, reply, state, problem] = [
        schemas.subschema_for::<Reset>(),
        schemas.subschema_for::<Step>(),
        schemas.subschema_for::<SessionName>(),
        schemas.subschema_for::<Tasks>(),
        schemas.subschema_for::<Reply>(),
        schemas.subschema_for::<State>(),
        schemas.subschema_for::<Problem>(),
    ]
    .map(Value::from);
    let (object, array) = (json!({ "type": "object" }), json!({ "type": "array" }));
    let catalogue = |route| format!("/{NAME}/{route}");

    // A route with a body is a POST.
    let routes: [(&str, Option<&Value>, &Value, &str); _] = [
        ("/reset", Some(&reset), &reply, "Start an episode"),
        ("/step", Some(&step), &reply, "Take an action"),
        ("/state", None, &state, "How far a session's episode has got"),
        ("/close", Some(&name), &object, "Free a session"),
        ("/ws", None, &object, "A session as a WebSocket, with {type, data} messages"),
        ("/mcp", Some(&object), &object, "OpenEnv's JSON-RPC for sessions and tools"),
        ("/health", None, &object, "Whether the server is up"),
        ("/metadata", None, &object, "Its name, version and load"),
        ("/schema", None, &object, "The schemas of actions, observations and states"),
        ("/list_environments", None, &array, "The one environment's name"),
        (&catalogue("splits"), None, &array, "The splits: all, and each capability"),
        (&catalogue("num_tasks"), Some(&tasks), &object, "How many scenarios a split has"),
        (&catalogue("tasks"), Some(&tasks), &object, "A split's scenarios"),
        (&catalogue("task"), Some(&tasks), &object, "One of them"),
        (&catalogue("task_range"), Some(&tasks), &object, "A slice of them"),
    ];
    let content = |schema: &Value| json!({ "application/json": { "schema": schema } });
    let mut paths = Map::new();
    for (path, body, answer, summary) in routes {
        let mut operation = json!({
            "summary": summary,
            "operationId": path.rsplit('/').next(),
            "responses": { "default": { "description": "Refused", "content": content(&problem) } },
        });
        match path {
            "/ws" => operation["responses"]["101"] = json!({ "description": "Connected" }),
            _ => {
                operation["responses"]["200"] =
                    json!({ "description": "Done", "content": content(answer) })
            }
        }
        if let Some(body) = body {
            operation["requestBody"] = json!({ "content": content(body) });
        } else if ["/state", "/ws"].contains(&path) {
            operation["parameters"] =
                json!([{ "name": "session_id", "in": "query", "schema": { "type": "string" } }]);
        }
        let method = if body.is_some() { "post" } else { "get" };
        paths.insert(path.into(), json!({ method: operation }));
    }
    paths.extend(other_paths.clone());
    json!({
        "openapi": "3.1.0",
        // OpenEnv's tools read this as the version of its protocol.
        "info": { "title": NAME, "description": DESCRIPTION, "version": "1.0.0" },
        "paths": paths,
        "security": [{}, { "token": [] }],
        "components": {
            "schemas": schemas.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}
