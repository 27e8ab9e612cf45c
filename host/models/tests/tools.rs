//! Tool calls and images, to the server and back.

use scripted_model::{Request, Response, Server, USAGE};
use serde_json::{Value, json};
use soundstage_api::model::{Conversation, Image, Message, Reply, ToolSpec, ToolUse};
use soundstage_models::Client;

const PROVIDERS: [&str; 3] = ["openai", "openai-responses", "anthropic"];
const DATA_URL: &str = "data:image/png;base64,AQID";

fn schema() -> Value {
    json!({"type": "object", "properties": {"path": {"type": "string"}}})
}

fn task() -> Conversation {
    let mut conversation = Conversation::new("", [Message::User("Look.".into())]);
    conversation.tools = vec![ToolSpec::new("files.open", "Opens.", schema())];
    conversation
}

fn ask(server: &Server, provider: &str, conversation: &Conversation) -> Reply {
    let client = Client::with_variables(&server.spec("m", Some(provider)), |_| None).unwrap();
    client.complete(conversation).unwrap().reply
}

fn received(provider: &str, body: &Value, conversation: &Conversation) -> Reply {
    ask(&Server::play([Response::new(200, body)]), provider, conversation)
}

fn sent(provider: &str, conversation: &Conversation) -> Request {
    let server = Server::with(|request| request.reply("Done.", &[]));
    ask(&server, provider, conversation);
    server.requests().remove(0)
}

fn call(id: &str, name: &str, arguments: &str) -> ToolUse {
    ToolUse { id: id.into(), name: name.into(), arguments: arguments.into() }
}

/// The request after two calls, of which the first gives an image and the second fails.
fn follow_up(provider: &str, reply: Reply) -> Request {
    let result = |call: &ToolUse, text: &str, is_error| Message::ToolResult {
        id: call.id.clone(),
        text: text.into(),
        is_error,
    };
    let (first, second) =
        (result(&reply.calls[0], "Here.", false), result(&reply.calls[1], "No.", true));
    let image =
        Message::Image(Image { media_type: "image/png".into(), bytes: vec![1, 2, 3].into() });
    let mut conversation = task();
    let news = Message::User("News.".into());
    conversation.messages.extend([Message::Assistant(reply), first, image, second, news]);
    sent(provider, &conversation)
}

fn chat_calls(calls: Value) -> Value {
    json!({"choices": [{"message": {"content": null, "tool_calls": calls}}]})
}

#[test]
fn chat_completions() {
    let message = |second_arguments| {
        json!({"role": "assistant", "content": null, "reasoning_content": "Hm.", "tool_calls": [
            {
                "id": "a",
                "type": "function",
                "function": {"name": "files_open", "arguments": "{ \"path\":\"\\u00e9\" }"},
                "extra_content": {"thought_signature": "s"},
            },
            {
                "id": "b",
                "type": "function",
                "function": {"name": "files_open", "arguments": second_arguments},
            },
        ]})
    };
    let reply = received("openai", &json!({"choices": [{"message": message("{\"")}]}), &task());
    let first = call("a", "files.open", "{ \"path\":\"\\u00e9\" }");
    assert_eq!(reply.calls, [first, call("b", "files.open", "{\"")]);

    let request = follow_up("openai", reply);
    let function = json!({"name": "files_open", "description": "Opens.", "parameters": schema()});
    assert_eq!(request.body["tools"], json!([{"type": "function", "function": function}]));
    let history = [
        message("{}"),
        json!({"role": "tool", "tool_call_id": "a", "content": "Here."}),
        json!({"role": "tool", "tool_call_id": "b", "content": "No."}),
        json!({"role": "user", "content": [
            {"type": "image_url", "image_url": {"url": DATA_URL}},
            {"type": "text", "text": "News."},
        ]}),
    ];
    assert_eq!(request.messages()[1..], history);
}

