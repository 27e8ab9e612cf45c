//! A model server for tests, which answers on a loopback port and records what it is sent.

mod request;
mod response;

use std::io::{self, BufReader};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use parking_lot::Mutex;

pub use self::request::Request;
pub use self::response::{Response, USAGE};
use soundstage_models::ModelSpec;

/// Stops when it is dropped.
pub struct Server {
    address: SocketAddr,
    script: Arc<Script>,
}

struct Script {
    respond: Box<dyn Fn(&Request) -> Response + Send + Sync>,
    requests: Mutex<Vec<Request>>,
    is_over: AtomicBool,
}

impl Server {
    /// Answers with `respond`. Each connection has a thread, so it may block without holding up others.
    pub fn with(respond: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free loopback port");
        let address = listener.local_addr().expect("a bound address");
        let (requests, is_over) = Default::default();
        let script = Arc::new(Script { respond: Box::new(respond), requests, is_over });
        let server = Server { address, script: script.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| script.is_playing()).flatten() {
                let script = script.clone();
                // A client may hang up at any time.
                thread::spawn(move || script.serve(&stream).ok());
            }
        });
        server
    }

    /// Gives these responses in order, and status 400 after them.
    pub fn play(responses: impl IntoIterator<Item = Response>) -> Server {
        let responses = Mutex::new(Vec::from_iter(responses).into_iter());
        Server::with(move |_| {
            let next = responses.lock().next();
            next.unwrap_or_else(|| Response::new(400, "the script is over"))
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A model on this server.
    pub fn spec(&self, model: &str, provider: Option<&str>) -> ModelSpec {
        let (model, provider) = (model.to_owned(), provider.map(str::to_owned));
        ModelSpec { model, provider, endpoint: Some(self.url()), ..ModelSpec::default() }
    }

    /// In the order of their arrival, those that are not answered yet included.
    pub fn requests(&self) -> Vec<Request> {
        self.script.requests.lock().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.script.is_over.store(true, Ordering::SeqCst);
        // Wakes the listener, which then sees that it is over.
        TcpStream::connect(self.address).ok();
    }
}

impl Script {
    fn is_playing(&self) -> bool {
        !self.is_over.load(Ordering::SeqCst)
    }

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(stream);
        while let Some(request) = Request::read(&mut reader)?.filter(|_| self.is_playing()) {
            self.requests.lock().push(request.clone());
            (self.respond)(&request).write(stream)?;
        }
        Ok(())
    }
}
