//! What the scripted server is sent.

use std::collections::HashMap;
use std::io::{self, BufRead, Read};

use serde_json::Value;

use super::Response;
use soundstage_models::Format;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// Null if it was not JSON.
    pub body: Value,
}

impl Request {
    /// A finished reply in this request's format, with calls as tool names and arguments.
    pub fn reply(&self, text: &str, calls: &[(&str, Value)]) -> Response {
        let format = Format::ALL.into_iter().find(|format| self.path.contains(format.route()));
        Response::finished(format.unwrap_or(Format::Chat), text, calls, self.messages().len())
    }

    /// The conversation, in the request's own format.
    pub fn messages(&self) -> &[Value] {
        let list = self.body["messages"].as_array().or(self.body["input"].as_array());
        list.map_or(&[], Vec::as_slice)
    }

    /// `None` when the client has closed the connection.
    pub(super) fn read(reader: &mut impl BufRead) -> io::Result<Option<Request>> {
        let lines = reader.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
        let head = lines.collect::<io::Result<Vec<_>>>()?;
        let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
            return Ok(None);
        };
        let headers: HashMap<_, _> = (head[1..].iter().filter_map(|line| line.split_once(':')))
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            .collect();
        let length = headers.get("content-length").and_then(|it| it.parse().ok()).unwrap_or(0);
        let mut body = Vec::new();
        // A client that is killed while it sends has asked nothing.
        if (reader.take(length).read_to_end(&mut body)? as u64) < length {
            return Ok(None);
        }
        let body = serde_json::from_slice(&body).unwrap_or_default();
        Ok(Some(Request { path: path.to_owned(), headers, body }))
    }
}
