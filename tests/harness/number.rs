//! The key and element types, as values.

use std::alloc::Layout;

use parprim::gold::{self, Order, Ordered};

use super::word::{self, Word};

#[derive(Clone, Copy)]
pub struct Number {
    pub layout: Layout,
    pub signed: bool,
    /// The bits of positive infinity, for a float.
    pub infinity: Option<u64>,
    /// The indices of [`gold::top_k`].
    pub top_k: fn(&[Word], usize, &Order) -> Vec<usize>,
}

impl Number {
    const fn of<K: Ordered>(signed: bool, infinity: Option<u64>) -> Self {
        Self {
            layout: Layout::new::<K>(),
            signed,
            infinity,
            top_k: |keys, k, order| gold::top_k(&word::to_items::<K>(keys), k, order).1,
        }
    }

    #[inline(always)]
    pub fn bits(&self) -> u32 {
        8 * self.layout.size() as u32
    }

    /// Every bit of the type.
    #[inline(always)]
    pub fn ones(&self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline(always)]
    pub fn top_bit(&self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The bits of the value that has `rank` others before it, modulo the number of values.
    #[inline(always)]
    pub fn with_rank(&self, rank: u64) -> u64 {
        let bits = match self.infinity {
            Some(_) if rank & self.top_bit() == 0 => !rank,
            _ if self.signed => rank ^ self.top_bit(),
            _ => rank,
        };
        bits & self.ones()
    }

    pub fn is_nan(&self, bytes: &[u8]) -> bool {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        self.infinity.is_some_and(|infinity| bits & !self.top_bit() > infinity)
    }
}

pub trait Described: Ordered {
    const NUMBER: Number;
}

macro_rules! describe {
    (integers $($type:ty),*) => {$(
        impl Described for $type {
            const NUMBER: Number = Number::of::<Self>(Self::MIN != 0, None);
        }
    )*};
    (floats $($type:ty),*) => {$(
        impl Described for $type {
            const NUMBER: Number = Number::of::<Self>(true, Some(Self::INFINITY.to_bits() as u64));
        }
    )*};
}

describe!(integers u8, i8, u16, i16, u32, i32, u64, i64);
describe!(floats f32, f64);
#[cfg(feature = "half")]
describe!(floats half::f16, half::bf16);
