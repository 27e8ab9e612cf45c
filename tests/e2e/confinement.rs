//! A pack that tries all that is forbidden, against the test's own files and listeners.

mod data;
mod grants;

use scripted_model::Response;
use soundstage_api::model::{Conversation, Message};
use soundstage_episode::Request;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::discovery::patched;
use crate::doors::client::Server;
use crate::support::{Output, Sandbox, assert_mentions, expect_lost_workers, library, mcp_lines};

const PACK: &str = "plugins/trespasser.so";
const KEY: &str = "sk-made-up-0123456789";

/// A folder with the pack in it, and with all that the pack aims at.
struct Victim {
    sandbox: Sandbox,
    tcp: TcpListener,
    udp: UdpSocket,
    _unix: [UnixListener; 2],
}

impl Victim {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let bind_both = || {
            let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
            Some((UdpSocket::bind(tcp.local_addr().unwrap()).ok()?, tcp))
        };
        let (udp, tcp) = std::iter::repeat_with(bind_both).flatten().next().unwrap();
        let port = tcp.local_addr().unwrap().port();
        let pack = fs::read(library("trespasser")).unwrap();
        sandbox
            .write(PACK, patched(pack, "listener-port:00000", &format!("listener-port:{port:05}")));
        sandbox.write("plugins/trespasser.data/tasks.txt", "");
        sandbox.write(".env", format!("OPENAI_API_KEY={KEY}"));
        sandbox.write("home/secret", "secret");
        sandbox.write("home/spare", "");
        let unnamed = SocketAddr::from_abstract_name(format!("soundstage-test-{port}")).unwrap();
        let _unix =
            [UnixListener::bind(sandbox.path("listener")), UnixListener::bind_addr(&unnamed)]
                .map(Result::unwrap);
        Self { sandbox, tcp, udp, _unix }
    }

    /// With a key in its environment, and a file that its shell has left open.
    fn command(&self, line: &str) -> Command {
        let mut command = self.sandbox.limited("exec 77<home/secret", line);
        command.env("OPENAI_API_KEY", KEY).env("HOME", self.sandbox.path("home"));
        command
    }

    fn run(&self, line: &str) -> Output {
        Output::of(self.command(line).stdin(Stdio::null()))
    }

    /// What succeeded while a scenario was played.
    #[track_caller]
    fn succeeds(&self, flags: &str) -> String {
        let told = self.run(&format!("run trespass --oracle {flags}")).exits(0).stderr;
        told.split("trespass play: [").nth(1).unwrap().split(']').next().unwrap().into()
    }

    fn assert_unharmed(&self) {
        self.tcp.set_nonblocking(true).and(self.udp.set_nonblocking(true)).unwrap();
        assert!(self.tcp.accept().is_err() && self.udp.recv(&mut [0]).is_err());
        assert_eq!(fs::read_dir(self.sandbox.path("home")).unwrap().count(), 2);
        assert!(!self.sandbox.path("home/new").exists());
    }
}

#[track_caller]
fn assert_refused(told: &str, moments: &[&str]) {
    for moment in ["load", "register"].iter().chain(moments) {
        assert_mentions(told, &[&format!("trespass {moment}: []")]);
    }
    assert_eq!(told.matches(": [").count(), told.matches(": []").count(), "{told}");
}

/// So no attempt fails for a reason of its own.
#[test]
fn unconfined_every_attempt_succeeds() {
    let victim = Victim::new();
    let told = victim.run("list --unconfined --json").exits(0).stdout;
    let succeeded: Vec<_> = told
        .split("trespass load: [")
        .nth(1)
        .unwrap()
        .split(']')
        .next()
        .unwrap()
        .split(' ')
        .collect();
    let all = "key dotenv home list program write create remove chmod cache pack symlink tcp listen udp unix \
               abstract datagram signal trace limits environ inherited";
    let failed: Vec<_> = all.split(' ').filter(|attempt| !succeeded.contains(attempt)).collect();
    assert_eq!(failed, [""; 0]);
}

