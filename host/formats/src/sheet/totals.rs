//! Telling a row of totals from the data.

use csv::StringRecord;

use crate::config::{Fault, Place};
use crate::sheet::numbers::numeral;

/// Labels that nothing else is called.
const TOTAL: &str = "total totals totale totaal totalt totaux subtotal gesamt gesamtsumme insgesamt \
    summe razem celkem yhteensä összesen toplam σύνολο итого всего разом المجموع الإجمالي कुल รวม \
    合計 合计 総計 总计 總計 小計 小计 합계 총계";
/// Labels that may be a name or an answer, unless the numbers add up.
const SUM: &str = "sum suma summa soma somma somme all overall jumlah tổng 計 σ";
const MEAN: &str =
    "mean average averages avg mittelwert durchschnitt moyenne promedio среднее 平均 평균";
const LONGEST_LABEL: usize = 3;
/// A row with no label that sums fewer numbers may do so by chance.
const FEWEST_SUMMED: usize = 6;

/// A number with a decimal point and with a decimal comma; NaN where it cannot be read so.
type Readings = [f64; 2];

#[derive(Clone, Copy, Default)]
struct Column {
    sum: Readings,
    count: usize,
    /// How many of its numbers are not 0.
    summed: usize,
    texts: usize,
    /// The last of its numbers, while each is one more than the one before.
    serial: Option<f64>,
}

/// Watches the rows go by.
pub struct Totals {
    /// Without the last row, which may yet prove to be the table's last.
    columns: Vec<Column>,
    rows: usize,
    first: Option<Row>,
    last: Option<Row>,
}

#[derive(Clone)]
struct Row {
    place: Place,
    cells: StringRecord,
    numbers: Vec<Option<Readings>>,
}

impl Totals {
    pub fn new(width: usize) -> Self {
        Self { columns: vec![Column::default(); width], rows: 0, first: None, last: None }
    }

    /// Refuses a row that is labelled as totals, and sums up those above it.
    pub fn add(&mut self, cells: StringRecord, place: Place) -> Result<(), Fault> {
        self.count_last();
        let readings = |cell| {
            let (numeral, _) = numeral(cell)?;
            let readings = [numeral.with_point, numeral.with_comma];
            Some(readings.map(|it| it.and_then(|it| it.as_f64()).unwrap_or(f64::NAN)))
        };
        let row = Row { place, numbers: cells.iter().map(readings).collect(), cells };
        let sums_up = row.pairs(&self.columns).any(|(number, column)| column.sums_to(number));
        if sums_up && row.has_label(&[TOTAL, SUM]) {
            return Err(row.refusal());
        }
        self.first.get_or_insert_with(|| row.clone());
        self.last = Some(row);
        Ok(())
    }

    /// Refuses totals in the last row or the first, where less evidence will do.
    pub fn finish(&mut self) -> Result<(), Fault> {
        let last = self.last.as_ref().filter(|last| self.ends_with_totals(last)).map(Row::refusal);
        self.count_last();
        last.map_or(Ok(()), Err)?;
        let Some(first) = self.first.take().filter(|_| self.rows > 2) else { return Ok(()) };
        let is_half =
            |(number, column): (Readings, &Column)| column.sums_to(number.map(|it| 2.0 * it));
        match first.pairs(&self.columns).any(is_half) && first.has_label(&[TOTAL, SUM]) {
            true => Err(first.refusal()),
            false => Ok(()),
        }
    }

    fn ends_with_totals(&self, row: &Row) -> bool {
        let pairs = || row.pairs(&self.columns);
        let is_mean = |(number, column): (Readings, &Column)| {
            let is_near = |(it, sum): (&f64, f64)| (it - sum / column.count as f64).abs() <= 0.05;
            column.count > 1 && number.iter().zip(column.sum).any(is_near)
        };
        let label = row.cells.iter().find(|cell| !cell.trim().is_empty()).unwrap_or_default();
        let is_labelled = row.texts().count() == 1
            && !label.contains(char::is_numeric)
            && TOTAL.split(' ').chain(["grand total"]).any(|total| total == letters(label));

        let sums: Vec<_> = pairs().filter(|(number, column)| column.sums_to(*number)).collect();
        let summed: usize = sums.iter().map(|(_, column)| column.summed).sum();
        let lacks_name =
            row.texts().count() == 0 && self.columns.iter().any(|it| it.texts == self.rows);
        let is_all_sums = !sums.is_empty() && sums.len() == pairs().count();
        self.rows > 0 && is_labelled && row.cells.len() > 1
            || pairs().any(is_mean) && row.has_label(&[MEAN])
            || is_all_sums && (lacks_name || summed >= FEWEST_SUMMED && self.rows > 2)
    }

    fn count_last(&mut self) {
        let Some(row) = self.last.take() else { return };
        self.rows += 1;
        let may_have_id = row.numbers[0].is_some();
        for ((column, number), cell) in self.columns.iter_mut().zip(row.numbers).zip(&row.cells) {
            match number {
                Some(number) => {
                    column.sum = [0, 1].map(|mark| column.sum[mark] + number[mark]);
                    let goes_on = column.count == 0 || column.goes_on_with(number);
                    column.serial = (goes_on && may_have_id).then_some(number[0]);
                    column.count += 1;
                    column.summed += usize::from(!number.contains(&0.0));
                }
                None => column.texts += usize::from(!cell.trim().is_empty()),
            }
        }
    }
}

impl Column {
    /// The id 3 is no sum of the ids 1 and 2.
    fn goes_on_with(&self, number: Readings) -> bool {
        self.serial == Some(number[0] - 1.0)
    }

    /// A spreadsheet sums what it has, and saves what it shows, which is rounded.
    fn sums_to(&self, number: Readings) -> bool {
        let is_near = |(it, sum): (&f64, f64)| {
            let slack = if sum.fract() == 0.0 && it.fract() == 0.0 { 0.0 } else { 1e-3 };
            (it - sum).abs() <= slack * sum.abs()
        };
        self.summed > 1 && !self.goes_on_with(number) && number.iter().zip(self.sum).any(is_near)
    }
}

impl Row {
    fn pairs<'a>(&'a self, columns: &'a [Column]) -> impl Iterator<Item = (Readings, &'a Column)> {
        self.numbers.iter().zip(columns).filter_map(|(number, column)| Some(((*number)?, column)))
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        let texts = self.cells.iter().zip(&self.numbers).filter(|(_, number)| number.is_none());
        texts.map(|(cell, _)| cell).filter(|cell| cell.contains(char::is_alphabetic))
    }

    fn has_label(&self, lists: &[&str]) -> bool {
        let is_label = |word: &str| lists.iter().any(|list| list.split(' ').any(|it| it == word));
        self.texts()
            .map(letters)
            .any(|text| text.split(' ').count() <= LONGEST_LABEL && text.split(' ').any(is_label))
    }

    fn refusal(&self) -> Fault {
        self.place.fault(
            "this looks like a row of totals; remove it, or if it is data, move it among the other rows",
        )
    }
}

/// In lower case, and without the marks and counts of `Total (3):`.
fn letters(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ").to_lowercase()
}
