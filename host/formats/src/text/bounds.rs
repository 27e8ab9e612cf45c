//! Input that would take all the memory there is.

use std::io::{BufRead, Read};

use anyhow::{Result, anyhow, ensure};

/// In one message from an agent, a client or a model.
pub const MAX_MESSAGE_VALUES: usize = 1_000_000;
/// How far beyond its limit the end of a line is looked for.
const MAX_SKIPPED_BYTES: usize = 256 << 20;

/// The next line with its break, or `None` at the end. A line that is too long is the inner error, and
/// the next one can be read; after one that seems endless, the outer error, none can.
pub fn read_line(input: &mut impl BufRead, max_bytes: u64) -> Result<Option<Result<Vec<u8>>>> {
    let mut line = Vec::new();
    input.take(max_bytes).read_until(b'\n', &mut line)?;
    let is_cut = line.len() as u64 == max_bytes && !line.ends_with(b"\n");
    let skipped = if is_cut { input.take(MAX_SKIPPED_BYTES as u64).skip_until(b'\n')? } else { 0 };
    let too_long = || anyhow!("the line is longer than the limit of {} MiB", max_bytes >> 20);
    match skipped {
        0 => Ok((!line.is_empty()).then_some(Ok(line))),
        MAX_SKIPPED_BYTES => Err(too_long()),
        _ => Ok(Some(Err(too_long()))),
    }
}

/// Counts the values in JSON before it is parsed, since two bytes of it can become a hundred in memory.
pub fn check_values(json: &[u8], most: usize) -> Result<()> {
    if json.len() <= most {
        return Ok(());
    }
    let (mut values, mut is_quoted, mut at) = (0, false, 0);
    while at < json.len() && values <= most {
        match json[at] {
            b'\\' => at += 1,
            b'"' => is_quoted = !is_quoted,
            b',' | b'[' | b'{' if !is_quoted => values += 1,
            _ => {}
        }
        at += 1;
    }
    ensure!(values <= most, "it holds more than the limit of {most} values");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check_values;

    #[test]
    fn punctuation_within_a_string_is_no_value() {
        let json = br#"{"a": "[,,,\",,,\\", "b": [1, 2]}"#;
        assert!(check_values(json, 4).is_ok());
        assert!(check_values(json, 3).is_err());
    }
}
