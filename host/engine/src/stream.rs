use soundstage_api::random;

/// A stream of random numbers, started from the FNV-1a hash of a seed and some names. The hash is fixed
/// here, not taken from a library, because stored traces depend on every bit.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Stream(u64);

impl Stream {
    pub fn new(seed: u64, names: &[&str]) -> Self {
        // 0xff ends each name, as it is the one byte that no text holds.
        let names = names.iter().flat_map(|name| name.bytes().chain([0xff]));
        let bytes = seed.to_le_bytes().into_iter().chain(names);
        Self(bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        }))
    }

    pub fn draw(stream: &std::cell::Cell<Self>) -> u64 {
        let Self(mut state) = stream.get();
        let bits = random::next(&mut state);
        stream.set(Self(state));
        bits
    }

    /// The number that would be drawn after `skipped` others.
    pub fn nth(self, skipped: u64) -> u64 {
        random::nth(self.0, skipped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_do_not_run_together() {
        assert_ne!(Stream::new(0, &["ab", "c"]).0, Stream::new(0, &["a", "bc"]).0);
    }
}
