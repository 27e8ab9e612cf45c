//! The report as text.

mod csv;
mod markdown;
mod page;
mod terminal;

use crate::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// For a terminal of 100 columns.
    #[default]
    Table,
    Csv,
    Markdown,
}

impl Report {
    /// Whole lines, each with its newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Table => terminal::render(&page::of(self)),
            Format::Csv => csv::render(self),
            Format::Markdown => markdown::render(&page::of(self)),
        }
    }
}

/// Escapes control characters, and those that break or reorder a line.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}
