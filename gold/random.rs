use crate::Element;

/// The four words that Philox4x32-10 gives for one counter. Low words come first throughout.
#[inline]
pub fn philox(key: u64, counter: u128) -> [u32; 4] {
    let mut key = [key as u32, (key >> 32) as u32];
    let mut words = [0, 32, 64, 96].map(|shift| (counter >> shift) as u32);
    for _ in 0..10 {
        let first = 0xD251_1F53 * u64::from(words[0]);
        let second = 0xCD9E_8D57 * u64::from(words[2]);
        words = [
            (second >> 32) as u32 ^ words[1] ^ key[0],
            second as u32,
            (first >> 32) as u32 ^ words[3] ^ key[1],
            first as u32,
        ];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    words
}

/// The `len` numbers that [`Glue::random`](crate::Glue::random) gives.
pub fn random<T: FromRandom>(seed: u64, counter: u128, len: usize) -> Vec<T> {
    let words = (0..).flat_map(|step| philox(seed, counter.wrapping_add(step)));
    let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).take(len * size_of::<T>()).collect();
    bytes.chunks(size_of::<T>()).map(T::from_random).collect()
}

/// An element, with the way that random bytes become one.
pub trait FromRandom: Element {
    /// The number for `bytes`, which are as many as the type has.
    fn from_random(bytes: &[u8]) -> Self;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl FromRandom for $type {
            fn from_random(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("as many bytes as the type has"))
            }
        }
    )*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64);

impl FromRandom for f32 {
    fn from_random(bytes: &[u8]) -> Self {
        (u32::from_random(bytes) >> 8) as f32 / (1 << 24) as f32
    }
}

impl FromRandom for f64 {
    fn from_random(bytes: &[u8]) -> Self {
        (u64::from_random(bytes) >> 11) as f64 / (1u64 << 53) as f64
    }
}
