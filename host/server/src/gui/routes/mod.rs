//! The page's addresses. Those under `/api` serve this page alone, and may change with it.

mod episodes;
mod library;
mod runs;

use std::sync::Arc;

use anyhow::Result;
use axum::extract::Path;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};

use crate::gui::{AppState, assets};
use crate::refusal;

/// Nothing inline, nothing from elsewhere, and no way from a string to markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

type Shared = axum::extract::State<Arc<AppState>>;

pub fn router(state: AppState) -> Router {
    Router::new()
        .route("/", get(|| async { asset("index.html") }))
        .route("/web/{*name}", get(|Path(name): Path<String>| async move { asset(&name) }))
        .route("/api/home", get(async |state: Shared| Json(state.home.clone())))
        .route("/api/library", get(library::show))
        .route("/api/library/rescan", post(library::rescan))
        .route("/api/library/checks", post(library::check))
        .route("/api/library/previews", post(library::preview))
        .route("/api/kept", get(episodes::kept))
        .route("/api/uploads", post(episodes::upload))
        .route("/api/episodes", get(episodes::list).post(episodes::start))
        .route("/api/episodes/{id}", get(episodes::status).delete(episodes::close))
        .route("/api/episodes/{id}/about", get(episodes::about))
        .route("/api/episodes/{id}/file", get(episodes::file))
        .route("/api/episodes/{id}/repeats", post(episodes::start_again))
        .route("/api/episodes/{id}/orders", post(episodes::order))
        .route("/api/episodes/{id}/looks", post(episodes::look))
        .route("/api/episodes/{id}/branches", post(episodes::branch))
        .route("/api/episodes/{id}/trace", get(episodes::trace))
        .route("/api/runs", get(runs::list))
        .route("/api/run", get(runs::show))
        .route("/api/run/episode", post(runs::open_episode))
        .route("/api/run/trial", get(runs::trial))
        .route("/api/run/society", get(runs::society))
        .route("/api/run/report", get(runs::report))
        .route("/api/comparison", get(runs::compare))
        .layer(map_response(async |mut response: Response| {
            let headers = response.headers_mut();
            headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
            headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
            response
        }))
        .with_state(Arc::new(state))
}

fn asset(name: &str) -> Response {
    match assets::text(name) {
        Some(text) => ([(header::CONTENT_TYPE, assets::media_type(name))], text).into_response(),
        None => refusal(StatusCode::NOT_FOUND, "there is no such file"),
    }
}

/// Runs what may wait for a disk or a worker.
async fn answer<T: IntoResponse>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Response {
    let respond = || match work() {
        Ok(answer) => answer.into_response(),
        Err(error) => refusal(StatusCode::BAD_REQUEST, format!("{error:#}")),
    };
    tokio::task::spawn_blocking(respond).await.unwrap_or_else(|_| {
        refusal(StatusCode::INTERNAL_SERVER_ERROR, "soundstage itself panicked; please report it")
    })
}

/// A file to be saved. Its name keeps only what is safe in a header and on any disk.
fn download(name: &str, extension: &str, text: String) -> Response {
    let name = soundstage_formats::files::readable_name(name);
    let disposition = format!("attachment; filename=\"{name}.{extension}\"");
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, &disposition),
    ];
    (headers, text).into_response()
}
