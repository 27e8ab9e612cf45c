//! Text that is fit to show: with escapes for the characters that a terminal would obey, and short.

/// A control character, or one that breaks or reorders a line.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes them all, but for the line break.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match is_unsafe(c) && c != '\n' {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    shown
}

/// Escapes the line break too, so that the text cannot start another line.
pub fn printable_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// Its first so many characters, and an ellipsis if there are more.
pub fn shortened(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// The same JSON on one line. JSON escapes most of them itself; this does the rest.
pub fn printable_json(json: String) -> String {
    if !json.contains(is_unsafe) {
        return json;
    }
    (json.chars().filter(|c| *c >= ' '))
        .map(|c| if is_unsafe(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() })
        .collect()
}
