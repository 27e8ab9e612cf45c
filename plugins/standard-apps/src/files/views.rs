//! What the file tools show of a tree.

use soundstage_api::apps::files::{Entry, FileInfo, Kind, OpenedFile};
use soundstage_api::interfaces::{Group, Item, Layout, View};
use soundstage_api::prelude::*;

use super::path::Path;
use super::tree::{Content, Node, Tree};

pub fn info(ctx: &Context, tree: &Tree, path: &Path) -> Result<FileInfo> {
    let (kind, size, mode) = match tree.get(path)? {
        Node::File(content) => (Kind::File, content.size(ctx)?, 0o100_644),
        Node::Folder(_) => (Kind::Directory, 0, 0o040_755),
    };
    Ok(FileInfo { name: path.to_string(), size, kind, mode, nlink: 1, ..FileInfo::default() })
}

pub fn opened(ctx: &Context, tree: &Tree, path: &Path, mode: String) -> Result<OpenedFile> {
    Ok(OpenedFile { name: path.to_string(), mode, size: tree.file(path)?.size(ctx)? })
}

/// What a folder holds, or else the file itself.
pub fn list(ctx: &Context, tree: &Tree, path: &Path, detail: bool) -> Result<Vec<Entry>> {
    let paths = match tree.get(path)? {
        Node::File(_) => vec![path.clone()],
        folder => children(folder).into_iter().map(|(name, _)| path.join(name)).collect(),
    };
    let entry = |path: &Path| {
        Ok(if detail {
            Entry::Details(info(ctx, tree, path)?)
        } else {
            Entry::Path(path.to_string())
        })
    };
    paths.iter().map(entry).collect()
}

/// Takes the path as it was typed, because the drawing starts with its last part.
pub fn drawing(tree: &Tree, typed: &str) -> Result<String> {
    let path = Path::parse(typed)?;
    let entries = match (tree.get(&path)?, path.split()) {
        (file @ Node::File(_), Some((_, name))) => vec![(name, file)],
        (folder, _) => children(folder),
    };
    let heading = typed.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("/");
    let mut text = format!("{heading}\n");
    draw(&entries, "", &mut text);
    Ok(text)
}

fn draw(entries: &[(&str, &Node)], indent: &str, text: &mut String) {
    for (position, (name, node)) in entries.iter().enumerate() {
        let branch = if position + 1 == entries.len() { "└── " } else { "├── " };
        text.extend([indent, branch, name, "\n"]);
        draw(&children(node), &format!("{indent}    "), text);
    }
}

/// Every folder with its files. Supplied files are not opened, since a trace keeps each that is.
pub fn folders(tree: &Tree) -> View {
    const PREVIEW_BYTES: usize = 16 << 10;
    let (mut groups, mut unvisited) = (Vec::new(), vec![(Path::default(), tree.root())]);
    while let Some((path, folder)) = unvisited.pop() {
        let mut files = Vec::new();
        for (name, node) in children(folder).into_iter().rev() {
            match node {
                Node::Folder(_) => unvisited.push((path.join(name), node)),
                Node::File(Content::Supplied(_)) => files.push(Item::new(name, name)),
                Node::File(Content::SetUp(bytes) | Content::Written(bytes)) => {
                    let text =
                        str::from_utf8(bytes).ok().filter(|text| text.len() <= PREVIEW_BYTES);
                    let file = Item::new(name, name).text(text.unwrap_or_default());
                    files.push(file.field("Size", format!("{} bytes", bytes.len())));
                }
            }
        }
        groups.push(Group::new(path.to_string(), path.to_string(), files.into_iter().rev()));
    }
    View::new(Layout::Files, groups)
}

/// Sorted by name.
fn children(node: &Node) -> Vec<(&str, &Node)> {
    let Node::Folder(folder) = node else { return Vec::new() };
    let mut children: Vec<_> = folder.iter().map(|(name, node)| (name.as_str(), node)).collect();
    children.sort_unstable_by_key(|(name, _)| *name);
    children
}
