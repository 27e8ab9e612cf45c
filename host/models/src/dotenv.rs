//! Variables from the environment or a `.env` file.

use std::env;
use std::fs::File;
use std::io::Read;

use soundstage_formats::text::as_utf8;

const MAX_BYTES: u64 = 1 << 20;

/// The variable from the environment, else from `./.env`. A blank one counts as unset.
pub fn variable(name: &str) -> Option<String> {
    let is_set = |value: &String| !value.trim().is_empty();
    env::var(name).ok().filter(is_set).or_else(|| {
        let mut file = Vec::new();
        as_utf8(File::open(".env").ok()?.take(MAX_BYTES)).read_to_end(&mut file).ok()?;
        // Other programs share the file, so what the other lines hold does not matter.
        find(&String::from_utf8_lossy(&file), name).map(str::to_owned).filter(is_set)
    })
}

/// The last assignment wins, as in a shell.
fn find<'a>(file: &'a str, name: &str) -> Option<&'a str> {
    file.rsplit(['\n', '\r']).find_map(|line| {
        let (left, right) = line.split_once('=')?;
        let words: Vec<_> = left.split_whitespace().collect();
        (words == [name] || words == ["export", name]).then(|| value(right))
    })
}

/// What is between the quotes, else what comes before a comment.
fn value(text: &str) -> &str {
    let quoted = |quote| Some(text.trim_start().strip_prefix(quote)?.split_once(quote)?.0);
    let comment = [" #", "\t#"].into_iter().filter_map(|start| text.find(start)).min();
    quoted('"').or(quoted('\'')).unwrap_or(text[..comment.unwrap_or(text.len())].trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_to_write_a_variable_are_read() {
        let cases = [
            ("KEY=a\r\nOTHER=b\r\n", Some("a")),
            ("  export\tKEY = a=b  # mine", Some("a=b")),
            ("KEY=\"a #b\" # mine", Some("a #b")),
            ("KEY='a'", Some("a")),
            ("KEY=a#b", Some("a#b")),
            ("KEY=old\nnonsense\nKEY=new", Some("new")),
            ("KEY= # to be filled in", Some("")),
            ("# KEY=a\nMY_KEY=b\nexportKEY=c", None),
        ];
        for (file, expected) in cases {
            assert_eq!(find(file, "KEY"), expected, "{file:?}");
        }
    }
}
