//! Data sets on the Hugging Face hub, read through a cache.

mod address;
mod cache;
mod client;
mod folder;
mod listing;
mod settings;
mod split;
#[cfg(test)]
mod stand_in;
#[cfg(test)]
mod tests;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

pub use address::{Address, is_address};
use cache::Cache;
use client::{Client, Failure};
use listing::HubFile;
pub use settings::Settings;

pub struct Hub {
    client: Client,
    cache: Cache,
}

impl Hub {
    pub fn new(settings: Settings, cache: &Path) -> Hub {
        Hub { client: Client::new(settings), cache: Cache::within(cache) }
    }

    /// The files under `folder`, by path. The last answer serves while the hub gives none.
    fn list(&self, address: &Address, folder: &[String]) -> Result<Vec<HubFile>> {
        let route = address.tree_route(folder);
        let fetch = || listing::fetch(&self.client, &route);
        let files = match self.cache.listing(&route) {
            None => self.client.with_retries(fetch)?,
            Some(cached) => match fetch() {
                Ok(files) => files,
                Err(Failure::Offline | Failure::Transient { .. }) => return Ok(cached),
                Err(refusal) => return Err(refusal.into()),
            },
        };
        self.cache.keep_listing(&route, &files)?;
        Ok(files)
    }

    /// Where the cache holds `file`, after downloading it if need be.
    fn download(&self, address: &Address, file: &HubFile) -> Result<PathBuf> {
        let path = self.cache.object(file);
        if cache::is_whole(&path, file) {
            return Ok(path);
        }
        let url = self.client.url(&address.file_route(&file.path));
        let attempt = || {
            let body = self.client.get(&url)?.into_body().into_reader();
            let mut draft = self.cache.draft().map_err(Failure::Final)?;
            let received = io::copy(&mut body.take(file.size.saturating_add(1)), &mut draft)
                .map_err(|error| self.copy_failure(error))?;
            if received != file.size {
                let listed = file.size;
                return Err(Failure::transient(anyhow!("got {received} bytes, not {listed}")));
            }
            self.cache.keep(draft, &path).map_err(Failure::Final)
        };
        self.client
            .with_retries(attempt)
            .with_context(|| format!("cannot download {}", file.path))?;
        Ok(path)
    }

    fn copy_failure(&self, error: io::Error) -> Failure {
        match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Failure::Final(anyhow!(error).context(self.cache.unwritable()))
            }
            _ => Failure::transient(error),
        }
    }
}
