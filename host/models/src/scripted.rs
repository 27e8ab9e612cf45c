//! A model server for tests, which plays a script on a loopback port and records what it is sent.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use serde_json::{Value, json};

use crate::ModelSpec;

pub struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Response {
        Response { status, headers: Vec::new(), body: body.to_string() }
    }

    /// A finished chat completion.
    pub fn chat(text: &str) -> Response {
        let message = json!({"role": "assistant", "content": text});
        Response::new(200, json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Response {
        self.headers.push((name, value.to_owned()));
        self
    }

    fn send(self, request: tiny_http::Request) -> io::Result<()> {
        let mut response =
            tiny_http::Response::from_string(self.body).with_status_code(self.status);
        for (name, value) in self.headers {
            response
                .add_header(tiny_http::Header::from_bytes(name, value).expect("an ASCII header"));
        }
        request.respond(response)
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    /// Null if it was not JSON.
    pub body: Value,
}

impl Request {
    fn read(request: &mut tiny_http::Request) -> Request {
        let headers = (request.headers().iter())
            .map(|header| (header.field.to_string().to_lowercase(), header.value.to_string()))
            .collect();
        let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        Request { path: request.url().to_owned(), headers, body }
    }
}

/// Stops when it is dropped.
pub struct Server {
    http: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// Gives these responses in order, and status 400 after them.
    pub fn play(script: impl IntoIterator<Item = Response>) -> Server {
        let mut script = Vec::from_iter(script).into_iter();
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").expect("a free loopback port"));
        let server = Server { http: http.clone(), requests: Arc::default() };
        let requests = server.requests.clone();
        thread::spawn(move || {
            for mut request in http.incoming_requests() {
                let record = Request::read(&mut request);
                requests.lock().unwrap_or_else(PoisonError::into_inner).push(record);
                let response = script.next().unwrap_or(Response::new(400, "the script is over"));
                // A client may hang up, as it does on an oversized response.
                response.send(request).ok();
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.http.server_addr())
    }

    /// A model on this server.
    pub fn spec(&self, model: &str, provider: Option<&str>) -> ModelSpec {
        let provider = provider.map(str::to_owned);
        ModelSpec { model: model.to_owned(), provider, endpoint: Some(self.url()) }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}
