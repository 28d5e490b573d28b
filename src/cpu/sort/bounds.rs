//! The range that some ranks lie in, which says which of their bits still matter.

use super::columns::Record;
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

/// The ranks `low..=high`.
#[derive(Clone, Copy)]
pub struct Bounds<W> {
    pub low: W,
    pub high: W,
    /// The leading zeros of `high - low`, or zero if that is.
    unused: u32,
}

impl<W: Word> Bounds<W> {
    #[inline(always)]
    pub fn new(low: W, high: W) -> Self {
        Self { low, high, unused: high.minus(low).into().leading_zeros() % W::BITS }
    }

    #[inline(always)]
    pub fn of_ranks(ranks: impl Iterator<Item = W>) -> Self {
        let (mut low, mut high) = (!W::zeroed(), W::zeroed());
        for rank in ranks {
            (low, high) = (low.min(rank), high.max(rank));
        }
        Self::new(low, high)
    }

    pub fn of<V: Item>(order: Order<W>, records: &[Record<W, V>]) -> Self {
        let ranks = records.iter().map(move |record| record.code & order.compared);
        vectorized!(_ => Self::of_ranks(ranks))
    }

    /// How many bits it takes to tell these ranks apart.
    #[inline(always)]
    pub fn bits(self, order: Order<W>) -> u32 {
        let spread = self.high.minus(self.low).into();
        (64 - spread.leading_zeros()).saturating_sub(order.compared.into().trailing_zeros())
    }

    /// The top 32 of the bits that matter in `rank - low`. That of `high` is at least `1 << 31`.
    #[inline(always)]
    pub fn position(self, rank: W) -> u32 {
        let bits: u64 = (rank.minus(self.low) << self.unused).into();
        if W::BITS > 32 { (bits >> 32) as u32 } else { (bits as u32) << (32 - W::BITS) }
    }

    /// Bounds on the ranks whose positions are in `start..end`.
    #[inline(always)]
    pub fn narrow(self, start: u64, end: u64) -> Self {
        let spread = self.high.minus(self.low).into();
        let rank = |position: u64| {
            let offset = (u128::from(position) << (W::BITS - self.unused) >> 32).min(spread.into());
            W::truncate(self.low.into() + offset as u64)
        };
        Self::new(rank(start), rank(end))
    }
}
