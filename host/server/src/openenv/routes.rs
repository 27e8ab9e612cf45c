//! The HTTP routes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{self, Query, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use schemars::schema_for;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::openenv::slots::Slots;
use crate::openenv::wire::{
    self, Action, Observation, Problem, Reply, Reset, SessionName, State, Step, Tasks,
};
use crate::openenv::{DESCRIPTION, Environment, NAME, openapi, rpc, socket};

type Shared = extract::State<Arc<Slots>>;
type Answer<T = Value> = Result<Json<T>, Problem>;

pub fn router(environment: Environment) -> Router {
    let document = openapi::document(&environment.other_paths);
    let catalogue = Router::new()
        .route("/splits", get(splits))
        .route("/num_tasks", post(num_tasks))
        .route("/task", post(task))
        .route("/tasks", post(task_range))
        .route("/task_range", post(task_range));
    Router::new()
        .route("/ws", get(connect))
        .route("/reset", post(reset))
        .route("/step", post(step))
        .route("/state", get(state))
        .route("/close", post(close))
        .route("/mcp", post(json_rpc))
        .route("/health", get(health))
        .route("/", get(metadata))
        .route("/metadata", get(metadata))
        .route("/schema", get(schema))
        .route("/openapi.json", get(move || std::future::ready(Json(document.clone()))))
        .route("/list_environments", get(async || Json([NAME])))
        .nest(&format!("/{NAME}"), catalogue)
        .with_state(Arc::new(Slots::new(environment)))
}

/// Whatever its content type, which `curl -d` gets wrong.
fn read<T: DeserializeOwned>(body: &[u8]) -> Result<T, Problem> {
    wire::read(wire::parse(body)?)
}

async fn connect(slots: Shared, name: Query<SessionName>, upgrade: WebSocketUpgrade) -> Response {
    crate::bounded(upgrade).on_upgrade(|socket| socket::attend(socket, slots.0, name.0.session_id))
}

async fn reset(slots: Shared, body: Bytes) -> Answer<Reply> {
    let reset: Reset = read(&body)?;
    let is_new = reset.session_id.is_none();
    let slot = if is_new { slots.open() } else { slots.find(reset.session_id.as_deref()) }?;
    let mut unclaimed = Unclaimed(&slots, is_new.then_some(&slot.id));
    let reply = slot.with(|session, environment| session.reset(environment, reset)).await?;
    unclaimed.1 = None;
    Ok(Json(reply))
}

/// Closes a session whose id no client has learnt, because its reset failed or its client hung up.
struct Unclaimed<'a>(&'a Slots, Option<&'a str>);

impl Drop for Unclaimed<'_> {
    fn drop(&mut self) {
        self.1.inspect(|id| self.0.close(id));
    }
}

async fn step(slots: Shared, body: Bytes) -> Answer<Reply> {
    let Step { action, session_id } = read(&body)?;
    let (action, slot) = (Action::read(action)?, slots.find(session_id.as_deref())?);
    slot.with(|session, environment| session.step(environment, action)).await.map(Json)
}

async fn state(slots: Shared, name: Query<SessionName>) -> Answer<State> {
    match name.session_id.as_deref() {
        None => Ok(Json(State::default())),
        id => slots.find(id)?.with(|session, _| Ok(Json(session.state()))).await,
    }
}

async fn close(slots: Shared, body: Bytes) -> Answer {
    let SessionName { session_id } = read(&body)?;
    slots.close(&slots.find(session_id.as_deref())?.id);
    Ok(Json(json!({ "closed": true })))
}

async fn json_rpc(slots: Shared, body: Bytes) -> Json<Value> {
    Json(rpc::over_http(&slots, &body).await)
}

async fn health() -> Json<Value> {
    Json(json!({ "status": "healthy" }))
}

async fn metadata(slots: Shared) -> Json<Value> {
    let (version, load) = (env!("CARGO_PKG_VERSION"), slots.load());
    Json(json!({
        "name": NAME,
        "description": DESCRIPTION,
        "version": version,
        "documentation_url": "/openapi.json",
        "active_sessions": load.active_sessions,
        "max_sessions": load.max_sessions,
    }))
}

async fn schema() -> Json<Value> {
    Json(json!({
        "action": schema_for!(Action),
        "observation": schema_for!(Observation),
        "state": schema_for!(State),
    }))
}

async fn splits(slots: Shared) -> Json<Value> {
    let split = |name| json!({ "name": name, "type": "validation" });
    Json(slots.environment.catalogue.splits().into_iter().map(split).collect())
}

async fn num_tasks(slots: Shared, body: Bytes) -> Answer {
    let Tasks { split, .. } = read(&body)?;
    Ok(Json(json!({ "num_tasks": slots.environment.catalogue.split(split.as_deref())?.len() })))
}

async fn task(slots: Shared, body: Bytes) -> Answer {
    let Tasks { split, index, .. } = read(&body)?;
    Ok(Json(json!({ "task": slots.environment.catalogue.at(split.as_deref(), index)? })))
}

async fn task_range(slots: Shared, body: Bytes) -> Answer {
    let Tasks { split, start, stop, .. } = read(&body)?;
    let tasks = slots.environment.catalogue.split(split.as_deref())?;
    let place = |index: isize| match usize::try_from(index) {
        Ok(index) => index.min(tasks.len()),
        Err(_) => tasks.len().saturating_add_signed(index),
    };
    let range = start.map_or(0, place)..stop.map_or(tasks.len(), place);
    Ok(Json(json!({ "tasks": tasks.get(range).unwrap_or_default(), "env_name": NAME })))
}
