//! Deals a stretch of the input into buckets, in one read and with no count beforehand.
//!
//! Each bucket has a tray in the cache. A full tray is appended to the scratch as a block, with a tag
//! that names its bucket, so main memory sees only sequential writes.

use super::buckets::{Buckets, MOST_BUCKETS};
use super::columns::{Record, Source, take_mut};
use super::local::Desk;
use crate::Item;
use crate::cpu::cache;
use crate::cpu::order::Order;
use crate::element::Word;

/// The records in a tray, and so in a block: a power of two.
pub const fn block_len(record_bytes: usize) -> usize {
    if record_bytes < 512 { 512 / record_bytes.next_power_of_two() } else { 1 }
}

/// Scratch for dealing as many records as it has.
pub struct Room<'a, R> {
    pub records: &'a mut [R],
    /// The bucket of each block.
    pub tags: &'a mut [u16],
    /// The blocks, listed by bucket.
    pub blocks: &'a mut [u32],
}

impl<R> Room<'_, R> {
    pub const BLOCK: usize = block_len(size_of::<R>());

    pub fn reborrow(&mut self) -> Room<'_, R> {
        Room { records: self.records, tags: self.tags, blocks: self.blocks }
    }

    /// Splits off the room for `len` records.
    pub fn take(&mut self, len: usize) -> Self {
        Self {
            records: take_mut(&mut self.records, len),
            tags: take_mut(&mut self.tags, len / Self::BLOCK),
            blocks: take_mut(&mut self.blocks, len / Self::BLOCK),
        }
    }
}

/// Where a bucket's records start.
#[derive(Clone, Copy, Default)]
struct Start {
    /// In the list of blocks.
    block: usize,
    /// In the records after the last block, which never filled their trays.
    rest: usize,
}

pub struct Stripe<'a, R> {
    room: Room<'a, R>,
    /// One more than there are buckets.
    starts: Vec<Start>,
}

impl<'a, W: Word, V: Item> Stripe<'a, Record<W, V>> {
    const BLOCK: usize = Room::<Record<W, V>>::BLOCK;

    pub fn new(room: Room<'a, Record<W, V>>, buckets: usize) -> Self {
        Self { room, starts: vec![Start::default(); buckets + 1] }
    }

    /// Deals `source`, which is as long as this stripe's room.
    pub fn deal(
        &mut self,
        order: Order<W>,
        source: Source<W, V>,
        buckets: &Buckets<W>,
        desk: &mut Desk<W, V>,
        stream: bool,
    ) {
        let batch = 2 * Self::BLOCK;
        let (trays, staged) = desk.records.split_at_mut(buckets.count * Self::BLOCK);
        let (staged, digits) = (&mut staged[..batch], &mut desk.digits[..batch]);
        let mut ends = std::array::from_fn(|bucket| (bucket * Self::BLOCK) as u32);
        let mut filled = 0;
        let mut append = |bucket: usize, tray: &[Record<W, V>]| {
            let block = &mut self.room.records[filled * Self::BLOCK..][..Self::BLOCK];
            if stream {
                // SAFETY: each block is written once, and the fence follows the loop.
                unsafe {
                    cache::stream(bytemuck::cast_slice(tray), bytemuck::cast_slice_mut(block))
                };
            } else {
                block.copy_from_slice(tray);
            }
            self.room.tags[filled] = bucket as u16;
            filled += 1;
        };
        let len = source.keys.len();
        for start in (0..len).step_by(batch) {
            let ahead = source.narrow(len.min(start + 2 * batch)..len.min(start + 3 * batch));
            cache::prefetch_all(ahead.keys);
            cache::prefetch_all(ahead.values.unwrap_or_default());
            let staged = &mut staged[..batch.min(len - start)];
            source.narrow(start..start + staged.len()).read(order, staged);
            buckets.classify(order, staged, digits);
            Self::fill_trays(staged, digits, &mut ends, trays, &mut append);
        }
        cache::fence();
        self.index(filled, &ends, trays);
    }

    #[inline(never)]
    fn fill_trays(
        records: &[Record<W, V>],
        digits: &[u16],
        ends: &mut [u32; MOST_BUCKETS],
        trays: &mut [Record<W, V>],
        append: &mut impl FnMut(usize, &[Record<W, V>]),
    ) {
        for (&record, &digit) in records.iter().zip(digits) {
            let bucket = usize::from(digit) % MOST_BUCKETS;
            let mut end = ends[bucket] as usize;
            trays[end] = record;
            end += 1;
            if end.is_multiple_of(Self::BLOCK) {
                end -= Self::BLOCK;
                append(bucket, &trays[end..][..Self::BLOCK]);
            }
            ends[bucket] = end as u32;
        }
    }

    /// Empties the trays after the `filled` blocks, and lists those by bucket.
    fn index(&mut self, filled: usize, ends: &[u32], trays: &[Record<W, V>]) {
        let (tags, mut next) = (&self.room.tags[..filled], [0; MOST_BUCKETS]);
        tags.iter().for_each(|&tag| next[usize::from(tag)] += 1);
        self.starts[0] = Start { block: 0, rest: filled * Self::BLOCK };
        for bucket in 0..self.starts.len() - 1 {
            let Start { block, rest } = self.starts[bucket];
            let tray = &trays[bucket * Self::BLOCK..ends[bucket] as usize];
            self.room.records[rest..][..tray.len()].copy_from_slice(tray);
            self.starts[bucket + 1] =
                Start { block: block + next[bucket], rest: rest + tray.len() };
            next[bucket] = block;
        }
        for (block, &tag) in tags.iter().enumerate() {
            self.room.blocks[next[usize::from(tag)]] = block as u32;
            next[usize::from(tag)] += 1;
        }
    }

    /// How many of this stripe's records are in `bucket`.
    pub fn len(&self, bucket: usize) -> usize {
        let (start, end) = (self.starts[bucket], self.starts[bucket + 1]);
        (end.block - start.block) * Self::BLOCK + end.rest - start.rest
    }

    /// Shows `visit` the records of `bucket`, in the order that they had.
    #[inline(always)]
    pub fn visit(&self, bucket: usize, mut visit: impl FnMut(&[Record<W, V>])) {
        const AHEAD: usize = 8;
        let (start, end) = (self.starts[bucket], self.starts[bucket + 1]);
        let (blocks, rest) =
            (&self.room.blocks[start.block..end.block], &self.room.records[start.rest..end.rest]);
        let records =
            |block: u32| &self.room.records[block as usize * Self::BLOCK..][..Self::BLOCK];
        cache::prefetch_all(rest);
        blocks.iter().take(AHEAD).for_each(|&block| cache::prefetch_all(records(block)));
        for (index, &block) in blocks.iter().enumerate() {
            blocks.get(index + AHEAD).inspect(|&&later| cache::prefetch_all(records(later)));
            visit(records(block));
        }
        visit(rest);
    }
}
