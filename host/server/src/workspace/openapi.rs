//! These routes in OpenAPI's terms. The schemas come from the types that they read and write.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use soundstage_check::workspace::wire::{
    Cleaned, InWorkspace, Listing, RunRequest, Scanned, Status, TestRequest, Tested,
    ValidateRequest,
};
use soundstage_check::workspace::workflow::{Opened, Validated};

use super::PREFIX;

/// Entries for a document's `paths`. They refer to nothing else in it.
pub fn openapi_paths() -> Map<String, Value> {
    let detail = json!({ "type": "object", "properties": { "detail": { "type": "string" } } });
    let problem = json!({ "application/json": { "schema": detail } });
    let workspace = || Some(content::<InWorkspace>());
    let routes = [
        ("scan", workspace(), content::<Scanned>(), "Build the packs, and register their modules"),
        ("test", Some(content::<TestRequest>()), content::<Tested>(), "Exercise the modules"),
        ("clean", workspace(), content::<Cleaned>(), "Remove the modules' records"),
        ("list", None, content::<Listing>(), "The registered modules"),
        ("status", None, content::<Status>(), "What the workspace holds"),
        (
            "workflow/runs",
            Some(content::<RunRequest>()),
            content::<Opened>(),
            "Start or reopen a workflow run",
        ),
        (
            "workflow/runs/{run_id}/validate",
            Some(content::<ValidateRequest>()),
            content::<Validated>(),
            "Scan, test and register one module",
        ),
    ];
    let entries = routes.into_iter().map(|(route, body, answer, summary)| {
        let mut operation = json!({
            "summary": summary,
            "operationId": format!("custom_{}", route.rsplit('/').next().unwrap_or(route)),
            "tags": ["workspace"],
            "responses": { "200": { "description": "Done; see `success`", "content": answer } },
        });
        for (status, description) in [
            ("400", "The server has no workspace"),
            ("403", "A path leads out of the workspace"),
            ("404", "There is no such workspace or run"),
            ("422", "The body does not fit"),
            ("500", "Anything else"),
        ] {
            operation["responses"][status] =
                json!({ "description": description, "content": problem });
        }
        if route.contains("{run_id}") {
            operation["parameters"] = json!([
                { "name": "run_id", "in": "path", "required": true, "schema": { "type": "string" } }
            ]);
        }
        let method = if body.is_some() { "post" } else { "get" };
        if let Some(body) = body {
            operation["requestBody"] = json!({ "content": body });
        }
        (format!("{PREFIX}/{route}"), json!({ method: operation }))
    });
    entries.collect()
}

fn content<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|its| its.inline_subschemas = true);
    json!({ "application/json": { "schema": settings.into_generator().subschema_for::<T>() } })
}
