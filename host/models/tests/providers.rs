//! What single providers and servers do otherwise than the rest.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use scripted_model::{Request, Response, Server};
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Message, Reply};
use soundstage_models::{Budget, Client, Error, ErrorKind, ModelSpec, Payer, Price, Prices};

const KEY: &str = "sk-0123456789abcdef";

fn client(spec: &ModelSpec) -> Client {
    Client::with_variables(spec, |name| name.ends_with("_KEY").then(|| KEY.into())).unwrap()
}

fn question(text: &str) -> Conversation {
    Conversation::new("", [Message::User(text.into())])
}

/// What comes of one question, and how many requests that took.
fn play(script: impl IntoIterator<Item = Response>) -> (Result<Reply, Error>, usize) {
    let server = Server::play(script.into_iter().map(|it| it.header("retry-after", "0")));
    let completion = client(&server.spec("m", None)).complete(&question("Hi"));
    (completion.map(|it| it.reply), server.requests().len())
}

fn failure(status: u16, message: &str) -> Response {
    Response::new(status, json!({"error": {"message": message}}))
}

fn counted(usage: Value) -> Response {
    Response::new(200, json!({"choices": [{"message": {"content": "Hi"}}], "usage": usage}))
}

#[test]
fn passing_faults_are_asked_about_again() {
    for first in [
        Response::new(200, json!({"choices": null})),
        Response::new(200, json!({"choices": []})),
        Response::new(200, "\n \n"),
        Response::new(200, "<html>Bad gateway</html>"),
        failure(402, "in_flight_budget_exhausted"),
        failure(413, "Request too large on tokens per minute (TPM)"),
    ] {
        let (reply, requests) = play([first, Response::chat("Hello")]);
        assert_eq!((reply.unwrap().text.as_str(), requests), ("Hello", 2));
    }
    let (reply, requests) = play(vec![Response::new(200, "<html>"); 9]);
    assert_eq!((reply.unwrap_err().kind, requests), (ErrorKind::NoReply, 3));
}

#[test]
fn an_overflow_is_known_in_each_providers_words() {
    for (status, message) in [
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8)."),
        (400, "input length and `max_tokens` exceed context limit"),
        (400, "This model's Maximum Prompt Length is 8"),
        (413, "request_too_large"),
    ] {
        let kind = play([failure(status, message)]).0.unwrap_err().kind;
        assert_eq!(kind, ErrorKind::ContextOverflow, "{message}");
    }
}

#[test]
fn a_404_stops_a_batch_only_until_the_model_has_answered() {
    let server = Server::play([
        Response::chat("Hello"),
        failure(404, "No endpoints"),
        Response::chat("Hello"),
    ]);
    let client = client(&server.spec("m", None));
    let asked =
        [(); 3].map(|()| client.complete(&question("Hi")).map(drop).map_err(|it| it.is_fatal()));
    assert_eq!(asked, [Ok(()), Err(false), Ok(())]);
    assert!(play([failure(404, "No such model")]).0.unwrap_err().is_fatal());
    assert!(
        !play([failure(404, "No endpoints found that support image input")])
            .0
            .unwrap_err()
            .is_fatal()
    );
}

