//! Choosing a provider, and where its key may and may not go.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use scripted_model::{Response, Server};
use serde_json::json;
use soundstage_api::model::{Conversation, Message, Reply};
use soundstage_models::{Client, Error, ModelSpec};

const KEY: &str = "sk-0123/456789abcdef";

fn spec(model: &str, provider: Option<&str>, endpoint: Option<&str>) -> ModelSpec {
    let (provider, endpoint) = (provider.map(str::to_owned), endpoint.map(str::to_owned));
    ModelSpec { model: model.into(), provider, endpoint, ..ModelSpec::default() }
}

fn with_key(spec: &ModelSpec, key: &str) -> Client {
    Client::with_variables(spec, |_| Some(key.into())).unwrap()
}

fn greet(client: &Client) -> Result<Reply, Error> {
    client.complete(&Conversation::new("", [Message::User("Hi".into())])).map(|it| it.reply)
}

#[test]
fn a_spec_that_cannot_work_says_why() {
    let ollama = || spec("m", Some("ollama"), None);
    let stream = [("stream".to_owned(), json!(true))].into_iter().collect();
    let cases = [
        (ModelSpec { temperature: Some(f64::NAN), ..ollama() }, "not a number"),
        (ModelSpec { extra: stream, ..ollama() }, "leave out"),
        (spec("m", None, None), "needs a provider"),
        (spec("m", Some("antropic"), None), "did you mean `anthropic`?"),
        (spec("m", Some("local"), None), "needs an endpoint"),
        (spec("m", Some("huggingface"), None), "set HF_TOKEN"),
        (spec(" ", Some("ollama"), None), "name is empty"),
        (spec("m", None, Some("no url")), "not an http or https URL"),
    ];
    for (spec, advice) in cases {
        let error = Client::with_variables(&spec, |_| None).unwrap_err().to_string();
        assert!(error.contains(advice), "{error}");
    }
}

#[test]
fn a_key_is_optional_for_ones_own_server() {
    for spec in [spec("m", Some("vllm"), None), spec("m", Some("openai"), Some("https://host"))] {
        Client::with_variables(&spec, |_| None).unwrap();
    }
}

#[test]
fn only_the_provider_local_drops_the_openai_prefix() {
    for (provider, sent) in [(Some("local"), "m"), (Some("vllm"), "openai/m"), (None, "openai/m")] {
        let server = Server::play([Response::chat("")]);
        greet(&with_key(&server.spec("openai/m", provider), KEY)).unwrap();
        assert_eq!(server.requests()[0].body["model"], sent);
    }
}

#[test]
fn an_endpoint_alone_gets_no_key() {
    let server = Server::play([Response::new(401, "")]);
    let error = greet(&with_key(&server.spec("m", None), KEY)).unwrap_err().to_string();
    assert!(!format!("{:?}", server.requests()).contains(KEY));
    assert!(error.contains("no key was sent"), "{error}");
}

#[test]
fn a_key_does_not_follow_a_redirect() {
    let elsewhere = Server::play([]);
    let server = Server::play([Response::new(302, "").header("location", &elsewhere.url())]);
    greet(&with_key(&server.spec("m", Some("anthropic")), KEY)).unwrap_err();
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn an_echoed_key_is_never_shown() {
    let echoes = [
        Response::new(401, json!({"error": {"message": format!("Bad key {KEY}")}})),
        Response::new(401, json!({"seen": KEY}).to_string().replace('/', "\\/")),
        Response::new(400, format!("{}{KEY}", "-".repeat(280))),
        Response::new(200, KEY),
        Response::new(200, json!({"choices": [{"message": {"refusal": KEY}}]})),
        Response::chat(KEY),
        Response::call("t", json!({"key": KEY})),
    ];
    for echo in echoes {
        let server = Server::play([echo]);
        let client = with_key(&server.spec("m", Some("openai")), KEY);
        let shown = format!("{client:?} {:?}", greet(&client));
        assert!(!shown.contains("sk-"), "{shown}");
    }
}

#[test]
fn a_stand_in_key_does_not_garble_replies() {
    let server = Server::play([Response::chat("none of them")]);
    let reply = greet(&with_key(&server.spec("m", Some("openai")), "none"));
    assert_eq!(reply.unwrap().text, "none of them");
}

#[test]
fn a_broken_key_is_refused_without_being_shown() {
    let broken = |_: &str| Some(format!("{KEY}\n{KEY}"));
    let error = Client::with_variables(&spec("m", Some("openai"), None), broken).unwrap_err();
    assert!(error.to_string().starts_with("OPENAI_API_KEY") && !format!("{error:?}").contains(KEY));
}

#[test]
fn anthropics_version_is_a_variable() {
    let server = Server::with(|request| request.reply("Hello", &[]));
    let client = |version: &str| {
        let variable = |name: &str| (name == "ANTHROPIC_VERSION").then(|| version.to_owned());
        Client::with_variables(&server.spec("m", Some("anthropic")), variable)
    };
    greet(&client("2026-10-21").unwrap()).unwrap();
    assert_eq!(server.requests()[0].headers["anthropic-version"], "2026-10-21");
    assert!(client("the\nlatest").unwrap_err().to_string().starts_with("ANTHROPIC_VERSION"));
}

/// Runs itself again as a child, which can have its own variables and working folder.
#[test]
fn the_environment_gives_keys_before_dotenv_and_no_proxy_for_loopback() {
    const CHILD_ENDPOINT: &str = "SOUNDSTAGE_TEST_ENDPOINT";
    if let Ok(endpoint) = env::var(CHILD_ENDPOINT) {
        for provider in ["openai", "groq"] {
            greet(&Client::new(&spec("m", Some(provider), Some(&endpoint))).unwrap()).unwrap();
        }
        return;
    }
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models-dotenv");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(".env"), "OPENAI_API_KEY=file\nGROQ_API_KEY=file\n").unwrap();
    let (server, proxy) = (Server::play(["", ""].map(Response::chat)), Server::play([]));
    let child = Command::new(env::current_exe().unwrap())
        .arg("the_environment_gives_keys")
        .current_dir(folder)
        .envs([(CHILD_ENDPOINT, server.url()), ("ALL_PROXY", proxy.url())])
        .envs([("NO_PROXY", ""), ("OPENAI_API_KEY", "process"), ("GROQ_API_KEY", "")])
        .output()
        .unwrap();
    assert!(child.status.success(), "{child:?}");
    let keys = server.requests().into_iter().map(|sent| sent.headers["authorization"].clone());
    assert_eq!(Vec::from_iter(keys), ["Bearer process", "Bearer file"]);
    assert!(proxy.requests().is_empty());
}
