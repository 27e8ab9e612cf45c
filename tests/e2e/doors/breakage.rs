//! A pack that breaks costs one episode.

use std::thread;

use serde_json::{Value, json};
use tungstenite::Message;

use super::client::{BOOK, MEETING, Server, Socket, call, ending, meeting};
use crate::support::{Sandbox, assert_mentions, expect_lost_workers};

/// With one worker, so that every episode is in the one that dies.
fn server_with(sandbox: &Sandbox, packs: &[&str], flags: &[&str]) -> Server {
    packs.iter().for_each(|pack| drop(sandbox.add_pack(pack)));
    Server::start(sandbox, &[&["serve", "--workers", "1"], flags].concat())
}

/// An episode that passes only if its booking is remembered.
fn bystander(server: &Server) -> Socket {
    let mut socket = server.playing(json!({"scenario": MEETING}));
    socket.step(call(BOOK, meeting("Team Standup")));
    socket
}

#[track_caller]
fn assert_broken(reply: &Value, why: &str) {
    assert_eq!(ending(reply), ("error", None));
    assert_mentions(&reply["observation"]["reasons"], &[why]);
}

#[test]
fn a_crash_ends_only_its_own_episode() {
    expect_lost_workers();
    let sandbox = Sandbox::new();
    let server = server_with(&sandbox, &["workbench"], &[]);
    let mut bystanders: Vec<_> = (0..10).map(|_| bystander(&server)).collect();
    let mut culprit = server.connect();
    let breaks = |place, how| json!({"scenario": "breaks", "config": {"place": place, "how": how}});
    thread::scope(|scope| {
        for socket in &mut bystanders[..5] {
            scope.spawn(|| {
                for _ in 0..30 {
                    assert_eq!(socket.step(json!({"type": "wait", "seconds": 1}))["done"], false);
                }
            });
        }
        for (how, why) in [("panic", "out of cheese"), ("overflow", "crashed"), ("exit", "crashed")]
        {
            assert_broken(&culprit.ask("reset", breaks("build", how)), why);
            culprit.ask("reset", breaks("nowhere", how));
            assert_broken(&culprit.step(call("Hazard__trip", json!({"how": how}))), why);
            culprit.ask("reset", breaks("validation", how));
            assert_broken(&culprit.finish(), why);
        }
    });
    for socket in &mut bystanders {
        assert_eq!(ending(&socket.finish()), ("pass", Some(1.0)));
    }
}

#[test]
fn a_hang_ends_as_an_error() {
    expect_lost_workers();
    let sandbox = Sandbox::new();
    let server = server_with(&sandbox, &["troupe"], &["--pack-timeout", "2"]);
    assert_broken(&server.playing(json!({"scenario": "troupe_hang"})).finish(), "hung");
}

#[test]
fn a_hang_holds_up_neither_pings_nor_other_episodes_nor_its_slot() {
    let sandbox = Sandbox::new();
    let server = server_with(&sandbox, &["troupe"], &["--pack-timeout", "100000"]);
    let (mut other, mut stuck) =
        (bystander(&server), server.playing(json!({"scenario": "troupe_hang"})));
    stuck.send("step", json!({"type": "finish"}));
    stuck.0.send(Message::Ping("there?".into())).unwrap();
    assert_eq!(stuck.0.read().unwrap(), Message::Pong("there?".into()));
    for _ in 0..20 {
        other.step(json!({"type": "wait", "seconds": 1}));
    }
    assert_eq!(ending(&other.finish()), ("pass", Some(1.0)));
    drop(stuck);
    server.await_sessions(1);
}

#[test]
fn an_episode_that_does_not_repeat_is_an_error_rather_than_another_world() {
    expect_lost_workers();
    let sandbox = Sandbox::new();
    let server = server_with(&sandbox, &["troupe", "unsound_pack"], &[]);
    let mut fickle = server.playing(json!({"scenario": "lists_a_hash_map"}));
    // Each agrees with its replay half the time.
    for _ in 0..40 {
        fickle.step(call("Sloppy__names", json!({"team": "Support"})));
    }
    assert_broken(&server.playing(json!({"scenario": "troupe_crash"})).finish(), "crashed");
    assert_broken(&fickle.finish(), "went another way");
}
