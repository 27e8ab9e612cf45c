//! From bytes to text. It is UTF-8, unless a byte order mark says UTF-16; nothing else is guessed.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::str::Utf8Error;

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// Without its byte order mark. Bytes that are not UTF-8 pass unchanged, for the reader to refuse.
pub fn as_utf8(source: impl Read) -> impl BufRead {
    BufReader::new(Decoder { plain: Some(BufReader::new(source)), marked: None, has_begun: false })
}

/// Decodes only what may begin with a mark, as looking for one waits for three bytes, and a program
/// that sends a shorter line may be waiting for its answer.
struct Decoder<R> {
    plain: Option<BufReader<R>>,
    marked: Option<DecodeReaderBytes<BufReader<R>, Vec<u8>>>,
    has_begun: bool,
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(source) = self.plain.as_mut().filter(|_| !self.has_begun)
            && matches!(source.fill_buf()?, [0xef | 0xfe | 0xff, ..])
        {
            let mut builder = DecodeReaderBytesBuilder::new();
            builder.utf8_passthru(true).strip_bom(true);
            self.marked = self.plain.take().map(|source| builder.build(source));
        }
        self.has_begun = true;
        match (&mut self.plain, &mut self.marked) {
            (Some(source), _) => source.read(buffer),
            (None, decoder) => decoder.as_mut().map_or(Ok(0), |decoder| decoder.read(buffer)),
        }
    }
}

/// Plain UTF-8 is not copied.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match str::from_utf8(bytes) {
        // UTF-16 without its mark would pass for UTF-8.
        Ok(text) if !text.bytes().take(2).any(|byte| byte == 0) => {
            Ok(text.trim_start_matches('\u{feff}').into())
        }
        _ => Ok(text_of(as_utf8(bytes))?.into()),
    }
}

/// A whole file, with `\n` for every line break.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let read = || {
        let file = File::open(path)?;
        let too_large = || anyhow!("it is larger than the limit of {} MiB", max_bytes >> 20);
        ensure!(file.metadata()?.len() <= max_bytes, too_large());
        // A pipe or a device has no length.
        let mut file = file.take(max_bytes + 1);
        let text = text_of(as_utf8(&mut file));
        ensure!(file.limit() > 0, too_large());
        text
    };
    let text = read().with_context(|| format!("cannot read {}", path.display()))?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn text_of(mut source: impl BufRead) -> Result<String> {
    let mut bytes = Vec::new();
    source.read_until(0, &mut bytes)?;
    ensure!(!bytes.ends_with(&[0]), "it is not text; save it as UTF-8");
    String::from_utf8(bytes).map_err(|error| not_utf8(error.as_bytes(), error.utf8_error()))
}

fn not_utf8(bytes: &[u8], error: Utf8Error) -> anyhow::Error {
    let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
    anyhow!("line {line} is not UTF-8; save the file as UTF-8")
}

#[cfg(test)]
mod tests {
    use std::io::{self, BufRead, Read};

    struct Silence;

    impl Read for Silence {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            panic!("this would wait for ever")
        }
    }

    #[test]
    fn a_short_first_line_is_read_without_waiting_for_more() {
        let line = super::as_utf8(b"y\n".chain(Silence)).lines().next();
        assert_eq!(line.unwrap().unwrap(), "y");
    }
}
