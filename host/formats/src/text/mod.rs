//! Text from outside: read as people save it, within bounds, and made safe to show.

mod bounds;
mod decode;
mod normal;
mod numbers;
mod numeral;
mod printable;

pub use bounds::{MAX_MESSAGE_VALUES, check_values, read_line};
pub use decode::{as_utf8, decode, read_text};
pub use normal::normal;
pub use numbers::{counted, figure};
pub use numeral::Numeral;
pub(crate) use numeral::plain_number;
pub use printable::{printable, printable_json, printable_line, shortened};
