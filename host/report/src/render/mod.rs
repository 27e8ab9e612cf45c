//! The report as text.

mod csv;
mod markdown;
mod page;
mod terminal;

pub use page::Block;

use crate::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// For a terminal of 100 columns.
    #[default]
    Table,
    Csv,
    Markdown,
}

impl Format {
    /// Whole lines, each with its newline. CSV has only the tables.
    pub fn render(self, page: &[Block]) -> String {
        match self {
            Self::Table => terminal::render(page),
            Self::Csv => csv::tables(page),
            Self::Markdown => markdown::render(page),
        }
    }
}

impl Report {
    /// Whole lines, each with its newline.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Csv => csv::render(self),
            _ => format.render(&page::of(self)),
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
