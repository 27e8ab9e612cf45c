//! The flags of every command that serves HTTP.

use anyhow::Result;
use axum::Router;
use clap::Args;
use serde_json::json;
use soundstage_server::Listen;

use crate::console::Console;

#[derive(Args)]
#[command(next_help_heading = "The server")]
pub struct Listening {
    /// The address to listen on; any but loopback needs a token
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    host: String,
    /// The port; 0 is any free one
    #[arg(long, default_value = "8001")]
    port: u16,
    /// What clients must show [default: $SOUNDSTAGE_TOKEN, else a random one off loopback]
    #[arg(long)]
    token: Option<String>,
    /// Another name by which clients reach this machine; may be repeated
    #[arg(long = "allow-host", value_name = "NAME")]
    allowed_hosts: Vec<String>,
}

impl Listening {
    /// Serves a router until Ctrl-C. The first line out has the address of `path`; with `--json` it is
    /// `{url, token}`.
    pub fn serve(&self, console: &mut Console, path: &str, router: Router) -> Result<()> {
        let inherited = || std::env::var("SOUNDSTAGE_TOKEN").ok().filter(|token| !token.is_empty());
        let listen = Listen {
            host: self.host.clone(),
            port: self.port,
            token: self.token.clone().or_else(inherited),
            allowed_hosts: self.allowed_hosts.clone(),
        };
        soundstage_server::serve(&listen, router, |address| {
            match console.json {
                true => console.value(
                    &json!({ "url": format!("{}{path}", address.url), "token": address.token }),
                )?,
                false => console
                    .line(format!("Listening on {} (Ctrl-C stops it)", address.link(path)))?,
            }
            Ok(())
        })
    }
}
