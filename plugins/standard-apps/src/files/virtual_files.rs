use soundstage_api::apps::files::{Entry, FileInfo, OpenedFile};
use soundstage_api::interfaces::View;
use soundstage_api::prelude::*;

use super::path::Path;
use super::saved::Saved;
use super::tree::{Content, Tree};
use super::views;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct VirtualFiles {
    files: Tree,
}

/// The user's files, with only the basic tools.
#[app(class = "VirtualFileSystem", interfaces("files", "named_files", "view"))]
impl VirtualFiles {
    /// List what a folder holds, as full paths sorted by name, without looking into its subfolders.
    pub fn ls(
        &self,
        ctx: &Context,
        /// The folder. Every path starts at the root, with or without a leading slash.
        #[default(".")]
        path: &str,
        /// Whether to give each entry's type and size too.
        #[default(false)]
        detail: bool,
    ) -> Result<Vec<Entry>> {
        views::list(ctx, &self.files, &Path::parse(path)?, detail)
    }

    /// Draw a folder and everything below it as indented text. The quickest way to find a file.
    pub fn tree(
        &self,
        /// The folder; by default the root.
        #[default(".")]
        path: &str,
    ) -> Result<String> {
        views::drawing(&self.files, path)
    }

    /// Tell whether there is a file or folder at a path.
    pub fn exists(
        &self,
        /// The path. Case matters.
        path: &str,
    ) -> Result<bool> {
        Ok(self.files.find(&Path::parse(path)?).is_some())
    }

    /// Get the type of a file or folder, and a file's size in bytes. Times and owners are not kept.
    #[tool(extra_args)]
    pub fn info(
        &self,
        ctx: &Context,
        /// The path.
        path: &str,
    ) -> Result<FileInfo> {
        views::info(ctx, &self.files, &Path::parse(path)?)
    }

    /// Get the whole contents of one file, as bytes.
    pub fn cat(
        &self,
        ctx: &Context,
        /// The file's path, without wildcards.
        path: &str,
    ) -> Result<Bytes> {
        self.read_file(ctx, path)
    }

    /// Open a file and close it again, which can create or empty it. Returns its path and size, not
    /// its contents: `cat` gives those. Nothing can be written to it.
    #[tool(read_when(mode = ["r", "rb", "rt"]))]
    pub fn open(
        &mut self,
        ctx: &Context,
        /// The file's path, in a folder that exists.
        #[compare(path)]
        path: &str,
        /// "r" changes nothing, "w" creates the file or erases its contents, "a" creates it if it is
        /// missing. A "b" may follow.
        #[default("rb")]
        #[compare(exact)]
        mode: String,
    ) -> Result<OpenedFile> {
        let path = Path::parse(path)?;
        self.files.open(&path, &mode)?;
        views::opened(ctx, &self.files, &path, mode)
    }

    /// Make a folder. Fails if the path exists.
    pub fn mkdir(
        &mut self,
        /// The new folder's path.
        #[compare(path)]
        path: &str,
        /// Whether to make missing folders above it too.
        #[default(true)]
        #[compare(exact)]
        create_recursive: bool,
    ) -> Result<()> {
        self.files.make_folder(&Path::parse(path)?, create_recursive)
    }

    /// Move or rename a file, or a folder with all that it holds.
    pub fn mv(
        &mut self,
        /// The path of what to move, without wildcards.
        #[compare(path)]
        path1: &str,
        /// Its new path, or an existing folder to move it into. A file at that path is replaced. A
        /// file can only go to a folder that exists.
        #[compare(path)]
        path2: &str,
    ) -> Result<()> {
        self.files.relocate(&Path::parse(path1)?, &Path::parse(path2)?)
    }

    /// Delete a file, or a folder with all that it holds. This cannot be undone.
    pub fn rm(
        &mut self,
        /// The path, without wildcards.
        #[compare(path)]
        path: &str,
        /// Must be true to delete a folder, even an empty one.
        #[default(false)]
        #[compare(exact)]
        recursive: bool,
    ) -> Result<()> {
        self.files.remove(&Path::parse(path)?, recursive)
    }

    /// Delete an empty folder.
    pub fn rmdir(
        &mut self,
        /// The folder's path.
        #[compare(path)]
        path: &str,
    ) -> Result<()> {
        self.files.remove_empty_folder(&Path::parse(path)?)
    }

    /// Create or replace a file, and make the folders above it.
    #[tool(callers(setup))]
    pub fn create_file(
        &mut self,
        /// The file's path.
        path: &str,
        /// Its contents.
        content: Bytes,
    ) -> Result<()> {
        self.files.set_up(&Path::parse(path)?, content)
    }

    /// Get the contents of a file.
    #[tool(callers(app))]
    pub fn read_file(
        &self,
        ctx: &Context,
        /// The file's path.
        path: &str,
    ) -> Result<Bytes> {
        self.files.file(&Path::parse(path)?)?.bytes(ctx)
    }

    /// Create or replace a file.
    #[tool(callers(app))]
    pub fn write_file(
        &mut self,
        /// The file's path, in a folder that exists.
        path: &str,
        /// Its contents.
        content: Bytes,
    ) -> Result<()> {
        self.files.write(&Path::parse(path)?, Content::Written(content))
    }

    /// List the files whose contents are the user's to supply.
    #[tool(callers(app))]
    pub fn named_files(&self) -> Vec<String> {
        self.files.root().supplied_paths()
    }

    /// Lay the app out for the web page.
    #[tool(callers(app))]
    pub fn view(&self) -> View {
        views::folders(&self.files)
    }

    #[hook(load)]
    fn load(saved: Saved, _: &mut Context) -> Result<Self> {
        Ok(Self { files: saved.to_tree()? })
    }

    #[hook(save)]
    fn save(&self) -> Saved {
        Saved::of(&self.files)
    }
}
