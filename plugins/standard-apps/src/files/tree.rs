//! The tree of files, and all that changes it.

use soundstage_api::prelude::*;

use super::path::{self, Path};

pub type Folder = Map<String, Node>;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    Folder(Folder),
    File(Content),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// A scenario file only named it. The user may supply it under this path, its first.
    Supplied(String),
    /// A scenario gave it, so it is saved with the scenario.
    SetUp(Bytes),
    /// It was written during the episode.
    Written(Bytes),
}

impl Content {
    pub fn bytes(&self, ctx: &Context) -> Result<Bytes> {
        match self {
            Self::Supplied(path) => Ok(ctx.supplied_file(path)?.unwrap_or_default()),
            Self::SetUp(bytes) | Self::Written(bytes) => Ok(bytes.clone()),
        }
    }

    pub fn size(&self, ctx: &Context) -> Result<u64> {
        match self {
            Self::Supplied(path) => Ok(ctx.supplied_file_size(path)?.unwrap_or_default()),
            Self::SetUp(bytes) | Self::Written(bytes) => Ok(bytes.len() as u64),
        }
    }
}

impl Node {
    /// The paths under which the user may supply contents.
    pub fn supplied_paths(&self) -> Vec<String> {
        match self {
            Self::Folder(children) => children.values().flat_map(Self::supplied_paths).collect(),
            Self::File(Content::Supplied(path)) => vec![path.clone()],
            Self::File(_) => Vec::new(),
        }
    }

    fn empty_folder() -> Self {
        Self::Folder(Folder::new())
    }

    fn child(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Folder(folder) => folder.get(name),
            Self::File(_) => None,
        }
    }

    fn as_folder_mut(&mut self) -> Option<&mut Folder> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::File(_) => None,
        }
    }

    /// The number of levels below it.
    fn height(&self) -> usize {
        match self {
            Self::Folder(folder) => {
                folder.values().map(|node| node.height() + 1).max().unwrap_or(0)
            }
            Self::File(_) => 0,
        }
    }
}

/// Its root is always a folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tree(Node);

impl Default for Tree {
    fn default() -> Self {
        Self::new(Folder::new())
    }
}

impl Tree {
    pub fn new(root: Folder) -> Self {
        Self(Node::Folder(root))
    }

    pub fn root(&self) -> &Node {
        &self.0
    }

    pub fn find(&self, path: &Path) -> Option<&Node> {
        path.names().iter().try_fold(&self.0, |node, name| node.child(name))
    }

    pub fn get(&self, path: &Path) -> Result<&Node> {
        self.find(path).with_context(|| format!("there is no file or folder {path}"))
    }

    pub fn file(&self, path: &Path) -> Result<&Content> {
        match self.get(path)? {
            Node::File(content) => Ok(content),
            Node::Folder(_) => bail!("{path} is a folder, not a file"),
        }
    }

    /// Creates or replaces a file, in a folder that exists.
    pub fn write(&mut self, path: &Path, content: Content) -> Result<()> {
        ensure!(!self.is_folder(path), "{path} is a folder, not a file");
        self.put(path, Node::File(content))
    }

    /// Creates or replaces a file for a scenario, and makes the folders above it.
    pub fn set_up(&mut self, path: &Path, content: Bytes) -> Result<()> {
        self.make_folders_above(path)?;
        self.write(path, Content::SetUp(content))
    }

    /// Does to a file what opening it in one of `fopen`'s modes would.
    pub fn open(&mut self, path: &Path, mode: &str) -> Result<()> {
        let exists = self.find(path).is_some();
        match (mode.replacen(['b', 't'], "", 1).replacen('+', "", 1).as_str(), exists) {
            ("r", _) | ("a", true) => self.file(path).map(drop),
            ("x", true) => bail!("{path} exists already"),
            ("w" | "a" | "x", _) => self.write(path, Content::Written(Bytes::default())),
            _ => bail!("{mode:?} is not a mode; use r, w, a or x, with or without b"),
        }
    }

    pub fn make_folder(&mut self, path: &Path, with_parents: bool) -> Result<()> {
        ensure!(self.find(path).is_none(), "{path} exists already");
        if with_parents {
            self.make_folders_above(path)?;
        }
        self.put(path, Node::empty_folder())
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        matches!(self.find(path), Some(Node::Folder(_)))
    }

    pub fn remove(&mut self, path: &Path, recursive: bool) -> Result<()> {
        ensure!(
            recursive || !self.is_folder(path),
            "{path} is a folder; set `recursive` to delete it"
        );
        self.take(path).map(drop)
    }

    pub fn remove_empty_folder(&mut self, path: &Path) -> Result<()> {
        match self.get(path)? {
            Node::Folder(folder) => ensure!(folder.is_empty(), "{path} is not empty"),
            Node::File(_) => bail!("{path} is a file, not a folder"),
        }
        self.take(path).map(drop)
    }

    /// Moves something into `to` if that is a folder, and otherwise gives it that path.
    pub fn relocate(&mut self, from: &Path, to: &Path) -> Result<()> {
        let height = self.get(from)?.height();
        if from == to {
            return Ok(());
        }
        ensure!(!to.names().starts_with(from.names()), "{from} cannot be moved into itself");
        let target = match from.split() {
            Some((_, name)) if self.is_folder(to) => to.join(name),
            _ => to.clone(),
        };
        path::ensure_depth(target.names().len() + height)?;

        let moves_folder = self.is_folder(from);
        let may_replace = !moves_folder && target == *to;
        ensure!(may_replace || self.find(&target).is_none(), "{target} exists already");
        if moves_folder {
            self.make_folders_above(&target)?;
        }
        let node = self.take(from)?;
        self.put(&target, node)
    }

    fn make_folders_above(&mut self, path: &Path) -> Result<()> {
        path.ensure_allowed()?;
        let Some((above, _)) = path.split() else { return Ok(()) };
        let mut node = &mut self.0;
        for name in above.names() {
            let folder =
                node.as_folder_mut().with_context(|| format!("a file is in the way of {path}"))?;
            node = folder.get_or_insert_with((*name).into(), Node::empty_folder);
        }
        Ok(())
    }

    fn put(&mut self, path: &Path, node: Node) -> Result<()> {
        path.ensure_allowed()?;
        let (folder, name) = self.place_of(path)?;
        folder.insert(name.into(), node);
        Ok(())
    }

    fn take(&mut self, path: &Path) -> Result<Node> {
        let (folder, name) = self.place_of(path)?;
        folder.remove(name).with_context(|| format!("there is no file or folder {path}"))
    }

    /// The folder that holds a path, and the name in it.
    fn place_of<'a>(&mut self, path: &Path<'a>) -> Result<(&mut Folder, &'a str)> {
        let (above, name) = path.split().context("the root folder cannot be changed")?;
        let mut names = above.names().iter();
        let node = names.try_fold(&mut self.0, |node, name| node.as_folder_mut()?.get_mut(*name));
        let folder = node.and_then(Node::as_folder_mut);
        Ok((folder.with_context(|| format!("there is no folder {above}"))?, name))
    }
}
