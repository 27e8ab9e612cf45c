//! The socket, the runtime, and the end of both.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::oneshot;

use crate::guard::{self, Guard, MAX_MESSAGE_BYTES};
use crate::token::Token;

/// How long requests in flight may go on after Ctrl-C. A stream would go on for ever.
const GRACE: Duration = Duration::from_secs(1);
/// A trainer opens all of its connections at once.
const BACKLOG: u32 = 4096;

/// Where to listen, and who may come in.
#[derive(Clone, Debug)]
pub struct Listen {
    /// An IP address, or a name for one.
    pub host: String,
    /// 0 is any free one.
    pub port: u16,
    /// Off loopback, one is made up if none is given.
    pub token: Option<String>,
    /// Further names by which clients reach this machine.
    pub allowed_hosts: Vec<String>,
}

/// Where a server has come to listen.
pub struct Address {
    /// `http://HOST:PORT`, which works from this machine.
    pub url: String,
    pub token: Option<String>,
}

impl Address {
    /// The address of a page or a route, with the token if there is one. A browser that opens it
    /// keeps the token as a cookie.
    pub fn link(&self, path: &str) -> String {
        let query = self.token.as_ref().map(|token| format!("?token={token}"));
        format!("{}{path}{}", self.url, query.unwrap_or_default())
    }
}

/// Serves a router until Ctrl-C or SIGTERM. `ready` is called once clients can connect, and inside
/// the runtime, so it may spawn tasks.
pub fn serve(
    listen: &Listen,
    router: Router,
    ready: impl FnOnce(&Address) -> Result<()>,
) -> Result<()> {
    allow_many_open_files();
    let runtime = tokio::runtime::Runtime::new().context("cannot start the server's threads")?;
    let served = runtime.block_on(async {
        let listener = bind(listen)?;
        let mut local = listener.local_addr()?;
        let token = match (&listen.token, local.ip().is_loopback()) {
            (Some(text), _) => Some(Token::given(text, local.port())?),
            (None, false) => Some(Token::random(local.port())?),
            (None, true) => None,
        };
        let text = token.as_ref().map(|token| token.text().into());
        let guard = Arc::new(Guard::new(listen, local.ip(), token));
        let router = (router.layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES)))
            .layer(from_fn_with_state(guard, guard::admit));

        let interrupted = interruption().context("cannot listen for Ctrl-C")?;
        if local.ip().is_unspecified() {
            local.set_ip(loopback_like(local.ip()));
        }
        ready(&Address { url: format!("http://{local}"), token: text })?;

        let (close, closing) = oneshot::channel();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = axum::serve(listener, router).with_graceful_shutdown(async {
            let _ = closing.await;
        });
        let server = tokio::spawn(server.into_future());
        interrupted.await;
        let _ = close.send(());
        let _ = tokio::time::timeout(GRACE, server).await;
        Ok(())
    });
    runtime.shutdown_timeout(GRACE);
    served
}

fn bind(Listen { host, port, .. }: &Listen) -> Result<TcpListener> {
    // Clients that are given `localhost` try 127.0.0.1, but not all try ::1.
    let address = ((host.trim_matches(['[', ']']), *port).to_socket_addrs().ok())
        .and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6))
        .with_context(|| format!("--host {host}: expected an address such as 127.0.0.1"))?;
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let a second server take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    listen().map_err(|error: io::Error| {
        let advice = match error.kind() {
            io::ErrorKind::AddrNotAvailable => "give --host an address of this machine",
            _ => "choose another with --port, or any free one with --port 0",
        };
        anyhow::anyhow!("cannot listen on {address}: {error}; {advice}")
    })
}

fn loopback_like(address: IpAddr) -> IpAddr {
    if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

/// Ctrl-C or SIGTERM. It listens from now on, and not only once it is awaited.
#[cfg(unix)]
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

/// Once [`interruption`] has listened, Ctrl-C no longer ends the process. This makes it do so again,
/// for work that follows the serving and may take long.
pub fn exit_on_ctrl_c() {
    const INTERRUPTED: i32 = 130;
    std::thread::spawn(|| {
        // A launcher may pass on the Ctrl-C that its child has had already.
        std::thread::sleep(GRACE);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        if runtime.and_then(|runtime| runtime.block_on(tokio::signal::ctrl_c())).is_ok() {
            std::process::exit(INTERRUPTED);
        }
    });
}

/// The usual soft limit of 1,024 open files is fewer than a trainer's connections.
pub fn allow_many_open_files() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        // macOS refuses "unlimited" and anything large.
        let current = limit.maximum.or(Some(10_240)).max(limit.current);
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
}
