use std::cmp::Ordering;
use std::ops::Range;

use crate::Key;

/// A key, with the order that the standard library gives it: `Ord`, or `total_cmp` for floats.
pub trait Ordered: Key {
    /// Where this key goes in an ascending sort, against `other`.
    fn compare(self, other: Self) -> Ordering;

    /// How many values of the type come before this one. A bit range refers to this number.
    fn rank(self) -> u64;
}

macro_rules! integers {
    ($($type:ty),*) => {$(
        impl Ordered for $type {
            #[inline]
            fn compare(self, other: Self) -> Ordering {
                self.cmp(&other)
            }
            #[inline]
            fn rank(self) -> u64 {
                self.abs_diff(Self::MIN).into()
            }
        }
    )*};
}

macro_rules! floats {
    ($($type:ty),*) => {$(
        impl Ordered for $type {
            #[inline]
            fn compare(self, other: Self) -> Ordering {
                self.total_cmp(&other)
            }
            #[inline]
            fn rank(self) -> u64 {
                let of_each_sign = 1 << (8 * size_of::<Self>() - 1);
                let magnitude = u64::from(self.to_bits()) % of_each_sign;
                if self.is_sign_negative() { of_each_sign - 1 - magnitude } else { of_each_sign + magnitude }
            }
        }
    )*};
}

integers!(u8, i8, u16, i16, u32, i32, u64, i64);
floats!(f32, f64);
#[cfg(feature = "half")]
floats!(half::f16, half::bf16);

/// The options of a sort. The default is ascending, on the whole key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Order {
    /// As [`Config::descending`](crate::Config::descending).
    pub descending: bool,
    /// As [`Config::bits`](crate::Config::bits).
    pub bits: Option<Range<u32>>,
}

impl Order {
    /// Where `left` goes in this order, against `right`.
    #[inline]
    pub fn compare<K: Ordered>(&self, left: K, right: K) -> Ordering {
        let ascending = match &self.bits {
            None => left.compare(right),
            Some(bits) => {
                let field = |key: K| (u128::from(key.rank()) & ((1 << bits.end) - 1)) >> bits.start;
                field(left).cmp(&field(right))
            }
        };
        if self.descending { ascending.reverse() } else { ascending }
    }
}
