//! Starting, steering and looking at episodes.

use anyhow::Result;
use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Shared, answer, download};
use crate::gui::AppState;
use crate::gui::branch::Branch;
use crate::gui::protocol::{Look, Mode, Opening};
use crate::gui::session::{Order, Session};
use crate::gui::state::NewEpisode;
use crate::refusal;

const GONE: &str = "this episode is no longer open: it was closed, or nothing was played in it \
                    before soundstage was started again";

#[derive(Deserialize)]
pub struct Since {
    #[serde(default)]
    since: usize,
}

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

#[derive(Deserialize)]
pub struct Again {
    /// With the next seed.
    reseed: bool,
}

pub fn created(id: String) -> Json<Value> {
    Json(json!({ "id": id }))
}

async fn with_episode<T: IntoResponse>(
    State(state): Shared,
    Path(id): Path<String>,
    work: impl FnOnce(&AppState, &Session) -> Result<T> + Send + 'static,
) -> Response {
    answer(move || match state.session(&id)? {
        Some(session) => work(&state, &session).map(IntoResponse::into_response),
        None => Ok(refusal(StatusCode::NOT_FOUND, GONE)),
    })
    .await
}

pub async fn list(State(state): Shared) -> Response {
    answer(move || {
        let sessions = state.sessions();
        sessions
            .iter()
            .map(|session| session.status(usize::MAX))
            .collect::<Result<Vec<_>>>()
            .map(Json)
    })
    .await
}

pub async fn kept(State(state): Shared) -> Response {
    let folder = state.out.folder.display().to_string();
    answer(move || Ok(Json(json!({"folder": folder, "episodes": state.kept()})))).await
}

pub async fn start(State(state): Shared, Json(new): Json<NewEpisode>) -> Response {
    answer(move || state.start(new).map(created)).await
}

pub async fn upload(State(state): Shared, Query(file): Query<Named>, bytes: Bytes) -> Response {
    answer(move || state.upload(&file.name, &bytes).map(created)).await
}

pub async fn status(
    state: Shared,
    id: Path<String>,
    Query(Since { since }): Query<Since>,
) -> Response {
    with_episode(state, id, move |_, session| session.status(since).map(Json)).await
}

pub async fn about(state: Shared, id: Path<String>) -> Response {
    with_episode(state, id, |_, session| Ok(Json(session.about.clone()))).await
}

/// What has become of the file that its scenario is from.
pub async fn file(state: Shared, id: Path<String>) -> Response {
    with_episode(state, id, |state, Session { label, .. }| {
        let scan = state.library.current()?;
        let now = scan.file_of(&label.name);
        let error = label.file.as_ref().filter(|_| now.is_none()).map(|then| {
            let gone = || format!("it no longer has the scenario `{}`", label.name);
            scan.error_of(&then.path).unwrap_or_else(gone)
        });
        Ok(Json(json!({"digest": now.map(|file| file.digest), "error": error})))
    })
    .await
}

pub async fn start_again(state: Shared, id: Path<String>, Json(again): Json<Again>) -> Response {
    with_episode(state, id, move |state, from| state.start_again(from, again.reseed).map(created))
        .await
}

pub async fn order(state: Shared, id: Path<String>, Json(order): Json<Order>) -> Response {
    with_episode(state, id, |_, session| session.order(order).map(Json)).await
}

pub async fn look(state: Shared, id: Path<String>, Json(look): Json<Look>) -> Response {
    with_episode(state, id, |_, session| session.remote().look(look).map(Json)).await
}

pub async fn branch(state: Shared, id: Path<String>, Json(branch): Json<Branch>) -> Response {
    with_episode(state, id, |state, session| state.branch(session, branch).map(created)).await
}

pub async fn close(State(state): Shared, Path(id): Path<String>) -> Response {
    answer(move || state.close(&id).map(Json)).await
}

pub async fn trace(state: Shared, id: Path<String>) -> Response {
    with_episode(state, id, |_, session| {
        let mut remote = session.remote();
        let Opening { task, mode } = &remote.opening;
        let text = match task.source.file().filter(|_| *mode == Mode::Review) {
            Some(file) => serde_json::to_string(&file.document()?)?,
            None => remote.look(Look::Trace)?.to_string(),
        };
        Ok(download(&format!("{}-{}", session.label.name, session.label.id), "json", text))
    })
    .await
}