#[test]
fn responses() {
    let reasoning =
        json!({"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "e"});
    let item = |id, arguments| {
        json!({
            "type": "function_call",
            "id": "f",
            "call_id": id,
            "name": "files_open",
            "arguments": arguments,
        })
    };
    let body = json!({"output": [reasoning, item("a", "{ }"), item("b", "[1]")]});
    let reply = received("openai-responses", &body, &task());
    assert_eq!(reply.calls, [call("a", "files.open", "{ }"), call("b", "files.open", "[1]")]);

    let request = follow_up("openai-responses", reply);
    let tool = json!({
        "type": "function",
        "name": "files_open",
        "description": "Opens.",
        "parameters": schema(),
        "strict": false,
    });
    assert_eq!(request.body["tools"], json!([tool]));
    let history = [
        reasoning,
        item("a", "{ }"),
        item("b", "{}"),
        json!({"type": "function_call_output", "call_id": "a", "output": "Here."}),
        json!({"type": "function_call_output", "call_id": "b", "output": "No."}),
        json!({"role": "user", "content": [
            {"type": "input_image", "image_url": DATA_URL, "detail": "auto"},
            {"type": "input_text", "text": "News."},
        ]}),
    ];
    assert_eq!(request.messages()[1..], history);
}

#[test]
fn anthropic_messages() {
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": "s"});
    let hidden = json!({"type": "redacted_thinking", "data": "d"});
    let block =
        |id, input| json!({"type": "tool_use", "id": id, "name": "files_open", "input": input});
    let first = block("a", json!({"path": "p"}));
    let content =
        json!([thinking, hidden, {"type": "text", "text": ""}, first, block("b", json!(7))]);
    let reply = received("anthropic", &json!({"content": content}), &task());
    assert_eq!(
        reply.calls,
        [call("a", "files.open", r#"{"path":"p"}"#), call("b", "files.open", "7")]
    );

    let request = follow_up("anthropic", reply);
    let tool = json!({"name": "files_open", "description": "Opens.", "input_schema": schema()});
    assert_eq!(request.body["tools"], json!([tool]));
    let history = [
        json!({"role": "assistant", "content": [thinking, hidden, first, block("b", json!({}))]}),
        json!({"role": "user", "content": [
            {"type": "tool_result", "tool_use_id": "a", "content": "Here."},
            {"type": "tool_result", "tool_use_id": "b", "content": "No.", "is_error": true},
            {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AQID"}},
            {"type": "text", "text": "News."},
        ]}),
    ];
    assert_eq!(request.messages()[1..], history);
}

#[test]
fn a_reply_without_its_raw_form_goes_back_with_the_same_calls() {
    let calls = [("files_open", json!({"path": "p"})), ("files_open", json!({}))];
    let server = Server::with(move |request| request.reply("Two.", &calls));
    for provider in PROVIDERS {
        let mut reply = ask(&server, provider, &task());
        assert_eq!((reply.text.as_str(), reply.usage), ("Two.", Some(USAGE)));
        let whole = follow_up(provider, reply.clone());
        reply.raw = Value::Null;
        let rebuilt = follow_up(provider, reply);
        // In Responses, the words are an item of their own, which has a shorter form.
        let same = if provider == "openai-responses" { 2 } else { 1 };
        assert_eq!(rebuilt.messages()[same..], whole.messages()[same..], "{provider}");
    }
}

#[test]
fn sloppy_calls_are_made_whole() {
    let body = chat_calls(json!([
        {"function": {"name": "files.open", "arguments": {"path": "p"}}},
        {"id": "call_1", "function": {"name": "made up", "arguments": " "}},
        7,
    ]));
    let reply = received("local", &body, &task());
    let first = call("call_1", "files.open", r#"{"path":"p"}"#);
    assert_eq!(reply.calls, [first, call("call_2", "made up", "{}"), call("call_3", "", "{}")]);
    let function = json!({"name": "made_up", "arguments": "{}"});
    let echo = json!({"id": "call_2", "type": "function", "function": function});
    assert_eq!(reply.raw["tool_calls"][1], echo);

    let mut later = task();
    later.messages.push(Message::Assistant(reply));
    assert_eq!(received("local", &body, &later).calls[0].id, "call_4");
}

#[test]
fn an_empty_list_of_calls_does_not_go_back() {
    let reply = received("local", &chat_calls(json!([])), &task());
    assert_eq!(reply.raw, json!({"role": "assistant", "content": null}));
}

#[test]
fn of_a_reply_that_is_cut_short_only_the_words_remain() {
    let chat = |reason| {
        let calls = json!([{"id": "a", "function": {"name": "files_open", "arguments": "{\""}}]);
        let message = json!({"content": "So", "tool_calls": calls});
        json!({"choices": [{"message": message, "finish_reason": reason}]})
    };
    let responses = |part: Value, details: Value| {
        let call = json!({"type": "function_call", "call_id": "a", "name": "files_open"});
        let output = json!([{"type": "reasoning"}, {"type": "message", "content": [part]}, call]);
        json!({"output": output, "incomplete_details": details})
    };
    let anthropic = |reason| {
        let content =
            json!([{"type": "thinking"}, {"type": "text", "text": "So"}, {"type": "tool_use"}]);
        json!({"content": content, "stop_reason": reason})
    };
    let (words, limit) =
        (json!({"type": "output_text", "text": "So"}), json!({"reason": "max_output_tokens"}));
    let cases = [
        ("openai", chat("length")),
        ("openai", chat("content_filter")),
        ("openai", json!({"choices": [{"message": {"refusal": "So"}}]})),
        ("openai-responses", responses(words, limit)),
        ("openai-responses", responses(json!({"type": "refusal", "refusal": "So"}), Value::Null)),
        ("anthropic", anthropic("max_tokens")),
        ("anthropic", anthropic("refusal")),
        ("anthropic", anthropic("schema_enforcement_failed")),
    ];
    let mut expected = Reply::of_text("So");
    expected.cut_short = true;
    for (provider, body) in cases {
        assert_eq!(received(provider, &body, &task()), expected, "{body}");
    }
}

#[test]
fn empty_messages_are_left_out_and_their_neighbours_merged() {
    let user = |text: &str| Message::User(text.into());
    let assistant = |text| Message::Assistant(Reply::of_text(text));
    let messages = [user("a"), assistant(""), user("b"), assistant("c"), user(" "), assistant("d")];
    let conversation = Conversation::new("", messages);
    for provider in ["openai", "openai-responses"] {
        let first = json!({"role": "user", "content": "a\n\nb"});
        assert_eq!(sent(provider, &conversation).messages()[0], first);
    }
    let merged = [("user", ["a", "b"]), ("assistant", ["c", "d"])].map(|(role, texts)| {
        json!({"role": role, "content": texts.map(|text| json!({"type": "text", "text": text}))})
    });
    assert_eq!(sent("anthropic", &conversation).messages(), merged);
}
