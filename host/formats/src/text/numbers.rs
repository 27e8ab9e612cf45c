//! Numbers as a reader is shown them.

/// Such as `1 run` or `3 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// With three significant digits, or all of a whole part of ordinary size.
pub fn figure(value: f64) -> String {
    match value.abs() {
        size if size < 1e7 && value.fract() == 0.0 => format!("{}", value + 0.0),
        size @ 1e-4..1e7 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.2e}"),
    }
}
