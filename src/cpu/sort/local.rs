//! Sorts what fits one core's cache: a counting pass cuts it into leaves, and a crowded bin gets another.

use super::bins::{self, Bins, MOST_BINS, distribute};
use super::bounds::Bounds;
use super::columns::{Part, Record, Sink};
use super::leaf;
use super::network::{self, Words};
use super::pivot;
use crate::Item;
use crate::cpu::cache;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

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
    pub words: Words,
    /// The most records in a leaf.
    pub leaf: usize,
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
        let bounds = Bounds::of(order, records);
        if bounds.low >= bounds.high {
            return sink.write(order, records);
        } else if records.len() <= self.leaf {
            return leaf::sort(order, records, bounds, &mut self.words, sink);
        } else if let Some((start, end)) = pivot::split(order, records, spare) {
            for group in [0..start, start..end, end..records.len()] {
                let sink = sink.take(group.len());
                self.sort(order, &mut spare[group.clone()], &mut records[group], digits, sink);
            }
            return;
        }

        // Even keys fill a leaf from a whole number of bins. Uneven ones need enough to make headway.
        let (len, digits) = (records.len(), &mut digits[..records.len()]);
        let leaves = bins::leaves(len, self.leaf);
        let bins = Bins::new(order, bounds, len, leaves * ((len / 8).min(1024) / leaves).max(1));
        vectorized!(_ => bins.classify(records, digits));
        let mut ends = starts(digits, bins.count);
        distribute(records, digits, spare.as_ptr().cast(), &mut ends, spare)
            .expect("the bins were counted");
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
            self.sort_bin(
                order,
                group,
                bins.bounds_of(bin, next),
                &mut records[start..end],
                digits,
                sink,
            );
            (bin, start) = (next, end);
        }
    }

    /// Sorts records whose ranks are within `bounds`, and which most likely make a leaf.
    #[inline(always)]
    pub fn sort_bin<W: Word, V: Item>(
        &mut self,
        order: Order<W>,
        records: &mut [Record<W, V>],
        bounds: Bounds<W>,
        spare: &mut [Record<W, V>],
        digits: &mut [u16],
        sink: Sink<W, V>,
    ) {
        if records.len() > self.leaf {
            self.sort(order, records, spare, digits, sink);
        } else if !records.is_empty() {
            cache::prefetch_all(sink.keys);
            cache::prefetch_all(sink.values);
            leaf::sort(order, records, bounds, &mut self.words, sink);
        }
    }
}

/// Where each of the first `count` bins starts.
#[inline(never)]
fn starts(digits: &[u16], count: usize) -> [u32; MOST_BINS] {
    let mut starts = [0; MOST_BINS];
    for &digit in digits {
        starts[usize::from(digit) % MOST_BINS] += 1;
    }
    let mut total = 0;
    for start in &mut starts[..count] {
        (*start, total) = (total, total + *start);
    }
    starts
}
