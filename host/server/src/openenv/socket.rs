//! `/ws`: one connection is one session, and each message has one reply.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::ws::{Message, WebSocket};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::MAX_MESSAGE_BYTES;
use crate::openenv::rpc;
use crate::openenv::slots::{Slot, Slots};
use crate::openenv::wire::{self, Action, Code, Problem};

/// How many messages are read ahead during a step.
const MOST_QUEUED: usize = 4;
const CLOSING_TIME: Duration = Duration::from_secs(5);

/// Why a conversation ends. The client is told, if it is the server's doing.
type Ending = Option<Problem>;

pub async fn attend(mut socket: WebSocket, slots: Arc<Slots>, session_id: Option<String>) {
    let slot = session_id.map_or_else(|| slots.open(), |id| slots.find(Some(&id)));
    let ending = match slot {
        Ok(slot) => {
            let Err(ending) = converse(&mut socket, &slot).await;
            slots.close(&slot.id);
            ending
        }
        Err(problem) => Some(problem),
    };
    let farewell = async {
        if let Some(problem) = ending {
            let _ = socket.send(frame("error", json!(problem))).await;
        }
        let _ = socket.send(Message::Close(None)).await;
        // To hang up on unread input could take the error with it.
        while let Some(Ok(_)) = socket.recv().await {}
    };
    let _ = timeout(CLOSING_TIME, farewell).await;
}

async fn converse(socket: &mut WebSocket, slot: &Arc<Slot>) -> Result<Infallible, Ending> {
    let mut queue = VecDeque::new();
    loop {
        let message = match queue.pop_front() {
            Some(message) => message,
            None => next_before_idle(socket, slot).await?,
        };
        // Reading is what answers pings, and what notices that the client has gone.
        let mut work = pin!(answer(&message, slot));
        let reply = loop {
            tokio::select! {
                biased;
                reply = &mut work => break reply,
                message = next(socket), if queue.len() < MOST_QUEUED => queue.push_back(message?),
            }
        };
        let reply = reply.unwrap_or_else(|problem| Some(frame("error", json!(problem))));
        let sending = socket.send(reply.ok_or(None)?);
        if !matches!(timeout(slot.time_left(), sending).await, Ok(Ok(()))) {
            return Err(None);
        }
    }
}

async fn next_before_idle(socket: &mut WebSocket, slot: &Slot) -> Result<Bytes, Ending> {
    // The session may be in use over HTTP meanwhile, so the time is looked at again.
    while !slot.time_left().is_zero() {
        if let Ok(message) = timeout(slot.time_left(), next(socket)).await {
            return message;
        }
    }
    let why = "the session was idle for longer than the server's --idle-timeout, and is closed";
    Err(Some(Problem::new(Code::SessionError, why)))
}

async fn next(socket: &mut WebSocket) -> Result<Bytes, Ending> {
    loop {
        match socket.recv().await {
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Ok(Message::Close(_))) | None => return Err(None),
            Some(Ok(message)) => return Ok(message.into_data()),
            Some(Err(error)) => {
                let most = MAX_MESSAGE_BYTES >> 20;
                let why = format!("{error}; a message is text of {most} MiB at most");
                return Err(Some(Problem::new(Code::SessionError, why)));
            }
        }
    }
}

/// `None` for `close`.
async fn answer(message: &[u8], slot: &Arc<Slot>) -> Result<Option<Message>, Problem> {
    let mut message = wire::parse(message)?;
    let data = message.get_mut("data").map(Value::take).unwrap_or_default();
    let reply = match message["type"].as_str() {
        Some("reset") => {
            let reset = wire::read(data)?;
            let reply = slot.with(|session, environment| session.reset(environment, reset));
            frame("observation", json!(reply.await?))
        }
        Some("step") => {
            let action = Action::read(data)?;
            let reply = slot.with(|session, environment| session.step(environment, action));
            frame("observation", json!(reply.await?))
        }
        Some("state") => frame("state", json!(slot.with(|session, _| Ok(session.state())).await?)),
        Some("mcp") => frame("mcp", rpc::within(slot, data).await),
        Some("close") => return Ok(None),
        _ => {
            let why = "`type` must be `reset`, `step`, `state`, `mcp` or `close`";
            return Err(Problem::new(Code::UnknownType, why));
        }
    };
    Ok(Some(reply))
}

fn frame(kind: &str, data: Value) -> Message {
    Message::text(format!(r#"{{"type":"{kind}","data":{data}}}"#))
}
