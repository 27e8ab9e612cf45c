//! The hub's tree API, which lists a repository's files page by page.

use std::path::{Component, Path};

use anyhow::anyhow;
use serde::{Deserialize, Serialize};

use super::Address;
use super::client::{Client, Failure, header, resolve};

const MAX_PAGES: usize = 1000;

#[derive(Deserialize, Serialize)]
pub struct HubFile {
    pub path: String,
    /// Git's object id, which changes with the contents, also for a file in large storage.
    pub oid: String,
    pub size: u64,
    /// The one at which it was listed, if the hub has said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

impl HubFile {
    /// Both the path and the id become paths in the cache, and must stay inside it.
    pub fn is_safe(&self) -> bool {
        let is_name = |part: &str| {
            let first = Path::new(part).components().next();
            matches!(first, Some(Component::Normal(name)) if name == part)
        };
        is_hex(&self.oid) && self.path.split('/').all(is_name)
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum Entry {
    File(HubFile),
    #[serde(other)]
    Other,
}

/// What the revision stands for now. Some mirrors serve only lists and files, and do not say.
fn commit(client: &Client, address: &Address) -> Result<Option<String>, Failure> {
    #[derive(Deserialize)]
    struct Revision {
        sha: String,
    }
    let mut response = match client.get(&client.url(&address.revision_route())) {
        Err(Failure::Missing) => return Ok(None),
        response => response?,
    };
    let json = response.body_mut().read_to_vec().map_err(Failure::transient)?;
    let commit = serde_json::from_slice(&json).ok().map(|Revision { sha }| sha);
    let commit = commit.filter(|commit| is_hex(commit)).map(Some);
    commit.ok_or_else(|| Failure::transient(anyhow!("its answer names no commit")))
}

fn is_hex(id: &str) -> bool {
    !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The files of every page, by path. They are of one commit, even if a branch moves meanwhile.
pub fn fetch(
    client: &Client,
    address: &Address,
    folder: &[String],
) -> Result<Vec<HubFile>, Failure> {
    let commit = commit(client, address)?;
    let mut files = Vec::new();
    let mut url = client.url(&address.tree_route(commit.as_deref(), folder));
    for _ in 0..MAX_PAGES {
        let mut response = client.get(&url)?;
        files.extend(parse(&response.body_mut().read_to_vec().map_err(Failure::transient)?)?);
        let Some(next) = header(&response, "link").and_then(next_page) else {
            files.iter_mut().for_each(|file| file.commit.clone_from(&commit));
            files.sort_by(|a, b| a.path.cmp(&b.path));
            return Ok(files);
        };
        url = resolve(&url, next);
    }
    Err(Failure::Final(anyhow!("its list of files is over {MAX_PAGES} pages long")))
}

fn parse(page: &[u8]) -> Result<Vec<HubFile>, Failure> {
    // Transient, because this is how a network's sign-in page looks, and the cache should serve.
    let entries: Vec<Entry> = serde_json::from_slice(page)
        .map_err(|_| Failure::transient(anyhow!("its answer is not a list of files")))?;
    let files = entries.into_iter().filter_map(|entry| match entry {
        Entry::File(file) if file.is_safe() => Some(Ok(file)),
        Entry::File(HubFile { path, oid, .. }) => Some(Err(Failure::Final(anyhow!(
            "the hub lists {path:?} with id {oid:?}, which could lead out of the cache; \
             check HF_ENDPOINT"
        )))),
        Entry::Other => None,
    });
    files.collect()
}

/// From a header such as `<URL>; rel="next", <URL>; rel="last"`.
fn next_page(links: &str) -> Option<&str> {
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    links.find_map(|(url, parameters)| parameters.contains(r#"rel="next""#).then_some(url))
}
