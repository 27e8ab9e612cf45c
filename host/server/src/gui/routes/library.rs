//! What there is to play.

use axum::Json;
use axum::extract::{Query, State};
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Shared, answer};
use crate::gui::AppState;
use crate::gui::library::Scan;
use crate::gui::state::NewEpisode;

#[derive(Deserialize)]
pub struct Known {
    /// Of what the page has already.
    revision: Option<String>,
}

/// Null if it has not changed.
pub async fn show(State(state): Shared, Query(Known { revision }): Query<Known>) -> Response {
    answer(move || {
        let scan = state.library.current()?;
        Ok(Json((revision.as_ref() != Some(&scan.revision)).then(|| library(&state, &scan))))
    })
    .await
}

pub async fn rescan(State(state): Shared) -> Response {
    answer(move || state.library.rescan().map(|scan| Json(library(&state, &scan)))).await
}

pub async fn check(State(state): Shared, Json(scenarios): Json<Vec<String>>) -> Response {
    answer(move || state.library.check(&scenarios).map(Json)).await
}

/// A config that is half typed is no failure of the request.
pub async fn preview(State(state): Shared, Json(new): Json<NewEpisode>) -> Response {
    answer(move || {
        Ok(Json(match state.preview(new).map(|about| about.value()) {
            Ok(about) => json!({"seed": about["seed"], "task": about["task"], "has_user": !about["persona"].is_null()}),
            Err(error) => json!({"error": format!("{error:#}")}),
        }))
    })
    .await
}

fn library(state: &AppState, scan: &Scan) -> Value {
    json!({
        "components": scan.components(),
        "packs": scan.packs(),
        "player": state.usual_player,
        "revision": scan.revision,
    })
}
