//! The workspace's folder, out of which no path and no link may lead.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};

/// A request that is at fault. Any other error is ours.
#[derive(Debug)]
pub enum Refusal {
    NoWorkspace,
    Forbidden(String),
    NotFound(String),
    Malformed(String),
}

const HOW_TO_SET: &str = "start the server with --workspace, or with WORKSPACE_PATH set";

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoWorkspace => write!(f, "there is no workspace; {HOW_TO_SET}"),
            Self::Forbidden(why) | Self::NotFound(why) | Self::Malformed(why) => why.fmt(f),
        }
    }
}

impl std::error::Error for Refusal {}

/// It exists, and has no link in its path.
pub struct Root(PathBuf);

impl Root {
    /// The configured workspace. A request may name that one, in any spelling, and no other.
    pub fn open(configured: Option<&Path>, asked: Option<&str>) -> Result<Self> {
        let asked = asked.filter(|path| !path.is_empty()).map(Path::new);
        let configured = match (configured, asked) {
            (Some(configured), _) => configured,
            (None, None) => bail!(Refusal::NoWorkspace),
            (None, Some(_)) => bail!("a request cannot choose the workspace; {HOW_TO_SET}"),
        };
        let real = resolve(configured);
        ensure!(
            asked.is_none_or(|asked| resolve(asked) == real),
            Refusal::Forbidden(
                "this server acts only in the workspace that it was started with".into()
            )
        );
        let missing =
            || Refusal::NotFound(format!("the workspace {} is not a folder", configured.display()));
        Ok(Self(real.filter(|real| real.is_dir()).ok_or_else(missing)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn contains(&self, path: &Path) -> bool {
        resolve(path).is_some_and(|real| real.starts_with(&self.0))
    }

    /// Where a path from a request really leads. It need not exist.
    pub fn admit(&self, path: &str) -> Result<PathBuf, Refusal> {
        let real = resolve(&self.0.join(path)).filter(|real| real.starts_with(&self.0));
        real.ok_or_else(|| Refusal::Forbidden(format!("{path} leads out of the workspace")))
    }

    /// A path under `.agentsociety`. No link is followed there, even one that stays in the workspace,
    /// since it could lead to a source.
    pub fn generated(&self, relative: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        let path = self.0.join(".agentsociety").join(relative);
        match path.ancestors().take_while(|part| *part != self.0).find(|part| part.is_symlink()) {
            None => Ok(path),
            Some(link) => Err(Refusal::Forbidden(format!(
                "{} is a link, and records are not kept behind one; remove it",
                self.relative(link)
            ))),
        }
    }

    /// With `/` on every system.
    pub fn relative(&self, path: &Path) -> String {
        let parts = path.strip_prefix(&self.0).unwrap_or(path).iter();
        parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}

/// The path with its links followed. `None` if that cannot be told: at a link that leads nowhere, or at
/// `..` in a part that does not exist.
fn resolve(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let is_plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    let real = existing.canonicalize().ok().filter(|_| is_plain)?;
    Some(rest.iter().fold(real, |real, part| real.join(part)))
}
