//! Files read as text.

use soundstage_api::prelude::*;

const TEXT_FORMATS: [&str; 22] = [
    "txt", "text", "log", "md", "markdown", "rst", "tex", "csv", "tsv", "json", "jsonl", "yaml",
    "yml", "toml", "html", "htm", "xml", "ics", "vcf", "eml", "js", "py",
];

/// A document's text, tidied, and cut to `max_lines` unless that is 0.
pub fn read(name: &str, content: &[u8], max_lines: usize) -> Result<String> {
    let extension = name.trim_start_matches('.').rsplit_once('.').map(|(_, extension)| extension);
    let extension = extension.with_context(|| format!("{name:?} has no extension; try `cat`"))?;
    ensure!(
        TEXT_FORMATS.iter().any(|format| format.eq_ignore_ascii_case(extension)),
        "a .{extension} file cannot be read as text; these can: {}",
        TEXT_FORMATS.join(", ")
    );
    ensure!(!content.is_empty(), "{name:?} is empty");
    let text = str::from_utf8(content).ok().with_context(|| format!("{name:?} is not UTF-8"))?;
    Ok(shorten(tidy(text), max_lines))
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
