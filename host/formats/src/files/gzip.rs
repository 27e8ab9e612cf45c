use std::borrow::Cow;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

/// These bytes as gzip, unless they are that already.
pub fn gzip(bytes: &[u8]) -> Cow<'_, [u8]> {
    if let [0x1f, 0x8b, ..] = bytes {
        return bytes.into();
    }
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).and_then(|()| packer.finish()).expect("memory takes every write").into()
}
