/// 32 hex digits that stand for these bytes. Run folders, journals and caches are keyed by them.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..32].to_owned()
}
