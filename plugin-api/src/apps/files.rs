//! The user's files. They live in the world, and no path leads to the machine's own.

use serde::{Deserialize, Serialize};

use crate::wire::Object;
use crate::{Bytes, handle};

/// The user's files. Email and messaging take attachments from here, and save them here.
#[handle(class = "SandboxLocalFileSystem")]
pub trait Files {
    fn ls(path: Option<String>, detail: Option<bool>) -> Vec<Entry>;
    fn tree(path: Option<String>) -> String;
    fn exists(path: String) -> bool;
    fn display(path: String) -> bool;
    fn info(path: String) -> FileInfo;
    fn cat(path: String, recursive: Option<bool>, on_error: Option<String>) -> Bytes;
    fn read_document(file_path: String, max_lines: Option<usize>) -> String;
    fn open(
        path: String,
        mode: Option<String>,
        block_size: Option<i64>,
        cache_options: Option<Object>,
        compression: Option<String>,
    ) -> OpenedFile;
    fn mkdir(path: String, create_parents: Option<bool>);
    fn makedirs(path: String, exist_ok: Option<bool>);
    fn mv(path1: String, path2: String, recursive: Option<bool>, maxdepth: Option<i64>);
    fn rm(path: String, recursive: Option<bool>, maxdepth: Option<i64>);

    /// Set-up: creates or replaces a file, and makes the folders above it.
    fn create_file(path: String, content: Bytes);
}

/// [`Files`] with fewer tools and options.
#[handle(class = "VirtualFileSystem")]
pub trait VirtualFiles {
    fn ls(path: Option<String>, detail: Option<bool>) -> Vec<Entry>;
    fn tree(path: Option<String>) -> String;
    fn exists(path: String) -> bool;
    fn info(path: String) -> FileInfo;
    fn cat(path: String) -> Bytes;
    fn open(path: String, mode: Option<String>) -> OpenedFile;
    fn mkdir(path: String, create_recursive: Option<bool>);
    fn mv(path1: String, path2: String);
    fn rm(path: String, recursive: Option<bool>);
    fn rmdir(path: String);

    /// Set-up: creates or replaces a file, and makes the folders above it.
    fn create_file(path: String, content: Bytes);
}

/// What `ls` lists: paths, or details if asked for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Entry {
    Path(String),
    Details(FileInfo),
}

/// Only `name`, `size` and `kind` tell anything; the rest is there to look like a real `stat`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileInfo {
    /// The path from the root.
    pub name: String,
    pub size: u64,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub created: f64,
    pub islink: bool,
    pub mode: u32,
    pub uid: u32,
    pub gid: u32,
    pub mtime: f64,
    pub ino: u64,
    pub nlink: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    File,
    Directory,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenedFile {
    /// The path from the root.
    pub name: String,
    pub mode: String,
    pub size: u64,
}

/// The media type of a picture that models can be shown, by the file's first bytes.
pub fn image_type(content: &[u8]) -> Option<&'static str> {
    match content {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}
