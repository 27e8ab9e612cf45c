//! Files read as text.

use std::panic;

use soundstage_api::prelude::*;

use super::{html, office, pdf};

const TEXT_FORMATS: [&str; 32] = [
    "txt", "text", "log", "md", "markdown", "rst", "tex", "csv", "tsv", "json", "jsonl", "yaml",
    "yml", "toml", "ini", "xml", "svg", "rtf", "ics", "vcf", "eml", "srt", "vtt", "css", "js",
    "mjs", "py", "sh", "bat", "sql", "c", "h",
];

/// A document's text, tidied, and cut to `max_lines` unless that is 0.
pub fn read(name: &str, content: &[u8], max_lines: usize) -> Result<String> {
    let extension = name.trim_start_matches('.').rsplit_once('.').map(|(_, extension)| extension);
    let extension = extension.with_context(|| format!("{name:?} has no extension; try `cat`"))?;
    let convert = match extension.to_ascii_lowercase().as_str() {
        "pdf" => pdf::to_text,
        "doc" | "docx" | "ppt" | "pptx" | "xls" | "xlsx" | "xlsm" => office::to_markdown,
        "htm" | "html" => html::to_markdown,
        format if TEXT_FORMATS.contains(&format) => plain_text,
        _ => bail!("a .{extension} file cannot be read as text; try `cat`"),
    };
    ensure!(!content.is_empty(), "{name:?} is empty");
    // A library's panic over a damaged file must cost one call, not the episode.
    let text = panic::catch_unwind(|| convert(content))
        .unwrap_or_else(|_| bail!("it is damaged"))
        .with_context(|| format!("cannot read {name:?}"))?;
    Ok(shorten(tidy(&text), max_lines))
}

fn plain_text(content: &[u8]) -> Result<String> {
    Ok(str::from_utf8(content).ok().context("it is not UTF-8")?.into())
}

/// Trims the end of each line, and leaves at most two line breaks in a row.
fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        tidied.push_str(line.trim_end());
        if line.ends_with('\n') && !tidied.ends_with("\n\n") {
            tidied.push('\n');
        }
    }
    tidied
}

fn shorten(mut text: String, max_lines: usize) -> String {
    let last_line = max_lines.checked_sub(1);
    if let Some((end, _)) = last_line.and_then(|last| text.match_indices('\n').nth(last)) {
        let total = text.split('\n').count();
        text.truncate(end);
        text += &format!("\n\n[{max_lines} of {total} lines; raise `max_lines` for the rest]");
    }
    text
}
