//! Which mark splits the cells, and which row names the columns.

use std::cmp::Reverse;

use crate::sheet::records::{Record, Records};

/// The last wins a tie.
const DELIMITERS: [u8; 3] = [b'\t', b';', b','];
/// How far down the columns' names are looked for.
const MAX_TITLE_ROWS: usize = 20;

/// Whether a cell is the name of a field.
pub type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Clone, Copy)]
pub struct Layout {
    pub delimiter: u8,
    /// How many rows stand above the names, without the blank ones.
    pub above: usize,
}

impl Layout {
    pub fn of(text: &str, is_known: IsKnown) -> Self {
        let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        // Excel is told the delimiter by such a line.
        let (delimiters, skipped) = match first.trim_end_matches(' ').as_bytes() {
            [b's', b'e', b'p', b'=', mark] => (std::slice::from_ref(mark), 1),
            _ => (&DELIMITERS[..], 0),
        };
        let rated = delimiters.iter().filter_map(|&delimiter| {
            let rows = Records::new("", text, delimiter).skip(skipped).map_while(Result::ok);
            let rows: Vec<_> = rows.take(MAX_TITLE_ROWS + 1).collect();
            let at = find_header(&rows, is_known);
            let (header, below) = rows[at..].split_first()?;
            let (width, names) = (header.cells.len(), header.filled().count());
            let fits = |row: &Record| row.cells.len() > 1 && row.filled().count() <= width;
            let is_table = (width > 1, below.iter().all(fits));
            let rating = (known_in(header, is_known), is_table, Reverse(at), names);
            Some((rating, Self { delimiter, above: skipped + at }))
        });
        let best = rated.max_by_key(|(rating, _)| *rating).map(|(_, layout)| layout);
        best.unwrap_or(Self { delimiter: delimiters[delimiters.len() - 1], above: skipped })
    }

    /// From the names on.
    pub fn records<'a>(self, source: &str, text: &'a str) -> Records<'a> {
        let mut records = Records::new(source, text, self.delimiter);
        records.by_ref().take(self.above).for_each(drop);
        records
    }

    /// The line of a later row that has a field's name, and so may be the real header.
    pub fn rival_line(self, text: &str, is_known: IsKnown) -> Option<usize> {
        let mut records = self.records("", text);
        let mut rows = records.by_ref().take(MAX_TITLE_ROWS).map_while(Result::ok);
        rows.find(|row| known_in(row, is_known) > 0)?;
        records.place.line
    }
}

fn known_in(row: &Record, is_known: IsKnown) -> usize {
    row.filled().filter(|name| is_known(name)).count()
}

/// The first row, unless the rows above another are plainly no part of the table.
fn find_header(rows: &[Record], is_known: IsKnown) -> usize {
    let known: Vec<_> = rows.iter().map(|row| known_in(row, is_known)).collect();
    let width = |row: &Record| row.filled().count();
    let widest_above = |at: usize| rows[..at].iter().map(width).max().unwrap_or(0);
    let names_fields = |&at: &usize| {
        let above = known[..at].iter().copied().max().unwrap_or(0);
        let is_set_off = rows[at].follows_blank || widest_above(at) < width(&rows[at]);
        known[at] > above
            && match widest_above(at) {
                1 => is_set_off,
                widest => widest < width(&rows[at]) || above == 0 && known[at] > 1,
            }
    };
    let follows_title = |&at: &usize| {
        let indent = |row: &Record| row.cells.iter().take_while(|it| it.trim().is_empty()).count();
        // A sentence has a space after its comma.
        let is_name =
            |cell: &str| !cell.starts_with(' ') && !cell.parse().is_ok_and(f64::is_finite);
        widest_above(at) < width(&rows[at])
            && (widest_above(at) == 1 || rows[at].follows_blank)
            && indent(&rows[0]) <= indent(&rows[at])
            && rows[at].filled().all(is_name)
    };
    let by_shape = || (1..rows.len()).find(follows_title).filter(|_| known[0] == 0);
    (1..rows.len()).rev().find(names_fields).or_else(by_shape).unwrap_or(0)
}
