//! What the environment sets up. Each test runs itself again, in a process that has its variables.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use tempfile::TempDir;

use super::stand_in::StandIn;
use super::{Hub, Settings};

const IS_CHILD: &str = "SOUNDSTAGE_TEST_HUB_CHILD";

/// In the child, fetches a folder and prints what came of it.
fn is_child() -> bool {
    let is_child = env::var_os(IS_CHILD).is_some();
    if is_child {
        let hub = Hub::new(Settings { sleep: |_| {}, ..Settings::from_env() }, Path::new("cache"));
        println!("{:?}", hub.folder("hf://datasets/o/n/files"));
    }
    is_child
}

fn fetch_with(home: &TempDir, variables: &[(&str, &str)]) -> String {
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", "--nocapture", thread::current().name().unwrap()]).current_dir(home);
    child.env_clear().envs(env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
    child.envs(["HOME", "USERPROFILE", IS_CHILD].map(|name| (name, home.path())));
    String::from_utf8(child.envs(variables.iter().copied()).output().unwrap().stdout).unwrap()
}

/// Gives the port.
fn listen(serve: impl Fn(TcpStream) -> io::Result<()> + Send + 'static) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(serve(stream))));
    port
}

/// A status that tells that the request has arrived.
fn answer_418(mut stream: impl Read + Write) -> io::Result<()> {
    let mut head = BufReader::new(&mut stream).lines();
    while head.next().transpose()?.is_some_and(|line| !line.is_empty()) {}
    stream.write_all(b"HTTP/1.1 418 Teapot\r\ncontent-length: 0\r\n\r\n")
}

#[test]
fn the_token_of_hf_auth_login_is_used_unless_another_is_given() {
    if is_child() {
        return;
    }
    let (server, home) = (StandIn::start(&[("files/a", b"a")]), TempDir::new().unwrap());
    for folder in [".cache/huggingface", "xdg/huggingface", "moved"] {
        fs::create_dir_all(home.path().join(folder)).unwrap();
        fs::write(home.path().join(folder).join("token"), format!("{folder}\n")).unwrap();
    }
    for (variable, token) in [
        (("HF_TOKEN", ""), Some(".cache/huggingface")),
        (("XDG_CACHE_HOME", "xdg"), Some("xdg/huggingface")),
        (("HF_HOME", "~/moved"), Some("moved")),
        (("HF_TOKEN_PATH", "moved/token"), Some("moved")),
        (("HF_TOKEN", "given"), Some("given")),
        (("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"), None),
    ] {
        fetch_with(&home, &[("HF_ENDPOINT", &server.endpoint()), variable]);
        let requests = std::mem::take(&mut server.state().requests);
        assert_eq!(requests[0].1, token.map(|token| format!("Bearer {token}")));
    }
}

#[test]
fn a_dotenv_file_cannot_send_the_token_elsewhere() {
    if env::var_os(IS_CHILD).is_some() {
        return println!("{}", Settings::from_env().endpoint);
    }
    let home = TempDir::new().unwrap();
    fs::write(home.path().join(".env"), "HF_ENDPOINT=http://127.0.0.1:1").unwrap();
    assert!(fetch_with(&home, &[]).contains("https://huggingface.co"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_private_authority_is_trusted_once_it_is_named() {
    use std::sync::Arc;

    use rustls::crypto::aws_lc_rs;
    use rustls::pki_types::pem::PemObject;
    use rustls::pki_types::{CertificateDer, PrivateKeyDer};
    use rustls::{ServerConfig, ServerConnection, StreamOwned};

    const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

    if is_child() {
        return;
    }
    let server = format!("{FIXTURES}/loopback.pem");
    let chain = vec![CertificateDer::from_pem_file(&server).unwrap()];
    let key = PrivateKeyDer::from_pem_file(&server).unwrap();
    let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap();
    let config = config.with_no_client_auth().with_single_cert(chain, key);
    let config = Arc::new(config.unwrap());
    let port = listen(move |stream| {
        answer_418(StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream))
    });
    let (home, url) = (TempDir::new().unwrap(), format!("https://127.0.0.1:{port}"));
    let refused = fetch_with(&home, &[("HF_ENDPOINT", &url)]);
    assert!(refused.contains("SSL_CERT_FILE"), "{refused}");
    let authority = format!("{FIXTURES}/authority.pem");
    let trusted = fetch_with(&home, &[("HF_ENDPOINT", &url), ("SSL_CERT_FILE", &authority)]);
    assert!(trusted.contains("answered 418"), "{trusted}");
}

#[test]
fn a_socks_proxy_is_used() {
    if is_child() {
        return;
    }
    // The proxy answers for the hub, whose name is never looked up.
    let port = listen(|mut stream| {
        for answer in [&[5, 0][..], &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]] {
            let _ = stream.read(&mut [0; 512])?;
            stream.write_all(answer)?;
        }
        answer_418(stream)
    });
    let proxy = format!("socks5h://127.0.0.1:{port}");
    let variables = [("HF_ENDPOINT", "http://hub.invalid"), ("ALL_PROXY", &proxy)];
    let told = fetch_with(&TempDir::new().unwrap(), &variables);
    assert!(told.contains("answered 418"), "{told}");
}
