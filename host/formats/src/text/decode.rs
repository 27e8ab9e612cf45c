//! From a file's bytes to text. It is UTF-8, unless a byte order mark says UTF-16.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Without its byte order mark. Bytes that are not UTF-8 pass unchanged, for the reader to refuse.
/// It waits for three bytes, so it does not suit a dialogue over a pipe.
pub fn as_utf8(file: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_faulty) = UTF_8.decode(bytes);
    if is_faulty && encoding == UTF_8 {
        let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
        let line = valid.split(|byte| *byte == b'\n').count();
        bail!("line {line} is not UTF-8; save the file as UTF-8");
    }
    Ok(text)
}

/// A whole file, with `\n` for every line break.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let read = || {
        let file = File::open(path)?;
        let too_large = || anyhow!("it is larger than the limit of {} MiB", max_bytes >> 20);
        let length = file.metadata()?.len();
        ensure!(length <= max_bytes, too_large());
        // A pipe or a device has no length.
        let mut bytes = Vec::with_capacity(length as usize);
        ensure!(file.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 <= max_bytes, too_large());
        Ok(match decode(&bytes)? {
            Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes)?,
            text => text.into_owned(),
        })
    };
    let text = read().with_context(|| format!("cannot read {}", path.display()))?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}
