//! A sort's memory: how much a capacity needs, and how a run divides it between its workers.

use std::sync::LazyLock;
use std::thread::available_parallelism;

use super::columns::{Record, take_mut};
use super::crew::Crew;
use super::local::Desk;
use super::network::MOST_WORDS;
use super::short;
use super::stripe::{Room, block_len};
use crate::cpu::arena::Arena;
use crate::cpu::cache::LINE;
use crate::cpu::order::Order;
use crate::cpu::tiles;
use crate::element::Word;
use crate::{Error, Item, Result};

/// The records that pay for a worker.
const WORKER_LEN: usize = 8192;

/// Dealing what one desk could sort is extra work, which only this many workers make up for.
const FEWEST_SHARING: usize = 4;
const SHARED_LEN: usize = FEWEST_SHARING * WORKER_LEN;

static CORES: LazyLock<usize> = LazyLock::new(|| available_parallelism().map_or(1, usize::from));

/// How many workers should sort `len` records.
pub fn workers(len: usize, record: usize, segmented: bool) -> usize {
    let workers = if len < SHARED_LEN { 1 } else { tiles::workers(len / WORKER_LEN) };
    if segmented || workers >= FEWEST_SHARING || len > 3 * small_desk(record) { workers } else { 1 }
}

/// The sizes that follow from a capacity, all of which grow with it.
#[derive(Clone, Copy)]
pub struct Sizes {
    /// The bytes in a record.
    record: usize,
    /// The capacity of all desks together.
    desks: usize,
    /// The records that can be dealt.
    room: usize,
}

/// The capacity of the largest desk.
const fn large_desk(record: usize) -> usize {
    let len = (896 << 10) / if record < 4 { 4 } else { record };
    if len < 4 * MOST_WORDS { 4 * MOST_WORDS } else { len }
}

/// The capacity of the smallest, unless it holds a whole run.
pub const fn small_desk(record: usize) -> usize {
    large_desk(record) / 4
}

impl Sizes {
    #[inline]
    pub fn new(record: usize, capacity: usize) -> Result<Self> {
        if short::takes(capacity, record) {
            return Ok(Self { record, desks: 0, room: 0 });
        }
        let bytes = capacity.checked_mul(record).filter(|&bytes| bytes < isize::MAX as usize / 2);
        let budget = (15 << 20) + bytes.ok_or(Error::OutOfMemory { bytes: usize::MAX })? / 40;
        let desks = (budget / (2 * record + size_of::<u16>())).max(small_desk(record));
        let workers = if capacity < SHARED_LEN { 1 } else { (capacity / WORKER_LEN).min(*CORES) };
        let shared = workers >= FEWEST_SHARING;
        let wanted = if shared { capacity.max(workers * small_desk(record)) } else { capacity };
        let room = if shared || capacity > small_desk(record) { capacity } else { 0 };
        Ok(Self { record, desks: desks.min(wanted), room })
    }

    /// For work that never deals.
    pub fn without_room(self) -> Self {
        Self { room: 0, ..self }
    }

    /// The bytes of the desks' records and digits, and of the room's records, tags and blocks.
    #[inline]
    fn pieces(self) -> [usize; 5] {
        let blocks = self.room / block_len(self.record);
        [
            2 * self.desks * self.record,
            2 * self.desks,
            self.room * self.record,
            2 * blocks,
            4 * blocks,
        ]
    }

    /// The desk with which each of `workers` can deal `len` records into buckets that fit it.
    fn desk_for(self, len: usize, workers: usize) -> usize {
        if self.desks <= small_desk(self.record) {
            return self.desks;
        }
        let needed = (len * block_len(self.record)).isqrt();
        let desk = needed.max(self.desks / workers);
        // So that every desk starts on a cache line.
        let desk = if workers > 1 { desk / LINE * LINE } else { desk };
        desk.clamp(small_desk(self.record), large_desk(self.record)).min(self.desks)
    }
}

pub struct Scratch {
    sizes: Sizes,
    pub arena: Arena,
}

impl Scratch {
    #[inline]
    pub fn new(sizes: Sizes) -> Result<Self> {
        let bytes = sizes.pieces().map(|bytes| bytes.next_multiple_of(LINE)).iter().sum();
        Ok(Self { sizes, arena: Arena::new(bytes)? })
    }

    /// Lends `work` up to `workers` workers who can sort `len` records together.
    pub fn with_crew<W: Word, V: Item>(
        &mut self,
        order: Order<W>,
        len: usize,
        workers: usize,
        work: impl FnOnce(Crew<W, V>),
    ) {
        let mut bytes = self.arena.bytes();
        let [records, digits, room, tags, blocks] = self
            .sizes
            .pieces()
            .map(|len| &mut take_mut(&mut bytes, len.next_multiple_of(LINE))[..len]);
        let (records, digits) = (
            bytemuck::cast_slice_mut::<_, Record<W, V>>(records),
            bytemuck::cast_slice_mut(digits),
        );
        let room = Room {
            records: bytemuck::cast_slice_mut(room),
            tags: bytemuck::cast_slice_mut(tags),
            blocks: bytemuck::cast_slice_mut(blocks),
        };
        let workers = tiles::workers(workers);
        // A small plan has desks for few workers.
        let workers = workers.min(self.sizes.desks / small_desk(self.sizes.record)).max(1);
        let desk = self.sizes.desk_for(len, workers);
        if workers == 1 {
            let desks =
                &mut [Desk { records: &mut records[..2 * desk], digits: &mut digits[..desk] }];
            return work(Crew { order, desks, room });
        }
        let desks = records.chunks_exact_mut(2 * desk).zip(digits.chunks_exact_mut(desk));
        let desks = &mut desks
            .take(workers)
            .map(|(records, digits)| Desk { records, digits })
            .collect::<Vec<_>>();
        work(Crew { order, desks, room });
    }
}
