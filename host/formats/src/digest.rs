use anyhow::{Result, anyhow};

/// 32 hex digits that stand for these bytes. Run folders, journals and caches are keyed by them.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..32].to_owned()
}

/// 32 hex digits that nobody can guess.
pub fn random_id() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot draw a random id: {error}"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
