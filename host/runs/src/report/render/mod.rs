//! Reports as text.

mod csv;
pub(super) mod junit;
mod markdown;
pub(super) mod page;
mod terminal;

pub use junit::is_junit;
use serde::Serialize;

use crate::report::BenchReport;

/// The report of some kind of run.
pub trait Render {
    /// For a reader.
    fn page(&self) -> Vec<Block>;

    /// For a spreadsheet, with unrounded figures.
    fn csv(&self) -> String;

    /// Whole lines, each with its newline.
    fn render(&self, format: Format) -> String {
        match format {
            Format::Csv => self.csv(),
            _ => format.render(&self.page()),
        }
    }
}

/// A part of a page. Its text is raw; each format escapes it.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Block {
    Heading(String),
    Lines(Vec<String>),
    /// What it is for, and a command, which is never wrapped so that it can be copied.
    Command(String, String),
    /// The first row is the header. The first column is text, and the others are figures.
    Table(Vec<Vec<String>>),
}

impl Block {
    pub fn table<Row: IntoIterator<Item = String>>(
        header: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        let header = header.into_iter().map(|title| title.to_string()).collect();
        Self::Table([header].into_iter().chain(rows.into_iter().map(Vec::from_iter)).collect())
    }
}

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

impl Render for BenchReport {
    fn page(&self) -> Vec<Block> {
        page::of(self)
    }

    fn csv(&self) -> String {
        csv::render(self)
    }
}