#[test]
fn a_call_that_the_server_cannot_parse_is_the_models_reply() {
    let of_gemini =
        json!({"choices": [{"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}]});
    for response in [
        Response::new(
            400,
            json!({"error": {"code": "tool_use_failed", "message": "Failed to call"}}),
        ),
        failure(500, "error parsing tool call: raw='{'"),
        Response::new(200, of_gemini),
    ] {
        let (reply, requests) = play([response]);
        assert_eq!((reply.unwrap().unparsed_call.is_some(), requests), (true, 1));
    }
}

#[test]
fn a_filtered_reply_is_cut_short_with_or_without_a_message() {
    for choice in [
        json!({"finish_reason": "content_filter: RECITATION", "message": {"content": "Half a"}}),
        json!({"finish_reason": "content_filter: PROHIBITED_CONTENT"}),
    ] {
        assert!(play([Response::new(200, json!({"choices": [choice]}))]).0.unwrap().cut_short);
    }
}

#[test]
fn half_a_surrogate_pair_is_one_unknown_character() {
    let body = r#"{"choices": [{"message": {"content": "\ud83d\ude00 \ud83d \udc00 \\ud83d"}}]}"#;
    assert_eq!(play([Response::new(200, body)]).0.unwrap().text, "😀 \u{fffd} \u{fffd} \\ud83d");
}

#[test]
fn reasoning_and_cached_tokens_are_counted_and_priced() {
    let price = |cached| Some(Price { input: 1e6, output: 2e6, cached });
    let cost = |provider, response: Response, cached| {
        let server = Server::play([response]);
        let client = client(&server.spec("m", Some(provider)));
        let usage = client.complete(&question("Hi")).unwrap().reply.usage.unwrap();
        Prices { agent: price(cached), ..Prices::default() }.cost(client.charge_for(usage)).unwrap()
    };
    let beside = json!({"prompt_tokens": 100, "completion_tokens": 3, "total_tokens": 150});
    assert_eq!(cost("xai", counted(beside), None), 100.0 + 2.0 * 50.0);
    let cached = json!({"prompt_tokens": 100, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 80}});
    assert_eq!(cost("openai", counted(cached.clone()), Some(0.25e6)), 20.0 + 80.0 * 0.25);
    assert_eq!(cost("openai", counted(cached), None), 100.0);
    let usage = json!({"input_tokens": 1, "output_tokens": 0, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20});
    let of_anthropic = Response::new(200, json!({"content": [], "usage": usage}));
    assert_eq!(cost("anthropic", of_anthropic, None), 1.0 + 10.0 + 25.0);
}

#[test]
fn a_reply_that_is_thrown_away_is_charged_all_the_same() {
    let usage = json!({"prompt_tokens": 7, "completion_tokens": 1});
    let broken = json!({"choices": [{"message": {}, "finish_reason": "error"}], "usage": usage});
    let server =
        Server::play([Response::new(200, broken).header("retry-after", "0"), counted(usage)]);
    let budget = Arc::new(Budget::default());
    client(&server.spec("m", None))
        .charging(&budget, Payer::Judge)
        .complete(&question("Hi"))
        .unwrap();
    assert_eq!(budget.tokens(), 16);
}

#[test]
fn anthropic_caches_only_a_conversation_that_goes_on() {
    let server = Server::with(|request| request.reply("Hello", &[]));
    let mut spec = server.spec("m", Some("anthropic"));
    client(&spec).complete_step(&question("Hi")).unwrap();
    client(&spec).complete(&question("Hi")).unwrap();
    client(&server.spec("m", Some("openai"))).complete_step(&question("Hi")).unwrap();
    spec.extra.insert("cache_control".into(), Value::Null);
    client(&spec).complete_step(&question("Hi")).unwrap();
    let cached =
        Vec::from_iter(server.requests().iter().map(|it| it.body.get("cache_control").is_some()));
    assert_eq!(cached, [true, false, false, false]);
}

#[test]
fn a_long_reply_of_anthropics_is_streamed_and_joined() {
    let delta =
        |index: u8, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
    let block = |block| json!({"type": "content_block_start", "content_block": block});
    let events = [
        json!({"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 5, "output_tokens": 1}}}),
        block(json!({"type": "thinking", "thinking": ""})),
        delta(0, json!({"thinking": "Hm"})),
        delta(0, json!({"signature": "signed"})),
        json!({"type": "ping"}),
        block(json!({"type": "tool_use", "id": "a", "name": "add", "input": {}})),
        delta(1, json!({"partial_json": "{\"n\""})),
        delta(1, json!({"partial_json": ": 1}"})),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 9}}),
        json!({"type": "message_stop"}),
    ];
    let stream = |events: &[Value]| {
        let text: String = events
            .iter()
            .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"]))
            .collect();
        Response::new(200, text).header("retry-after", "0")
    };
    let server = Server::play([stream(&events[..4]), stream(&events)]);
    let spec =
        ModelSpec { reasoning_effort: Some("max".into()), ..server.spec("m", Some("anthropic")) };
    let reply = client(&spec).complete(&question("Hi")).unwrap().reply;

    let sent = server.requests().remove(1).body;
    assert_eq!((&sent["max_tokens"], &sent["stream"]), (&json!(64_000), &json!(true)));
    let thought = json!({"type": "thinking", "thinking": "Hm", "signature": "signed"});
    assert_eq!(
        reply.raw,
        json!([thought, {"type": "tool_use", "id": "a", "name": "add", "input": {"n": 1}}])
    );
    assert_eq!((reply.calls.len(), reply.usage.unwrap().total()), (1, 14));
}

/// Has a server count each request so, and gives how a conversation of growing length ends.
fn converse(count: impl Fn(u64) -> u64 + Send + Sync + 'static, words: usize) -> Result<(), Error> {
    let whole = |request: &Request| request.body.to_string().len() as u64 / 4;
    let server = Server::with(move |it| {
        counted(json!({"prompt_tokens": count(whole(it)), "completion_tokens": 1}))
    });
    let (client, mut conversation) = (client(&server.spec("m", None)), Conversation::default());
    for _ in 0..8 {
        conversation.messages.push(Message::User("word ".repeat(words)));
        conversation.messages.push(Message::Assistant(client.complete(&conversation)?.reply));
    }
    Ok(())
}

#[test]
fn a_server_that_cuts_the_prompt_is_found_out_and_no_other_is_blamed() {
    let error = converse(|whole| whole.min(4095), 10_000).unwrap_err();
    assert!(error.is_fatal() && error.to_string().contains("OLLAMA_CONTEXT_LENGTH"), "{error}");
    let halves = |whole| if whole > 4096 { 2050 } else { whole };
    assert_eq!(converse(halves, 1000).unwrap_err().kind, ErrorKind::PromptCut);
    let drops_messages = |whole| if whole > 6000 { 4700 } else { whole };
    assert_eq!(converse(drops_messages, 1000).unwrap_err().kind, ErrorKind::PromptCut);

    for (limit, words) in [(5000, 10_000), (4096, 3400), (2984, 1000)] {
        assert_eq!(
            converse(move |whole| whole.min(limit), words).unwrap_err().kind,
            ErrorKind::PromptCut,
            "{limit}"
        );
    }
    assert_eq!(
        converse(|whole| whole.min(64_000), 20_000).unwrap_err().kind,
        ErrorKind::ContextOverflow
    );

    converse(|whole| whole, 10_000).unwrap();
    // Their counts are made up.
    let steps = Mutex::new([700, 1000, 2050].into_iter());
    converse(move |_| steps.lock().unwrap().next().unwrap_or(2050), 10_000).unwrap();
    converse(|_| 5000, 10_000).and(converse(|_| 1234, 10_000)).unwrap();
    // It leaves out all that it has seen before, unless the prompt begins otherwise.
    let counts = Mutex::new([9000, 4096].into_iter());
    converse(move |whole| counts.lock().unwrap().next().unwrap_or(whole), 7000).unwrap();
}

#[test]
fn a_header_is_sent_in_place_of_ours_and_is_never_shown() {
    let server = Server::with(|request| failure(400, &request.headers["authorization"]));
    let mut spec = server.spec("m", Some("openai"));
    spec.access.headers = ["Authorization: Bearer gateway-0123456789", "x-team: a"]
        .map(|it| it.parse().unwrap())
        .into();
    let error = client(&spec).complete(&question("Hi")).unwrap_err().to_string();
    let headers = server.requests().remove(0).headers;
    assert_eq!(
        [&*headers["authorization"], &headers["x-team"]],
        ["Bearer gateway-0123456789", "a"]
    );
    assert!(error.contains("Bearer $authorization"), "{error}");
    assert!(!format!("{spec:?}{}", json!(spec)).contains("gateway"));
}

#[test]
fn a_request_that_times_out_is_not_paid_for_twice() {
    let (_open, never) = std::sync::mpsc::channel::<()>();
    let never = Mutex::new(never);
    let server = Server::with(move |_| {
        let _ = never.lock().unwrap().recv();
        Response::chat("Late")
    });
    let mut spec = server.spec("m", None);
    spec.access.timeout = Some(Duration::from_millis(200));
    let error = client(&spec).complete(&question("Hi")).unwrap_err();
    assert_eq!(error.kind, ErrorKind::TimedOut);
    assert!(error.to_string().ends_with("raise --model-timeout") && server.requests().len() <= 1);
}

#[test]
fn a_setting_is_not_overridden_by_an_argument_in_silence() {
    let mut spec = ModelSpec { temperature: Some(0.0), ..Server::play([]).spec("m", None) };
    spec.extra.insert("temperature".into(), json!(1));
    assert!(Client::new(&spec).unwrap_err().to_string().contains("leave one out"));
}
