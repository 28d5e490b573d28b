//! Seeded random numbers.

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// SplitMix64's hash. Data made from it is a function of its index, so it can be made in parallel.
#[inline(always)]
pub fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(GOLDEN_RATIO);
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}

pub struct Rng(u64);

impl Rng {
    /// One seed gives unrelated streams for different purposes.
    pub fn new(seed: u64, purpose: &str) -> Self {
        Self(purpose.bytes().fold(mix(seed), |state, byte| mix(state ^ u64::from(byte))))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_RATIO);
        mix(self.0)
    }

    pub fn words(&mut self, len: usize) -> Vec<u128> {
        (0..len).map(|_| u128::from(self.bits()) << 64 | u128::from(self.bits())).collect()
    }

    /// A number from zero to `most`.
    #[inline(always)]
    pub fn up_to(&mut self, most: usize) -> usize {
        ((u128::from(self.bits()) * (most as u128 + 1)) >> 64) as usize
    }

    /// A number from zero to `most`, with each order of magnitude as likely as any other.
    pub fn magnitude(&mut self, most: usize) -> usize {
        let fraction = self.bits() as f64 / u64::MAX as f64;
        (((most + 2) as f64).powf(fraction) as usize - 1).min(most)
    }

    #[inline(always)]
    pub fn one_in(&mut self, odds: usize) -> bool {
        self.up_to(odds.saturating_sub(1)) == 0
    }

    pub fn choose<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.up_to(choices.len() - 1)]
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *self.choose(choices)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|index| items.swap(index, self.up_to(index)));
    }
}
