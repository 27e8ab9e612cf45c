//! What passes between the parent and a worker: JSON, each message after its length. Each message in but
//! `Forget` has one message out.

use std::io::{Read, Write};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use soundstage_api::Bytes;
use soundstage_api::model::Message;
use soundstage_engine::Json;
use soundstage_episode::{Input, Interrupt, Request};
use soundstage_scenarios::registry::{PinnedLibrary, Rights};

use crate::Failure;
use crate::confinement::Confinement;

/// Of one message: room for the largest scenario file, with its trace.
pub(crate) const MAX_BYTES: usize = 1 << 30;
pub(crate) const HEAD_BYTES: usize = 8;

pub(crate) const OUT_OF_TURN: &str = "a pack's worker spoke out of turn";

/// The first message, which has no answer.
#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub libraries: Vec<PinnedLibrary>,
    pub has_built_in: bool,
    pub confinement: Option<Confinement>,
    /// `None` if nothing is withheld from it.
    pub granted: Option<Rights>,
}

/// The numbers are those of jobs.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToWorker<S = Start> {
    Start(u64, S),
    Answer(u64, Result<Input, Interrupt>),
    /// A question to a job that waits for its client. It changes nothing.
    Look(u64, Json),
    /// Jobs that nobody will ask about again.
    Forget(Vec<u64>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Start {
    /// See [`Job::NAME`](crate::Job::NAME).
    pub name: String,
    pub job: Box<RawValue>,
    /// Without any, the parent need not be asked for them.
    pub has_files: bool,
    /// Whether the next message is `file`, as it is. See [`Job::without_file`](crate::Job::without_file).
    pub is_file_next: bool,
    #[serde(skip)]
    pub file: Option<Bytes>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum FromWorker<O = Box<RawValue>> {
    Ask(Request),
    /// The job's last [`Request::Think`] again, with further messages.
    ThinkOn {
        is_expert: bool,
        added: Vec<Message>,
    },
    Seen(Result<Json, String>),
    Done(Result<O, Failure>),
    /// The job needs the library with this digest, which was granted other rights than the worker.
    Wants(String),
}

pub(crate) fn encode(message: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut frame = vec![0; HEAD_BYTES];
    serde_json::to_writer(&mut frame, message)?;
    let head = head(&frame[HEAD_BYTES..]);
    frame[..HEAD_BYTES].copy_from_slice(&head);
    Ok(frame)
}

pub(crate) fn head(message: &[u8]) -> [u8; HEAD_BYTES] {
    (message.len() as u64).to_le_bytes()
}

/// If this fails the other side has gone, which the end of its output will show.
pub(crate) fn send(output: &mut impl Write, frame: &[u8]) {
    let _ = output.write_all(frame).and_then(|()| output.flush());
}

/// The next message's JSON. `None` at the end, also in the middle of one, as after a kill, or at
/// one that is too long.
pub(crate) fn receive(input: &mut impl Read) -> Option<Vec<u8>> {
    let mut head = [0; HEAD_BYTES];
    input.read_exact(&mut head).ok()?;
    let length = length(head)?;
    let mut json = Vec::with_capacity(length);
    (input.take(length as u64).read_to_end(&mut json).ok()? == length).then_some(json)
}

/// `None` for one that is too long.
pub(crate) fn length(head: [u8; HEAD_BYTES]) -> Option<usize> {
    usize::try_from(u64::from_le_bytes(head)).ok().filter(|length| *length <= MAX_BYTES)
}
