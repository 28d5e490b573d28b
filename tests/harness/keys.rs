//! Distributions of keys: those of real data, and those built to defeat a sort that samples.

use super::{Number, Rng, Word, mix};

macro_rules! distributions {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keys { $($(#[$doc])* $name),* }

        impl Keys {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

distributions! {
    Uniform,
    AllEqual,
    TwoValues,
    /// One value in 99%, and any in the rest.
    MostlyOne,
    /// One value, but for about three keys: too few for any sample to see.
    Outliers,
    Sorted,
    Reversed,
    NearlySorted,
    /// Rising, then falling.
    OrganPipe,
    /// Keys that differ in one bit only.
    OneBit,
    /// Keys that differ in a scattered quarter of their bits.
    ScatteredBits,
    FewDistinct,
    /// Every key has a few twins.
    Twins,
    /// Half are copies of a few values, and half are distinct.
    HeavyDuplicates,
    Zipf,
    /// The bitwise and of three uniform keys.
    And3,
    /// Small numbers.
    Narrow,
    /// Narrow, but for about three keys.
    NarrowWithOutliers,
    Timestamps,
    /// Tight clusters, far apart.
    Clusters,
    /// Nine in ten share their upper half.
    HugeBucket,
    /// A cluster within a cluster, at every scale.
    Nested,
    /// Each byte has one of a few values, so every bucket is crowded at every depth.
    Fractal,
    Periodic,
    /// Uniform at regular positions, where a sample would look, and one tight cluster elsewhere.
    Decoy,
    /// The least and greatest values, which a sort might use as padding.
    Extremes,
    /// NaNs, infinities, zeros and subnormals of both signs.
    FloatSpecials,
    /// The bits of floats in a bell curve.
    Normal,
    /// A bell curve, but for about twenty special floats.
    NormalWithSpecials,
    /// Sorted, but for about three keys.
    SortedWithOutliers,
}

impl Keys {
    pub fn words(self, number: Number, len: usize, rng: &mut Rng) -> Vec<Word> {
        let key = self.by_index(number, len, rng);
        (0..len).map(|index| key(index).into()).collect()
    }

    /// The bits of each of `len` keys.
    pub fn by_index(
        self,
        number: Number,
        len: usize,
        rng: &mut Rng,
    ) -> impl Fn(usize) -> u64 + Sync + use<> {
        let (len, bits, ones) = (len.max(1) as u64, number.bits(), number.ones());
        let (seed, centre, scattered) = (rng.bits(), rng.bits(), rng.bits() & rng.bits());
        let bit = rng.up_to(bits as usize - 1) as u32;
        let few = 3 + rng.magnitude(3000) as u64;
        let spread = (2 << rng.up_to(bits as usize / 2)) - 1;
        let period: u64 = 2 << rng.up_to(len.ilog2() as usize);
        let step = (u128::from(ones) << 32) / u128::from(len);
        let infinity = number.infinity.unwrap_or(number.top_bit() - 1);
        let least_normal = 1 << infinity.trailing_zeros();
        let specials =
            [0, 1, least_normal - 1, least_normal, infinity - 1, infinity, infinity + 1, ones];

        move |index| {
            let index = index as u64;
            let random = mix(seed.wrapping_add(index));
            let dice = mix(random);
            let value = |choice: u64| mix(centre.wrapping_add(choice));
            let rising = |index: u64| ((u128::from(index) * step) >> 32) as u64;
            let unless = |odds: u64, usual| if dice.is_multiple_of(odds) { random } else { usual };
            let sign = number.top_bit() * (dice & 1);
            number.with_rank(match self {
                Self::Uniform => random,
                Self::AllEqual => centre,
                Self::TwoValues => value(dice & 1),
                Self::MostlyOne => unless(100, centre),
                Self::Outliers => unless(len / 3 + 1, centre),
                Self::Sorted => rising(index),
                Self::Reversed => !rising(index),
                Self::NearlySorted => unless(100, rising((index + random % 16).min(len - 1))),
                Self::OrganPipe => rising(2 * index.min(len - 1 - index)),
                Self::OneBit => centre ^ ((dice & 1) << bit),
                Self::ScatteredBits => centre ^ (random & scattered),
                Self::FewDistinct => value(dice % few),
                Self::Twins => value(dice % (len / (2 + few % 40) + 1)),
                Self::HeavyDuplicates => unless(2, value(random % few)),
                Self::Zipf => value((len as f64).powf(dice as f64 / u64::MAX as f64) as u64),
                Self::And3 => random & dice & mix(dice),
                Self::Narrow => random % (1 << bit),
                Self::NarrowWithOutliers => unless(len / 3 + 1, random % (1 << bit)),
                Self::Timestamps => (centre >> 4) + index * few + random % spread,
                Self::Clusters => value(dice % few).wrapping_add(random & spread),
                Self::HugeBucket => unless(10, centre ^ (random & ones >> (bits / 2))),
                Self::Nested => centre ^ ((random & ones) >> (dice % u64::from(bits))),
                Self::Fractal => centre ^ (random & 0x4141_4141_4141_4141),
                Self::Periodic => value(index % (period + few % 2)),
                Self::Decoy if index.is_multiple_of(period.min(1024)) => random,
                Self::Decoy => centre ^ (random & spread),
                Self::Extremes if dice % 8 < 2 && number.infinity.is_some() => {
                    return infinity | sign;
                }
                Self::Extremes => [0, 0, 1, ones - 1, ones, ones, ones, dice][random as usize % 8],
                Self::FloatSpecials if dice % 16 < 2 => return random & ones | infinity,
                Self::FloatSpecials if dice % 16 < 4 => return bell(random, bits),
                Self::NormalWithSpecials if !(dice / 2).is_multiple_of(len / 20 + 1) => {
                    return bell(random, bits);
                }
                Self::FloatSpecials | Self::NormalWithSpecials => {
                    return specials[random as usize % 8] ^ sign;
                }
                Self::Normal => return bell(random, bits),
                Self::SortedWithOutliers => unless(len / 3 + 1, rising(index)),
            })
        }
    }
}

/// The top `bits` of a float that is the sum of four uniform ones.
fn bell(random: u64, bits: u32) -> u64 {
    let sum: f64 = bytemuck::cast::<_, [i16; 4]>(random).into_iter().map(f64::from).sum();
    let value = sum / 37837.0;
    if bits == 64 { value.to_bits() } else { u64::from((value as f32).to_bits() >> (32 - bits)) }
}
