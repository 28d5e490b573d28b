//! The formulas of the distributions. ../gpu/tools.cu repeats them, to make inputs on the device.

use crate::shared::distribution::{Distribution, Recipe, mix};

impl Recipe {
    /// The bits of item `i`.
    pub fn item(&self, i: u64) -> u64 {
        let random = mix(i ^ self.seed << 40);
        let float = match self.distribution {
            _ if !self.is_float => return self.draw(i, random) >> (64 - self.bits),
            Distribution::Normal => normal(random),
            Distribution::Steps => (random % 3) as f64 - 1.0,
            _ => fraction(self.draw(i, random)),
        };
        if self.bits == 32 { (float as f32).to_bits().into() } else { float.to_bits() }
    }

    /// The key is the top `bits` of the result.
    fn draw(&self, i: u64, a: u64) -> u64 {
        use Distribution::*;
        let (b, centre, bits) = (mix(a), mix(self.seed), u64::from(self.bits));
        let (step, is_outlier) = (|| u64::MAX / self.n, || a.is_multiple_of(100));
        match self.distribution {
            Uniform | Steps => a,
            And3 => a & b & mix(b),
            Zipf => mix((self.n as f64).powf(fraction(a)) as u64),
            Few => mix(a % 256),
            Narrow => a >> (bits / 2),
            Normal => bell(a),
            NearlySorted | OneBucket if is_outlier() => b,
            Sorted | NearlySorted => i * step(),
            Reversed => !(i * step()),
            Equal => centre,
            Timestamps => (centre >> 1) + ((i + a % 4096).wrapping_mul(step() >> 1) >> (bits / 4)),
            Morton => spread(bell(a) >> 32) << 1 | spread(bell(mix(b)) >> 32),
            Clusters => mix(a % 1024) ^ b >> (bits - bits * 3 / 8),
            Nested => centre ^ b >> (a % bits),
            OneBucket => centre ^ b >> (bits / 2),
            Crowded => (a & !0 << 48) ^ b >> (bits - 4),
            Duplicates => mix(a % (self.n / 1000 + 1)),
            Runs => mix(i / self.run_length),
        }
    }
}

/// Strictly between 0 and 1.
fn fraction(word: u64) -> f64 {
    ((word >> 12) as f64 + 0.5) / (1u64 << 52) as f64
}

fn normal(word: u64) -> f64 {
    let angle = std::f64::consts::TAU * fraction(mix(word));
    (-2.0 * fraction(word).ln()).sqrt() * angle.cos()
}

/// A normal distribution about the middle of the range.
fn bell(word: u64) -> u64 {
    ((normal(word) + 16.0) * (1u64 << 59) as f64) as u64
}

/// Moves bit `i` to bit `2 * i`.
fn spread(mut half: u64) -> u64 {
    let mut mask = u64::from(u32::MAX);
    for shift in [16, 8, 4, 2, 1] {
        mask ^= mask << shift;
        half = (half | half << shift) & mask;
    }
    half
}
