//! Data sets on the Hugging Face hub, read through a cache.

mod address;
mod cache;
mod client;
#[cfg(test)]
mod environment_tests;
mod folder;
mod listing;
mod settings;
mod split;
#[cfg(test)]
mod stand_in;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use address::{Address, is_address};
use anyhow::{Context, Result, anyhow};
use cache::Cache;
use client::{Client, Failure};
use listing::HubFile;
pub use settings::Settings;

/// By address, the commit of the list of files that was last used for it.
pub fn commits(
    sources: &[String],
    folder: Option<String>,
    cache: &Path,
) -> BTreeMap<String, String> {
    let cache = Cache::within(cache);
    let commit = |name: &String, is_folder: bool| {
        let address = Address::parse(name)?;
        let route = address.tree_route(None, if is_folder { &address.parts } else { &[] });
        Some((name.clone(), cache.listing(&route)?.pop()?.commit?))
    };
    let of_sources = sources.iter().filter_map(|source| commit(source, false));
    of_sources.chain(folder.and_then(|folder| commit(&folder, true))).collect()
}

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
        let route = address.tree_route(None, folder);
        let fetch = || listing::fetch(&self.client, address, folder);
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
        let url = self.client.url(&address.file_route(file.commit.as_deref(), &file.path));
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
