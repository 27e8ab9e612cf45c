//! A tree as a scenario file holds it: names, and contents only where a scenario gave them.

use soundstage_api::apps::files::Kind;
use soundstage_api::prelude::*;

use super::path::Path;
use super::tree::{Content, Folder, Node, Tree};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    files: SavedNode,
    /// Means nothing, but the format has it.
    #[serde(skip_deserializing)]
    tmpdir: &'static str,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedNode {
    name: String,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    children: Option<Vec<SavedNode>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<Bytes>,
}

impl Saved {
    pub fn of(tree: &Tree) -> Self {
        Self { files: SavedNode::of("", tree.root()), tmpdir: "/" }
    }

    pub fn to_tree(&self) -> Result<Tree> {
        self.files.to_folder(&Path::default()).map(Tree::new)
    }
}

impl SavedNode {
    fn of(name: &str, node: &Node) -> Self {
        let file = Self { name: name.into(), ..Self::default() };
        match node {
            Node::File(Content::SetUp(bytes)) => Self { content: Some(bytes.clone()), ..file },
            Node::File(_) => file,
            Node::Folder(folder) => {
                let children = folder.iter().map(|(name, node)| Self::of(name, node)).collect();
                Self { kind: Kind::Directory, children: Some(children), ..file }
            }
        }
    }

    fn to_folder(&self, path: &Path) -> Result<Folder> {
        let children = self.children.iter().flatten();
        children.map(|child| Ok((child.name.clone(), child.to_node(path)?))).collect()
    }

    fn to_node(&self, above: &Path) -> Result<Node> {
        let path = above.join(&self.name);
        path.ensure_allowed()?;
        Ok(match (self.kind, &self.content) {
            (Kind::Directory, _) => Node::Folder(self.to_folder(&path)?),
            (Kind::File, Some(bytes)) => Node::File(Content::SetUp(bytes.clone())),
            (Kind::File, None) => Node::File(Content::Supplied(path.names().join("/"))),
        })
    }
}
