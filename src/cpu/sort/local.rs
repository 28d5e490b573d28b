//! Sorts what fits one core's cache: a counting pass cuts it into leaves, and a crowded bin gets another.

use super::bounds::Bounds;
use super::columns::{Part, Record, Sink};
use super::leaf;
use super::network::{self, Words};
use crate::Item;
use crate::cpu::cache;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

const MOST_BINS: usize = 1024;

/// One worker's memory, in which it can sort up to [`capacity`](Self::capacity) records.
pub struct Desk<'a, W, V> {
    /// Twice the capacity: passes go from one half to the other.
    pub records: &'a mut [Record<W, V>],
    pub digits: &'a mut [u16],
}

impl<W: Word, V: Item> Desk<'_, W, V> {
    pub fn capacity(&self) -> usize {
        self.digits.len()
    }

    pub fn sort(&mut self, order: Order<W>, part: Part<W, V>, local: &mut Local) {
        part.source().read(order, self.records);
        self.finish(order, part.len(), part.sink, local);
    }

    /// Sorts the first `len` records, and writes as many as fit `sink`.
    pub fn finish(&mut self, order: Order<W>, len: usize, sink: Sink<W, V>, local: &mut Local) {
        let (records, spare) = self.records[..2 * len].split_at_mut(len);
        local.sort(order, records, spare, self.digits, sink);
    }
}

/// What a thread keeps from one sort to the next.
pub struct Local {
    words: Words,
    /// The most records in a leaf.
    leaf: usize,
}

impl Local {
    pub fn new() -> Self {
        Self { words: Words([0; _]), leaf: network::capacity() }
    }

    fn sort<W: Word, V: Item>(
        &mut self,
        order: Order<W>,
        records: &mut [Record<W, V>],
        spare: &mut [Record<W, V>],
        digits: &mut [u16],
        mut sink: Sink<W, V>,
    ) {
        let rank = |record: &Record<W, V>| record.code & order.compared;
        if records.len() < 2 || records.len() > self.leaf && put_in_order(records, rank) {
            return sink.write(order, records);
        }
        let bounds = Bounds::of(order, records);
        if records.len() <= self.leaf {
            return leaf::sort(order, records, bounds, &mut self.words, sink);
        }

        let bins = Bins::new(bounds, bounds.bits(order), records.len(), self.leaf);
        let (digits, mut ends) = (&mut digits[..records.len()], [0; MOST_BINS]);
        vectorized!(_ => bins.classify(order, records, digits));
        distribute(records, digits, bins.count, &mut ends, spare);
        if bins.exact {
            return sink.write(order, spare);
        }

        let (mut bin, mut start) = (0, 0);
        while sink.len() > 0 {
            // Small bins share a leaf.
            let more = ends[bin + 1..bins.count]
                .iter()
                .take_while(|&&end| end as usize <= start + self.leaf);
            let next = bin + 1 + more.count();
            let end = ends[next - 1] as usize;
            let (group, sink) = (&mut spare[start..end], sink.take(end - start));
            if group.len() > self.leaf {
                self.sort(order, group, &mut records[start..end], digits, sink);
            } else if !group.is_empty() {
                cache::prefetch_all(sink.keys);
                cache::prefetch_all(sink.values);
                leaf::sort(order, group, bins.bounds_of(bin, next), &mut self.words, sink);
            }
            (bin, start) = (next, end);
        }
    }
}

/// Whether `records` were in order, or in strict reverse order and now are in order.
fn put_in_order<R, W: Ord>(records: &mut [R], rank: impl Fn(&R) -> W) -> bool {
    if records.is_sorted_by(|a, b| rank(a) > rank(b)) {
        records.reverse();
        return true;
    }
    records.is_sorted_by_key(rank)
}

/// Equal slices of a range of ranks. Their number need not be a power of two.
#[derive(Clone, Copy)]
struct Bins<W> {
    bounds: Bounds<W>,
    /// How many bins the whole range of positions would have.
    scale: u32,
    count: usize,
    /// Whether each bin has just one rank.
    exact: bool,
}

impl<W: Word> Bins<W> {
    fn new(bounds: Bounds<W>, bits: u32, len: usize, leaf: usize) -> Self {
        let top = bounds.position(bounds.high) >> 16;
        let exact = bits <= MOST_BINS.min(len).ilog2();
        // Evenly spread keys should fill most of a leaf from a whole number of bins, and rarely
        // overflow it. Uneven ones need enough bins to make headway.
        let leaves = len.div_ceil(leaf - 5 * leaf.isqrt() / 2);
        let wanted = (leaves * ((len / 16).min(256) / leaves).max(1)).clamp(4, MOST_BINS) as u32;
        let scale = if exact { 1 << bits } else { (wanted << 16) / (top + 1) };
        Self { bounds, scale, count: ((top * scale) >> 16) as usize + 1, exact }
    }

    #[inline(always)]
    fn classify<V: Item>(self, order: Order<W>, records: &[Record<W, V>], digits: &mut [u16]) {
        for (digit, record) in digits.iter_mut().zip(records) {
            let position = self.bounds.position(record.code & order.compared) >> 16;
            *digit = ((position * self.scale) >> 16) as u16;
        }
    }

    fn bounds_of(self, start: usize, end: usize) -> Bounds<W> {
        let position = |bin: usize| ((bin as u32) << 16).div_ceil(self.scale);
        self.bounds.narrow(position(start), position(end))
    }
}

/// A stable counting sort by digits below `count`, which leaves where each bin ends.
#[inline(never)]
fn distribute<R: Copy>(
    records: &[R],
    digits: &[u16],
    count: usize,
    ends: &mut [u32; MOST_BINS],
    output: &mut [R],
) {
    for &digit in digits {
        ends[usize::from(digit) % MOST_BINS] += 1;
    }
    let mut start = 0;
    for end in &mut ends[..count] {
        (*end, start) = (start, start + *end);
    }
    for (&record, &digit) in records.iter().zip(digits) {
        let end = &mut ends[usize::from(digit) % MOST_BINS];
        output[*end as usize] = record;
        *end += 1;
    }
}
