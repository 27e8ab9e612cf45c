//! Standard input and output. rmcp would pass over a message that it cannot read, and leave the client
//! waiting, so the limits are kept here.

use std::cell::RefCell;
use std::io::{self, Write};
use std::{iter, thread};

use anyhow::{Context, Error, Result, ensure};
use rmcp::ServiceExt;
use rmcp::model::RequestId;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_formats::text::{MAX_MESSAGE_VALUES, check_values, printable_json, read_line};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::{Mutex, oneshot};

use crate::guard::size_limit;
use crate::mcp::{Server, batch};
use crate::{MAX_MESSAGE_BYTES, interruption};

const CHUNK_BYTES: usize = 64 << 10;
/// A message of up to this size is refused with its id.
const MAX_LINE_BYTES: u64 = 4 * MAX_MESSAGE_BYTES as u64;

/// The id of the request whose answer a batch is waiting for, and the way to that batch.
type Awaited = RefCell<Option<(Value, oneshot::Sender<Value>)>>;

impl Server {
    /// Serves until standard input ends, `output` is closed, or Ctrl-C.
    pub fn serve_stdio(&self, output: impl Write) -> Result<()> {
        let output = RefCell::new(output);
        let say = |message: String| {
            let (mut output, line) = (output.borrow_mut(), printable_json(message) + "\n");
            output.write_all(line.as_bytes()).and_then(|()| output.flush())
        };
        let awaited = Awaited::default();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let served = runtime.block_on(async {
            let ((admitted, reader), (writer, written)) =
                (duplex(CHUNK_BYTES), duplex(CHUNK_BYTES));
            let interrupted = interruption()?;
            let conversation = tokio::spawn(self.clone().converse(reader, writer));
            tokio::select! {
                Err(error) = admit(admitted, &awaited, say) => Err(error),
                copied = copy(written, &awaited, say) => match copied {
                    Ok(()) => conversation.await?,
                    Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                    Err(error) => Err(error).context("cannot write the output"),
                },
                () = interrupted => Ok(()),
            }
        });
        runtime.shutdown_background();
        served
    }

    async fn converse(self, reader: DuplexStream, writer: DuplexStream) -> Result<()> {
        match self.serve(AsyncRwTransport::new_server(reader, writer)).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            running => {
                running.context("the client does not speak MCP")?.waiting().await?;
                Ok(())
            }
        }
    }
}

/// Passes on the messages that are within the limits, and answers the others.
async fn admit(
    to: DuplexStream,
    awaited: &Awaited,
    say: impl Fn(String) -> io::Result<()>,
) -> Result<()> {
    let (sender, mut lines) = tokio::sync::mpsc::channel(1);
    // A read of standard input cannot be called off, so this thread is left to itself.
    thread::Builder::new().spawn(move || {
        iter::from_fn(|| read_line(&mut io::stdin().lock(), MAX_LINE_BYTES).transpose())
            .try_for_each(|line| sender.blocking_send(line).ok())
    })?;
    let to = &Mutex::new(to);
    let send = |message: String, id: Option<Value>| async move {
        let (sender, answer) = oneshot::channel();
        awaited.replace(id.map(|id| (id, sender)));
        to.lock().await.write_all((message + "\n").as_bytes()).await.ok()?;
        answer.await.ok()
    };
    while let Some(line) = lines.recv().await {
        let answer = match line.map_err(unreadable)? {
            Ok(line) => match check_limits(&line).map(|()| batch::parse(&line)) {
                Ok(Some(messages)) => batch::answer(messages, send).await,
                Ok(None) if to.lock().await.write_all(&line).await.is_ok() => None,
                Ok(None) => break,
                Err(cause) => Some(batch::refusal(id_of(&line), cause)),
            },
            Err(_) => Some(batch::refusal(Value::Null, size_limit())),
        };
        if let Some(answer) = answer {
            // If the output has failed, so will the next answer.
            let _ = say(answer.to_string());
        }
    }
    Ok(())
}

fn unreadable(error: Error) -> Error {
    if error.is::<io::Error>() { error } else { size_limit() }.context("cannot read a message")
}

fn check_limits(message: &[u8]) -> Result<()> {
    ensure!(message.len() <= MAX_MESSAGE_BYTES, size_limit());
    check_values(message, MAX_MESSAGE_VALUES)?;
    match serde_json::from_slice::<Value>(message) {
        // Finding the id takes no recursion, so only its depth can have been at fault.
        Err(error) if !id_of(message).is_null() => Err(error.into()),
        _ => Ok(()),
    }
}

fn id_of(message: &[u8]) -> Value {
    #[derive(Deserialize)]
    struct Request {
        id: RequestId,
    }
    serde_json::from_slice(message).map_or(Value::Null, |Request { id }| json!(id))
}

async fn copy(
    from: DuplexStream,
    awaited: &Awaited,
    say: impl Fn(String) -> io::Result<()>,
) -> io::Result<()> {
    let mut messages = BufReader::new(from).lines();
    while let Some(message) = messages.next_line().await? {
        match awaited.borrow_mut().take_if(|(id, _)| *id == id_of(message.as_bytes())) {
            Some((_, batch)) => drop(batch.send(serde_json::from_str(&message)?)),
            None => say(message)?,
        }
    }
    Ok(())
}
