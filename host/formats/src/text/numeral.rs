//! Numbers as people write them: `1,250.50`, `1.250,50`, `1 250`, `25%`, `(12)`.

use serde_json::Number;

use crate::text::normal;

/// What may stand between thousands, beside the mark that is not the decimal one.
const SEPARATORS: [char; 3] = [' ', '\'', '_'];

/// What a text means with either decimal mark.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Numeral {
    pub with_point: Option<Number>,
    pub with_comma: Option<Number>,
    /// Both readings are then hundredths.
    pub is_percentage: bool,
}

impl Numeral {
    /// `None` if it is a number with neither mark.
    pub fn of(text: &str) -> Option<Self> {
        // Most cells are plain, and a table may have millions.
        let point = text.bytes().position(|byte| !byte.is_ascii_digit());
        if point.is_none_or(|at| text.as_bytes()[at] == b'.' && text.len() != at + ".000".len())
            && let Some(number) = plain_number(text)
        {
            let with_comma = point.is_none().then(|| number.clone());
            return Some(Self { with_point: Some(number), with_comma, is_percentage: false });
        }
        let text = normal(text.trim());
        let percentage = text.strip_suffix('%');
        let text = percentage.unwrap_or(&text).trim_end();
        // Accountants put a loss in brackets.
        let loss = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let (sign, digits) = match loss.or(text.strip_prefix('-')) {
            Some(digits) => ("-", digits),
            None => ("", text.strip_prefix('+').unwrap_or(text)),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | ',')) {
            return None;
        }
        let scale = if percentage.is_some() { "e-2" } else { "" };
        let read =
            |mark, other| plain_number(&[sign, &ungrouped(digits, mark, other)?, scale].concat());
        let with_point = read('.', ',');
        let has_mark = digits.contains(['.', ',']);
        let with_comma = if has_mark { read(',', '.') } else { with_point.clone() };
        let is_percentage = percentage.is_some();
        (with_point.is_some() || with_comma.is_some()).then_some(Self {
            with_point,
            with_comma,
            is_percentage,
        })
    }

    /// Both readings, if they differ, as those of `1,234` do.
    pub fn rivals(&self) -> Option<(&Number, &Number)> {
        self.with_point.as_ref().zip(self.with_comma.as_ref()).filter(|(one, other)| one != other)
    }
}

/// With a decimal point and nothing between its thousands.
fn ungrouped(digits: &str, mark: char, other: char) -> Option<String> {
    let (whole, rest) = digits.split_at(digits.find([mark, 'e', 'E']).unwrap_or(digits.len()));
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return (!rest.contains(other)).then(|| digits.replace(mark, "."));
    };
    let widths: Vec<_> = whole.split(separator).map(str::len).collect();
    let [first, middle @ .., 3] = &widths[..] else { return None };
    // India writes 12,34,567.
    let are_all = |width| (1..=width).contains(first) && middle.iter().all(|its| *its == width);
    let is_separator = separator == other || SEPARATORS.contains(&separator);
    let is_grouped = is_separator && (are_all(3) || are_all(2)) && !whole.starts_with('0');
    (is_grouped && !rest.contains([other, 'e', 'E']))
        .then(|| whole.replace(separator, "") + &rest.replace(mark, "."))
}

pub(crate) fn plain_number(text: &str) -> Option<Number> {
    (text.parse::<i64>().map(Number::from).ok())
        .or_else(|| text.parse::<u64>().map(Number::from).ok())
        .or_else(|| Number::from_f64(text.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::Numeral;

    #[test]
    fn a_number_is_read_with_each_mark_that_it_allows() {
        for (text, with_point, with_comma) in [
            ("12", Some(12.0), Some(12.0)),
            ("1,250.50", Some(1250.5), None),
            ("1.250,50", None, Some(1250.5)),
            ("1,250", Some(1250.0), Some(1.25)),
            ("0,250", None, Some(0.25)),
            ("1\u{202f}250,5", None, Some(1250.5)),
            ("1’250’000", Some(1.25e6), Some(1.25e6)),
            ("12,34,567", Some(1_234_567.0), None),
            ("12,5 %", None, Some(0.125)),
            ("7%", Some(0.07), Some(0.07)),
            ("(3.5)", Some(-3.5), None),
            ("−１２", Some(-12.0), Some(-12.0)),
            ("٤٢", Some(42.0), Some(42.0)),
            ("1.234e3", Some(1234.0), None),
            ("1,5E+03", None, Some(1500.0)),
        ] {
            let numeral = Numeral::of(text).unwrap();
            let read = [numeral.with_point, numeral.with_comma].map(|it| it?.as_f64());
            assert_eq!(read, [with_point, with_comma], "{text}");
        }
        for text in ["", ".", "1,2,3", "1.2.3", "1 23", "1-234", "--1", "2²", "inf", "1e999", "5k"]
        {
            assert_eq!(Numeral::of(text), None, "{text}");
        }
    }
}
