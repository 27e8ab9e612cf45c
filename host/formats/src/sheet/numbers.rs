//! What the marks in a number mean, as the rest of the table shows.

use serde_json::Number;

use crate::config::either_of;
use crate::sheet::records::Records;
use crate::text::Numeral;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '￥', '₹', '₩', '₽'];

/// The number in a cell, and the sign of its currency.
pub fn numeral(cell: &str) -> Option<(Numeral, Option<char>)> {
    if let Some(numeral) = Numeral::of(cell) {
        return Some((numeral, None));
    }
    let (before, after) = cell.split_once(CURRENCIES)?;
    let is_outside = [before, after].iter().any(|side| !side.contains(char::is_numeric));
    let numeral = Numeral::of(&[before.trim(), after.trim()].concat()).filter(|_| is_outside)?;
    Some((numeral, cell[before.len()..].chars().next()))
}

/// What the cells of a column show.
#[derive(Clone, Copy, Default)]
struct ColumnStyle {
    decimal_point: bool,
    decimal_comma: bool,
    /// `1,250.50` is no list of ids, as `100,200` may be.
    has_both_marks: bool,
    has_text: bool,
    currency: Option<char>,
}

pub struct Notation {
    columns: Vec<ColumnStyle>,
    /// Spreadsheets put semicolons between cells where the comma is the decimal mark.
    delimiter: u8,
}

impl Notation {
    /// `rows` begin with the names.
    pub fn of(rows: Records, width: usize, delimiter: u8) -> Self {
        let mut columns = vec![ColumnStyle::default(); width];
        for row in rows.skip(1).map_while(Result::ok) {
            for (style, cell) in columns.iter_mut().zip(&row.cells) {
                let Some((numeral, currency)) = numeral(cell) else {
                    style.has_text |= !cell.trim().is_empty();
                    continue;
                };
                style.decimal_point |= numeral.with_comma.is_none();
                style.decimal_comma |= numeral.with_point.is_none();
                style.has_both_marks |= cell.contains('.') && cell.contains(',');
                style.currency = style.currency.or(currency);
            }
        }
        Self { columns, delimiter }
    }

    /// That of the column's first amount.
    pub fn currency(&self, column: usize) -> Option<char> {
        self.columns[column].currency
    }

    /// Whether a column of no type holds numbers. A cell that is none in JSON needs more to show it.
    pub fn holds_numbers(&self, column: usize, is_json: bool) -> bool {
        let ColumnStyle { decimal_comma, has_both_marks, has_text, .. } = self.columns[column];
        !has_text && (is_json || has_both_marks || decimal_comma && self.delimiter == b';')
    }

    /// Chooses between the readings of `1,234` or `1.234`: with a decimal point, and with a decimal comma.
    pub fn choose<'n>(
        &self,
        rivals @ (with_point, with_comma): (&'n Number, &'n Number),
        column: usize,
        is_whole: bool,
    ) -> Result<&'n Number, String> {
        let shown = |columns: &[ColumnStyle]| {
            let any = |shows: fn(&ColumnStyle) -> bool| columns.iter().any(shows);
            (any(|it| it.decimal_point), any(|it| it.decimal_comma))
        };
        let numeric: Vec<_> = self.columns.iter().copied().filter(|it| !it.has_text).collect();
        let size = |number: &Number| number.as_f64().unwrap_or(0.0).abs();
        let has_comma = size(with_comma) < size(with_point);
        let (fraction, thousands) = if has_comma { (with_comma, with_point) } else { rivals };
        let (has_semicolons, has_commas) = (self.delimiter == b';', self.delimiter == b',');
        let chosen = match (shown(&self.columns[column..=column]), shown(&numeric)) {
            ((true, false), _) => Some(with_point),
            ((false, true), _) => Some(with_comma),
            ((false, false), _) if has_commas && !has_comma => Some(with_point),
            _ if is_whole && size(fraction).fract() != 0.0 => Some(thousands),
            (_, (false, true)) if !has_commas => Some(with_comma),
            (_, (_, true)) => None,
            (_, (shows_point, false)) => match (has_comma, has_semicolons) {
                (true, true) => (!shows_point && !is_whole).then_some(with_comma),
                (true, false) => (shows_point || is_whole).then_some(with_point),
                (false, true) => (shows_point || !is_whole).then_some(with_point),
                (false, false) => Some(with_point),
            },
        };
        chosen.ok_or_else(|| either_of(rivals))
    }
}
