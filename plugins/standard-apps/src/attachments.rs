//! Moves attachments between a message and whichever app holds the user's files.

use soundstage_api::interfaces::FileStore;
use soundstage_api::prelude::*;

pub struct Attachment {
    pub name: String,
    pub base64: String,
}

pub fn read(ctx: &Context, path: &str) -> Result<Attachment> {
    let content = ctx.ask(file_store(ctx)?.read_file(path));
    let content = content.with_context(|| format!("cannot attach {path:?}"))?;
    let name = path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(path);
    Ok(Attachment { name: name.into(), base64: content.to_base64() })
}

/// Saves an attachment in a folder, and returns its path.
pub fn save(ctx: &mut Context, folder: &str, name: &str, base64: &str) -> Result<String> {
    let separator = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    let path = format!("{folder}{separator}{name}");
    let write = file_store(ctx)?.write_file(&path, Bytes::from_base64(base64)?);
    ctx.call(write).with_context(|| format!("cannot save {path:?}"))?;
    Ok(path)
}

fn file_store(ctx: &Context) -> Result<FileStore> {
    ctx.find::<FileStore>().context("attachments need a file app, and this world has none")
}
