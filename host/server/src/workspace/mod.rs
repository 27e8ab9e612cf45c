//! The routes under `/api/v1/custom`. They read JSON, call the [`Workspace`], and choose a status.

mod openapi;

use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
pub use openapi::openapi_paths;
use serde::Serialize;
use serde::de::DeserializeOwned;
use soundstage_check::workspace::wire::InWorkspace;
use soundstage_check::workspace::{Refusal, Workspace};

use crate::refusal;

pub const PREFIX: &str = "/api/v1/custom";

type Shared = State<Arc<Workspace>>;

pub fn router(workspace: Workspace) -> Router {
    let validate = async |State(workspace): Shared, Path(run): Path<String>, body: Bytes| {
        answer(move || workspace.validate(&run, parse(&body)?)).await
    };
    let routes = Router::new()
        .route("/scan", posted(Workspace::scan))
        .route("/test", posted(Workspace::test))
        .route("/clean", posted(Workspace::clean))
        .route("/list", queried(Workspace::list))
        .route("/status", queried(Workspace::status))
        .route("/workflow/runs", posted(Workspace::open_run))
        .route("/workflow/runs/{run_id}/validate", post(validate))
        .method_not_allowed_fallback(async || {
            let message = "`list` and `status` take GET, and the other routes POST";
            refusal(StatusCode::METHOD_NOT_ALLOWED, message)
        });
    Router::new().nest(PREFIX, routes).with_state(Arc::new(workspace))
}

fn posted<In: DeserializeOwned + 'static, Out: Serialize + Send + 'static>(
    work: fn(&Workspace, In) -> Result<Out>,
) -> MethodRouter<Arc<Workspace>> {
    post(move |State(workspace): Shared, body: Bytes| {
        answer(move || work(&workspace, parse(&body)?))
    })
}

fn queried<Out: Serialize + Send + 'static>(
    work: fn(&Workspace, InWorkspace) -> Result<Out>,
) -> MethodRouter<Arc<Workspace>> {
    get(move |State(workspace): Shared, Query(request)| answer(move || work(&workspace, request)))
}

/// No body is taken for `{}`, and the content type does not matter.
fn parse<In: DeserializeOwned>(body: &[u8]) -> Result<In, Refusal> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    let malformed = |why| Refusal::Malformed(format!("the request's body does not fit: {why}"));
    match body.first() {
        None => serde_json::from_slice(b"{}"),
        Some(b'{') => serde_json::from_slice(body),
        Some(_) => return Err(malformed("it is not a JSON object".into())),
    }
    .map_err(|error| malformed(error.to_string()))
}

/// The work runs to its end even if the client hangs up, so no record is left half made.
async fn answer<Out: Serialize + Send + 'static>(
    work: impl FnOnce() -> Result<Out> + Send + 'static,
) -> Response {
    let error = match tokio::task::spawn_blocking(work).await {
        Ok(Ok(answer)) => return Json(answer).into_response(),
        Ok(Err(error)) => error,
        Err(panic) => panic.into(),
    };
    let status = match error.downcast_ref() {
        Some(Refusal::NoWorkspace) => StatusCode::BAD_REQUEST,
        Some(Refusal::Forbidden(_)) => StatusCode::FORBIDDEN,
        Some(Refusal::NotFound(_)) => StatusCode::NOT_FOUND,
        Some(Refusal::Malformed(_)) => StatusCode::UNPROCESSABLE_ENTITY,
        None => StatusCode::INTERNAL_SERVER_ERROR,
    };
    refusal(status, format!("{error:#}"))
}
