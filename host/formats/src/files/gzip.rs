use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

/// These bytes as gzip, unless they are that already.
pub fn gzip(bytes: &[u8]) -> Cow<'_, [u8]> {
    if let [0x1f, 0x8b, ..] = bytes {
        return bytes.into();
    }
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("memory takes every write").into()
}

pub fn is_whole_gzip(path: &Path) -> bool {
    File::open(path).and_then(|file| io::copy(&mut GzDecoder::new(file), &mut io::sink())).is_ok()
}
