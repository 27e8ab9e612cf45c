//! What there is to play.

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use serde_json::{Value, json};
use soundstage_api::wire::group;
use soundstage_episode::Agent;

use super::{Shared, answer};
use crate::gui::AppState;

pub async fn show(State(state): Shared) -> Response {
    answer(move || Ok(Json(library(&state)))).await
}

pub async fn rescan(State(state): Shared) -> Response {
    answer(move || state.rescan().map(|()| Json(library(&state)))).await
}

fn library(state: &AppState) -> Value {
    let registry = state.registry();
    let registered = registry.entries().map(|entry| {
        let mut component = json!(entry.info);
        component["pack"] = entry.source.name().into();
        component["built_in"] = entry.source.path.is_none().into();
        component
    });
    let other = |id: &str, group: &str, summary: &str, pack: &str| json!({"id": id, "group": group, "summary": summary, "tags": [], "config": null, "pack": pack, "built_in": false});
    let files = state.file_names().into_iter().filter(|name| registry.get(name).is_none());
    let components: Vec<_> = (files
        .map(|name| other(&name, group::SCENARIO, "A file that you opened.", "")))
    .chain(registered)
    .chain(Agent::NATIVE.map(|(id, summary)| other(id, group::AGENT, summary, "soundstage")))
    .collect();
    json!({"components": components, "packs": registry.reports(), "player": state.usual_player})
}
