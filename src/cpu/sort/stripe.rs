//! Deals a stretch of the input into buckets, in one read and with no count beforehand.
//!
//! Each bucket has a tray in the cache. A full tray is appended to the scratch as a block, with a tag
//! that names its bucket, so main memory sees only sequential writes.

use super::bins::for_digits;
use super::buckets::{Buckets, MOST_BUCKETS};
use super::columns::{Record, Source, take_mut};
use super::local::Desk;
use crate::Item;
use crate::cpu::cache::{self, Fence};
use crate::cpu::order::Order;
use crate::element::Word;

/// The records in a tray, and so in a block: a power of two.
pub const fn block_len(record_bytes: usize) -> usize {
    if record_bytes < 1024 { 1024 / record_bytes.next_power_of_two() } else { 1 }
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

/// Some records of a bucket.
pub struct Block<'a, R> {
    pub records: &'a [R],
    /// Where a later block is, for the reader of this one to fetch.
    pub ahead: *const u8,
}

impl<'a, R> Block<'a, R> {
    pub fn fetch_ahead(self) -> &'a [R] {
        cache::prefetch_as(self.records, self.ahead);
        self.records
    }
}

pub struct Stripe<'a, R> {
    room: Room<'a, R>,
    /// Once dealt, one more than there are buckets.
    starts: Vec<Start>,
}

impl<'a, W: Word, V: Item> Stripe<'a, Record<W, V>> {
    const BLOCK: usize = Room::<Record<W, V>>::BLOCK;

    pub fn new(room: Room<'a, Record<W, V>>) -> Self {
        Self { room, starts: Vec::new() }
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
        let mut ends: [u32; MOST_BUCKETS] =
            std::array::from_fn(|bucket| (bucket * Self::BLOCK) as u32);
        let (mut filled, mut cells) = (0, vec![0; batch]);
        let (len, _fence) = (source.keys.len(), Fence);
        for start in (0..len).step_by(batch) {
            let ahead = source.keys.as_ptr().wrapping_add(start + 2 * batch).cast();
            let staged = source.narrow(start..len.min(start + batch)).records(order, staged);
            buckets.classify(order, staged, &mut cells, digits);
            fill_trays(staged, digits, ahead, &mut ends, trays, &mut |bucket, tray| {
                self.append(filled, bucket, tray, stream);
                filled += 1;
            });
        }
        self.index(filled, &ends[..buckets.count], trays);
    }

    /// Appends a full tray as block number `block`.
    fn append(&mut self, block: usize, bucket: usize, tray: &[Record<W, V>], stream: bool) {
        self.room.tags[block] = bucket as u16;
        let block = &mut self.room.records[block * Self::BLOCK..][..Self::BLOCK];
        if stream {
            // SAFETY: each block is written once, and `deal` fences before any is read.
            unsafe {
                cache::stream_all(bytemuck::cast_slice(tray), bytemuck::cast_slice_mut(block))
            };
        } else {
            block.copy_from_slice(tray);
        }
    }

    /// Empties the trays after the `filled` blocks, and lists those by bucket.
    fn index(&mut self, filled: usize, ends: &[u32], trays: &[Record<W, V>]) {
        let (tags, mut next) = (&self.room.tags[..filled], [0; MOST_BUCKETS]);
        tags.iter().for_each(|&tag| next[usize::from(tag)] += 1);
        self.starts = vec![Start::default(); ends.len() + 1];
        self.starts[0] = Start { block: 0, rest: filled * Self::BLOCK };
        for bucket in 0..ends.len() {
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

    /// The records of `bucket`, in the order that they had, a block or less at a time.
    pub fn blocks(&self, bucket: usize) -> impl Iterator<Item = Block<'_, Record<W, V>>> {
        const AHEAD: usize = 2;
        const TOUCHED: usize = 32;
        let (start, end) = (self.starts[bucket], self.starts[bucket + 1]);
        let blocks = &self.room.blocks[start.block..end.block];
        let records = move |index: usize| match blocks.get(index) {
            Some(&block) => &self.room.records[block as usize * Self::BLOCK..][..Self::BLOCK],
            None => &self.room.records[start.rest..end.rest],
        };
        let touch = move |from: usize| {
            (from..from + TOUCHED)
                .for_each(|index| cache::prefetch(records(index).as_ptr().cast()));
        };
        touch(0);
        (0..AHEAD).for_each(|index| cache::prefetch_all(records(index)));
        (0..blocks.len() + 1).map(move |index| {
            // Each block is on another page. Looking many up at once lets the misses overlap.
            if (index + AHEAD).is_multiple_of(TOUCHED) {
                touch(index + AHEAD);
            }
            Block { records: records(index), ahead: records(index + AHEAD).as_ptr().cast() }
        })
    }
}

/// Puts each record in its bucket's tray, and gives each tray that fills to `flush`.
#[inline(never)]
fn fill_trays<R: Copy>(
    records: &[R],
    digits: &[u16],
    ahead: *const u8,
    ends: &mut [u32; MOST_BUCKETS],
    trays: &mut [R],
    flush: &mut dyn FnMut(usize, &[R]),
) {
    #[cold]
    fn full<R>(bucket: usize, trays: &[R], flush: &mut dyn FnMut(usize, &[R])) -> u32 {
        flush(bucket, &trays[bucket * Room::<R>::BLOCK..][..Room::<R>::BLOCK]);
        (bucket * Room::<R>::BLOCK) as u32
    }
    // Keys that are nearly in order would each wait on the same counter.
    let (first, digits) = (digits[0], &digits[..records.len()]);
    if digits.last() == Some(&first)
        && digits.iter().fold(true, |same, &digit| same & (digit == first))
    {
        let (bucket, mut records) = (usize::from(first), records);
        while !records.is_empty() {
            let free = &mut trays[ends[bucket] as usize..(bucket + 1) * Room::<R>::BLOCK];
            let (some, rest) = records.split_at(free.len().min(records.len()));
            free[..some.len()].copy_from_slice(some);
            let fills = some.len() == free.len();
            ends[bucket] =
                if fills { full(bucket, trays, flush) } else { ends[bucket] + some.len() as u32 };
            records = rest;
        }
        return;
    }
    for_digits(
        records,
        digits,
        ahead,
        #[inline(always)]
        |record, digit| {
            let bucket = digit % MOST_BUCKETS;
            let mut end = ends[bucket];
            trays[end as usize] = record;
            end += 1;
            ends[bucket] = if end.is_multiple_of(Room::<R>::BLOCK as u32) {
                full(bucket, trays, flush)
            } else {
                end
            };
            Some(())
        },
    );
}
