//! The modules of a workspace: `check` on the command line, and the routes of `serve`.

mod checks;
mod confinement;
mod routes;
mod sources;
mod workflow;

use std::env::consts::DLL_SUFFIX;
use std::fs;

use serde_json::{Value, json};

use crate::doors::client::{Response, Server};
use crate::support::{Sandbox, library};

/// A server whose workspace is `work`.
struct Site {
    server: Server,
    sandbox: Sandbox,
}

impl Site {
    fn start(flags: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        fs::create_dir(sandbox.path("work")).unwrap();
        let server = Server::start(&sandbox, &[&["serve", "--workspace=work"], flags].concat());
        Self { server, sandbox }
    }

    /// With the agent and the environment of the templates, as libraries.
    fn furnished() -> Self {
        let site = Self::start(&[]);
        drop_in(&site.sandbox, "agent_template", "work/custom/agents/agent");
        drop_in(&site.sandbox, "env_template", "work/custom/envs/env");
        site
    }

    fn send(&self, route: &str, body: Value) -> Response {
        self.server.post(&format!("/api/v1/custom/{route}"), body)
    }

    #[track_caller]
    fn post(&self, route: &str, body: Value) -> Value {
        answer(self.send(route, body))
    }

    #[track_caller]
    fn get(&self, route: &str) -> Value {
        answer(self.server.get(&format!("/api/v1/custom/{route}")))
    }

    fn scan(&self) -> Value {
        self.post("scan", json!({}))
    }

    /// Returns its id.
    fn start_run(&self) -> String {
        let run = self.post("workflow/runs", json!({"user_request": "a garden"}));
        run["run_id"].as_str().unwrap().into()
    }

    fn record(&self, path: &str) -> Value {
        let path = self.sandbox.path("work/.agentsociety").join(path);
        fs::read_to_string(path).unwrap().parse().unwrap()
    }
}

/// Copies a pack's library to this path, with the system's ending added, and returns that.
fn drop_in(sandbox: &Sandbox, pack: &str, path: &str) -> String {
    let path = format!("{path}{DLL_SUFFIX}");
    sandbox.write(&path, fs::read(library(pack)).unwrap());
    path
}

#[track_caller]
fn answer(response: Response) -> Value {
    assert_eq!(response.status, 200, "{}", response.body);
    response.body
}

/// These fields of an object, as a list.
fn fields(object: &Value, names: &str) -> Value {
    names.split(' ').map(|name| object.get(name).cloned().unwrap_or(json!("absent"))).collect()
}
