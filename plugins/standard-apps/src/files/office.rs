//! Word, Excel and PowerPoint files as Markdown.

use soundstage_api::prelude::*;
use undoc::Block;
use undoc::render::{self, RenderOptions};

/// A few cells that lie far apart make a table of any size.
const MAX_CELLS: usize = 5_000_000;

pub fn to_markdown(content: &[u8]) -> Result<String> {
    let document = undoc::parse_bytes(content)?;
    let blocks = document.sections.iter().flat_map(|section| &section.content);
    let cells = blocks.map(|block| match block {
        Block::Table(table) => table.rows.len().saturating_mul(table.column_count()),
        _ => 0,
    });
    let cells = cells.fold(0, usize::saturating_add);
    ensure!(cells <= MAX_CELLS, "its tables have more than the limit of {MAX_CELLS} cells");

    let options = RenderOptions {
        // An agent copies names and addresses out of the text, and would copy the backslashes too.
        escape_special_chars: false,
        preserve_line_breaks: true,
        ..RenderOptions::default()
    };
    Ok(render::to_markdown(&document, &options)?.trim().into())
}
