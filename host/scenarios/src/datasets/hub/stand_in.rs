//! A hub on loopback with one data set, `o/n`. Like the real one, it lists in pages, and redirects
//! a download first to itself and then to a storage host.

use std::collections::{BTreeMap, VecDeque};
use std::io::Cursor;
use std::sync::Arc;
use std::thread;

use parking_lot::{Mutex, MutexGuard};
use percent_encoding::percent_decode_str;
use serde_json::json;
use tiny_http::{Header, Response, Server};

const PAGE_LENGTH: usize = 2;

type Answer = Response<Cursor<Vec<u8>>>;

#[derive(Default)]
pub struct State {
    pub files: BTreeMap<String, Vec<u8>>,
    /// Statuses that answer the next requests.
    pub faults: VecDeque<u16>,
    /// What any revision stands for. Without it, the hub lacks the route that tells.
    pub commit: Option<&'static str>,
    pub cuts_downloads_short: bool,
    /// Each request's path, and its authorization.
    pub requests: Vec<(String, Option<String>)>,
}

pub struct StandIn {
    servers: [Arc<Server>; 2],
    state: Arc<Mutex<State>>,
}

impl StandIn {
    pub fn start(files: &[(&str, &[u8])]) -> StandIn {
        let files = files.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())).collect();
        let state =
            Arc::new(Mutex::new(State { files, commit: Some("c0ffee"), ..State::default() }));
        let servers = [(); 2].map(|()| Arc::new(Server::http("127.0.0.1:0").unwrap()));
        for server in servers.clone() {
            let (state, [hub, storage]) = (state.clone(), servers.each_ref().map(|s| url(s)));
            thread::spawn(move || {
                for request in server.incoming_requests() {
                    let token = request.headers().iter().find(|h| h.field.equiv("authorization"));
                    let token = token.map(|header| header.value.to_string());
                    let mut state = state.lock();
                    state.requests.push((request.url().into(), token));
                    let answer = state.answer(request.url(), &hub, &storage);
                    let _ = request.respond(answer);
                }
            });
        }
        StandIn { servers, state }
    }

    pub fn endpoint(&self) -> String {
        url(&self.servers[0])
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn downloads(&self) -> usize {
        self.state().requests.iter().filter(|(path, _)| path.starts_with("/storage/")).count()
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.servers.iter().for_each(|server| server.unblock());
    }
}

impl State {
    fn answer(&mut self, route: &str, hub: &str, storage: &str) -> Answer {
        if let Some(fault) = self.faults.pop_front() {
            return status(fault).with_header(match fault {
                429 => header("ratelimit", r#""pages";r=9;t=200, "api";r=0;t=25"#),
                503 => header("retry-after", "7"),
                _ => header("server", "stand-in"),
            });
        }
        let (path, query) = route.split_once('?').unwrap_or((route, ""));
        let decoded =
            |parts: &[&str]| percent_decode_str(&parts.join("/")).decode_utf8_lossy().into_owned();
        let redirect = |to: String| status(302).with_header(header("location", &to));
        match &path.split('/').skip(1).collect::<Vec<_>>()[..] {
            ["api", "datasets", "o", "n", "revision", _] if self.commit.is_some() => {
                Response::from_string(json!({"id": "o/n", "sha": self.commit}).to_string())
            }
            ["api", "datasets", "o", "n", "tree", _, folder @ ..] => {
                let start = query.split_once("cursor=").map_or(0, |(_, at)| at.parse().unwrap());
                self.page(&decoded(folder), start, &format!("{hub}{path}"))
            }
            ["datasets", "o", "n", "resolve", _, file @ ..] => {
                redirect(format!("/moved/{}", file.join("/")))
            }
            ["moved", file @ ..] => redirect(format!("{storage}/storage/{}", file.join("/"))),
            ["storage", file @ ..] => {
                let bytes = &self.files[&decoded(file)];
                Response::from_data(&bytes[usize::from(self.cuts_downloads_short)..])
            }
            _ => status(404),
        }
    }

    fn page(&self, folder: &str, start: usize, url: &str) -> Answer {
        let mut entries = vec![json!({"type": "directory", "path": "any", "oid": "0", "size": 0})];
        for (path, bytes) in self.files.iter().rev().filter(|(path, _)| path.starts_with(folder)) {
            let oid = soundstage_formats::digest(bytes);
            entries.push(json!({"type": "file", "path": path, "oid": oid, "size": bytes.len()}));
        }
        let end = entries.len().min(start + PAGE_LENGTH);
        let mut page = Response::from_string(json!(entries[start..end]).to_string());
        if end < entries.len() {
            page.add_header(header(
                "link",
                &format!("<{url}?recursive=true&cursor={end}>; rel=\"next\""),
            ));
        }
        page
    }
}

fn url(server: &Server) -> String {
    format!("http://{}", server.server_addr())
}

fn status(code: u16) -> Answer {
    Response::from_string("").with_status_code(code)
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).unwrap()
}
