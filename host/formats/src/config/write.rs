//! YAML for people to read and edit.

use serde_json::Value;
use serde_saphyr::{ser_options, to_string_with_options};

/// Block style, which reads back as the same value.
pub fn to_yaml(value: &Value) -> String {
    // A folded line is harder to edit and to search for.
    let options = ser_options! { folded_wrap_chars: usize::MAX, compact_list_indent: false };
    to_string_with_options(value, options).expect("YAML can hold any JSON value")
}
