//! The rows of a text, as cells.

use std::io::{Chain, Read};

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::config::{Fault, Place};

/// Read after the text. It is a row of its own, unless a quote is still open.
const END: &[u8] = b"\n.";

/// Yields each row that is not blank.
pub struct Records<'a> {
    text: &'a str,
    reader: Reader<Chain<&'a [u8], &'static [u8]>>,
    /// Of the last row that was read.
    pub place: Place,
}

pub struct Record {
    pub cells: StringRecord,
    pub follows_blank: bool,
}

impl<'a> Records<'a> {
    pub fn new(source: &str, text: &'a str, delimiter: u8) -> Self {
        let mut reader = ReaderBuilder::new();
        reader.delimiter(delimiter).flexible(true).has_headers(false);
        let reader = reader.from_reader(text.as_bytes().chain(END));
        Self { text, reader, place: Place::of(source) }
    }

    fn read(&mut self) -> Result<Option<Record>, Fault> {
        let (mut cells, mut lines) = (StringRecord::new(), 0);
        while cells.iter().all(|cell| cell.trim().is_empty()) {
            let start = self.reader.position().clone();
            let has_more = self.reader.read_record(&mut cells);
            if !has_more.map_err(|error| self.place.fault(error.to_string()))? {
                return Ok(None);
            }
            // The reader passes over empty lines.
            let rest = self.text.bytes().skip(start.byte() as usize);
            let empty = rest.take_while(|byte| *byte == b'\n').count();
            self.place.line = Some(start.line() as usize + empty);
            lines += empty + 1;
        }
        match self.reader.position().byte() as usize == self.text.len() + END.len() {
            true if cells.as_slice().contains('\n') => {
                Err(self.place.fault("a quote is never closed, so the lines below it are one cell"))
            }
            is_end => Ok((!is_end).then_some(Record { cells, follows_blank: lines > 1 })),
        }
    }
}

impl Iterator for Records<'_> {
    type Item = Result<Record, Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

impl Record {
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| !cell.trim().is_empty())
    }
}