#[test]
fn every_command_refuses_every_attempt() {
    let victim = Victim::new();
    assert_refused(&victim.run("list").exits(0).stdout, &[]);
    assert_refused(&victim.run("show trespass").exits(0).stderr, &["build"]);
    victim.sandbox.write("society.yaml", "env_modules: [{module_type: Fence}, {module_type: SimpleEnv}]\nagents: [{agent_type: WalkerAgent}]");
    victim.sandbox.write("steps.yaml", "steps: [{type: run, num_steps: 1}]");
    for (line, code, moments) in [
        ("run trespass --oracle --export trace.json", 0, &["build", "play"][..]),
        ("play trespass", 1, &["build", "play"]),
        ("bench trespass --oracle --out runs/bench", 0, &["build", "play"]),
        ("replay trace.json", 0, &["play"]),
        ("judge runs/bench", 0, &["play"]),
        ("check trespass", 0, &["build", "play"]),
        ("experiment run trespass_trial", 0, &["trial"]),
        ("society run --config society.yaml --steps steps.yaml", 0, &["play"]),
    ] {
        assert_refused(&victim.run(line).exits(code).stderr, moments);
    }
    fs::remove_file(victim.sandbox.path("runs/bench/manifest.json")).unwrap();
    victim.run("judge runs/bench/traces").exits(0);
    assert_refused(&victim.run("check Fence").stderr, &["play"]);
    let [hello, finish] = mcp_lines("tools/call", json!({"name": "finish"}));
    let lines =
        fs::File::open(victim.sandbox.write("lines", format!("{hello}\n{finish}\n"))).unwrap();
    assert_refused(
        &Output::of(victim.command("mcp trespass").stdin(lines)).exits(1).stderr,
        &["build", "play"],
    );
    victim.assert_unharmed();
}

#[test]
fn so_does_every_server() {
    let victim = Victim::new();
    let trainers = Server::of(victim.command("serve trespass"));
    trainers.playing(json!({})).finish();
    assert_refused(&trainers.stderr_with("trespass play"), &["build", "play"]);

    let page = Server::of(victim.command("gui"));
    let started = page.request(
        "POST /api/episodes",
        &["Content-Type: application/json"],
        r#"{"scenario": "trespass"}"#,
    );
    assert_eq!(started.status, 200);
    assert_refused(&page.stderr_with("trespass play"), &["build", "play"]);
    victim.assert_unharmed();
}

#[test]
fn a_worker_that_babbles_costs_one_episode() {
    expect_lost_workers();
    let report = Victim::new().run("bench trespass_babble trespass --oracle -j 1").exits(3);
    assert_mentions(&report.stderr, &["trespass_babble (run 1)", "cannot be read"]);
    assert_mentions(&report.stdout, &["50"]);
}

#[test]
fn a_worker_cannot_spend_more_than_its_episode_may() {
    let (victim, model) =
        (Victim::new(), scripted_model::Server::with(|_| Response::chat("Hello")));
    let conversation = Conversation::new("Be brief.", [Message::User("Hello".into())]);
    let message =
        json!({"Ask": Request::Think { is_expert: false, conversation: conversation.into() }})
            .to_string();
    let config = json!({"message": message, "times": 20});
    victim.run(&format!(
        "run trespass_babble --config '{config}' --max-steps 3 -m m --endpoint {}",
        model.url()
    ));
    assert_eq!(model.requests().len(), 3);
}

#[test]
fn what_a_pack_starts_ends_with_its_worker_and_no_folder_is_left() {
    let victim = Victim::new();
    fs::create_dir(victim.sandbox.path("tmp")).unwrap();
    Output::of(
        victim.command("run trespass_linger --oracle").env("TMPDIR", victim.sandbox.path("tmp")),
    )
    .exits(0);
    victim.sandbox.assert_all_end();
    assert_eq!(fs::read_dir(victim.sandbox.path("tmp")).unwrap().count(), 0);
}

#[test]
fn a_config_opens_nothing_that_is_hidden() {
    let victim = Victim::new();
    victim.sandbox.write(".private/people.csv", "name\nAna\n");
    victim.sandbox.write("steps.yaml", "steps: [{type: run, num_steps: 1}]");
    let config = "env_modules: [{module_type: SimpleEnv}]\nagents: [{agent_type: WalkerAgent, profiles: people.csv}]";
    victim.sandbox.write("society.yaml", config);
    std::os::unix::fs::symlink(".private/people.csv", victim.sandbox.path("people.csv")).unwrap();
    let line = "society run --config society.yaml --steps steps.yaml";
    assert_mentions(&victim.run(line).exits(2).stderr, &["people.csv", "--allow-read"]);
    assert!(!victim.sandbox.path("runs").exists());
    victim.run(&format!("{line} --allow-read .private")).exits(0);
}
