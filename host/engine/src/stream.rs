/// A seeded stream of random numbers: SplitMix64, started from the FNV-1a hash of a seed and some
/// names. Both are fixed here, not taken from a library, because stored traces depend on every bit.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub struct Stream(u64);

impl Stream {
    const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

    pub fn new(seed: u64, names: &[&str]) -> Self {
        // 0xff ends each name, as it is the one byte that no text holds.
        let names = names.iter().flat_map(|name| name.bytes().chain([0xff]));
        let bytes = seed.to_le_bytes().into_iter().chain(names);
        Self(bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        }))
    }

    pub fn draw(stream: &std::cell::Cell<Self>) -> u64 {
        stream.replace(Self(stream.get().0.wrapping_add(Self::GAMMA))).nth(0)
    }

    /// The number that would be drawn after `skipped` others.
    pub fn nth(self, skipped: u64) -> u64 {
        let state = self.0.wrapping_add(Self::GAMMA.wrapping_mul(skipped.wrapping_add(1)));
        let mixed = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn draws_the_reference_sequence_of_splitmix64() {
        let stream = Cell::new(Stream(0));
        assert_eq!(Stream::draw(&stream), 0xe220_a839_7b1d_cdaf);
        assert_eq!(Stream::draw(&stream), 0x6e78_9e6a_a1b9_65f4);
    }

    #[test]
    fn names_do_not_run_together() {
        assert_ne!(Stream::new(0, &["ab", "c"]).0, Stream::new(0, &["a", "bc"]).0);
    }
}
