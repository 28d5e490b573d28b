//! Equal slices of a range of ranks, each of which should hold about a leaf.

use super::bounds::Bounds;
use super::columns::Record;
use crate::Item;
use crate::cpu::cache;
use crate::cpu::order::Order;
use crate::element::Word;

pub const MOST_BINS: usize = 1024;

/// Their number need not be a power of two, so leaves can be nearly full at any length.
#[derive(Clone, Copy)]
pub struct Bins<W> {
    order: Order<W>,
    bounds: Bounds<W>,
    /// How many bins the whole range of positions would have.
    scale: u32,
    pub count: usize,
    /// Whether each bin has just one rank.
    pub exact: bool,
}

/// How many leaves `len` evenly spread records fill, with room for chance.
pub fn leaves(len: usize, leaf: usize) -> usize {
    len.div_ceil(leaf - 5 * leaf.isqrt() / 2)
}

impl<W: Word> Bins<W> {
    /// About `wanted` bins for `len` records, or one for each rank if that is not too many.
    pub fn new(order: Order<W>, bounds: Bounds<W>, len: usize, wanted: usize) -> Self {
        let (bits, top) = (bounds.bits(order), bounds.position(bounds.high) >> 16);
        let exact = bits <= MOST_BINS.min(len).ilog2();
        let wanted = wanted.clamp(4, MOST_BINS) as u32;
        let scale = if exact { 1 << bits } else { (wanted << 16) / (top + 1) };
        Self { order, bounds, scale, count: ((top * scale) >> 16) as usize + 1, exact }
    }

    #[inline(always)]
    pub fn classify<V: Item>(self, records: &[Record<W, V>], digits: &mut [u16]) {
        for (digit, record) in digits.iter_mut().zip(records) {
            let position = self.bounds.position(record.code & self.order.compared) >> 16;
            *digit = ((position * self.scale) >> 16) as u16;
        }
    }

    /// Bounds on the ranks in the bins `start..end`.
    pub fn bounds_of(self, start: usize, end: usize) -> Bounds<W> {
        let position = |bin: usize| u64::from(((bin as u32) << 16).div_ceil(self.scale)) << 16;
        self.bounds.narrow(position(start), position(end))
    }
}

/// Calls `step` with each record and its digit, four to a turn of the loop, until it returns `None`.
/// Meanwhile it fetches as many bytes from `ahead`: slowly, since a burst would stall the loop.
#[inline(always)]
pub fn for_digits<R: Copy>(
    records: &[R],
    digits: &[u16],
    mut ahead: *const u8,
    mut step: impl FnMut(R, usize) -> Option<()>,
) -> Option<()> {
    let (records, last_records) = records.as_chunks::<4>();
    for (records, digits) in records.iter().zip(digits.as_chunks::<4>().0) {
        cache::prefetch(ahead);
        ahead = ahead.wrapping_add(size_of_val(records).min(cache::LINE));
        step(records[0], digits[0].into())?;
        step(records[1], digits[1].into())?;
        step(records[2], digits[2].into())?;
        step(records[3], digits[3].into())?;
    }
    let mut last = last_records.iter().zip(&digits[4 * records.len()..]);
    last.try_for_each(|(&record, &digit)| step(record, digit.into()))
}

/// Appends each record to its bin, whose end in `output` is in `ends`. Fails if one would leave `output`.
#[inline(never)]
pub fn distribute<R: Copy>(
    records: &[R],
    digits: &[u16],
    ahead: *const u8,
    ends: &mut [u32; MOST_BINS],
    output: &mut [R],
) -> Option<()> {
    for_digits(records, digits, ahead, |record, digit| {
        let end = ends[digit % MOST_BINS];
        *output.get_mut(end as usize)? = record;
        ends[digit % MOST_BINS] = end + 1;
        Some(())
    })
}
