//! Many callers on clones of one client.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use scripted_model::{Response, Server};
use soundstage_api::model::{Conversation, Message};
use soundstage_models::{Client, Completion, Error};

const CALLERS: usize = 300;

fn client(server: &Server) -> Client {
    Client::new(&server.spec("m", None)).unwrap()
}

fn ask(client: &Client, text: &str) -> Result<Completion, Error> {
    client.complete(&Conversation::new("", [Message::User(text.into())]))
}

/// Each caller asks its own number.
fn ask_at_once(client: &Client, callers: usize) -> Vec<Result<Completion, Error>> {
    let spawn = |number: usize| {
        let client = client.clone();
        thread::spawn(move || ask(&client, &number.to_string()))
    };
    let threads: Vec<_> = (0..callers).map(spawn).collect();
    threads.into_iter().map(|thread| thread.join().unwrap()).collect()
}

#[test]
fn hundreds_of_requests_are_in_flight_together() {
    let all_here = Barrier::new(CALLERS);
    let server = Server::with(move |request| {
        all_here.wait();
        Response::chat(request.messages()[0]["content"].as_str().unwrap())
    });
    for (number, completion) in ask_at_once(&client(&server), CALLERS).into_iter().enumerate() {
        assert_eq!(completion.unwrap().reply.text, number.to_string());
    }
}

#[test]
fn turning_away_a_third_of_the_requests_costs_no_call() {
    let count = AtomicUsize::new(0);
    let server = Server::with(move |_| match count.fetch_add(1, SeqCst) % 3 {
        0 => Response::rate_limited(),
        _ => Response::chat("Hello"),
    });
    assert!(ask_at_once(&client(&server), CALLERS).iter().all(Result::is_ok));
}

#[test]
fn a_server_with_few_places_serves_every_caller() {
    for places in [1, 4] {
        let in_flight = AtomicUsize::new(0);
        let server = Server::with(move |_| {
            let has_room =
                in_flight.fetch_update(SeqCst, SeqCst, |n| (n < places).then_some(n + 1));
            if has_room.is_err() {
                return Response::rate_limited();
            }
            thread::sleep(Duration::from_millis(2));
            in_flight.fetch_sub(1, SeqCst);
            Response::chat("Hello")
        });
        assert!(ask_at_once(&client(&server), 100).iter().all(Result::is_ok), "{places}");
    }
}

#[test]
fn overload_narrows_the_flow_for_every_clone() {
    let (count, in_flight) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let excess = Arc::new(AtomicUsize::new(0));
    let seen = excess.clone();
    // The first request is turned away, so the limit is one. Status 400 does not raise it.
    let server = Server::with(move |_| {
        if count.fetch_add(1, SeqCst) == 0 {
            return Response::rate_limited();
        }
        seen.fetch_add(in_flight.fetch_add(1, SeqCst), SeqCst);
        thread::sleep(Duration::from_millis(5));
        in_flight.fetch_sub(1, SeqCst);
        Response::new(400, "")
    });
    let client = client(&server);
    ask(&client, "Hi").unwrap_err();
    ask_at_once(&client, 8);
    assert_eq!((excess.load(SeqCst), server.requests().len()), (0, 2 + 8));
}

#[test]
fn after_a_fatal_error_no_clone_sends_anything() {
    let server = Server::play([Response::new(401, "Bad key"), Response::chat("Hello")]);
    let client = client(&server);
    let first = ask(&client, "Hi").unwrap_err();
    for error in ask_at_once(&client, 8).into_iter().map(Result::unwrap_err) {
        assert!(error.is_fatal());
        assert_eq!(error.to_string(), first.to_string());
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_fatal_error_ends_the_wait_of_a_retry() {
    let both_here = Barrier::new(2);
    let server = Server::with(move |_| match both_here.wait().is_leader() {
        true => Response::new(429, "").header("retry-after", "120"),
        false => Response::new(402, ""),
    });
    let outcomes = ask_at_once(&client(&server), 2);
    assert!(outcomes.into_iter().all(|outcome| outcome.is_err_and(|error| error.is_fatal())));
    assert_eq!(server.requests().len(), 2);
}
