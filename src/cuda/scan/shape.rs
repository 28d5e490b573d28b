//! Tile shapes, grids and scratch sizes, as pure functions of the work and the device.
//!
//! A shape depends on a run's length and not on its plan's capacity, so neither does the order in
//! which floats are added.

use super::tuning::Tuning;
use super::work::{Body, Work};
use crate::cuda::abi::scan::*;
use crate::cuda::device::Limits;

/// The launch for one run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: u32,
    pub layout: Layout,
    /// Whether the run is long enough to repay a launch that places its tiles among the offsets.
    pub lists_splits: bool,
}

/// The choice of shapes for some work with one kind of marks.
pub struct Shaper<'a> {
    work: &'a Work,
    marks: &'a Marks,
    tuning: Tuning,
}

impl<'a> Shaper<'a> {
    pub fn new(work: &'a Work, marks: &'a Marks, limits: Limits) -> Self {
        Self { work, marks, tuning: Tuning::new(work, marks, limits) }
    }

    pub fn shape(&self, len: usize) -> Shape {
        let Self { work, marks, tuning } = self;
        let (threads, most) = self.largest();
        let needed = |tiles: u64| {
            (self.positions(len).div_ceil(tiles) + self.margin()).div_ceil(threads.into())
        };
        // One tile needs no ticket and no look-back.
        let wanted = match needed(1) {
            all if all <= most.min(tuning.most_alone.max(work.stride())).into() => all as u32,
            _ => needed(self.even_tiles(len, threads * most))
                .max(tuning.least_per_thread.into())
                .min(most.into()) as u32,
        };
        let per_thread = (wanted.div_ceil(work.stride()) | 1) * work.stride();
        let (layout, shared_bytes) = work.layout(marks, threads, per_thread);
        let frame = threads * per_thread;
        let blocks = self.blocks(self.tiles(len, frame)) as u32;

        let tile_bits = (frame as usize * work.loaded_bits(marks)).max(1);
        let in_tiles = |bytes: u32| (8 * bytes as usize / tile_bits) as u32;
        let (bytes, cached) = (len * work.item_bytes, tuning.cached_bytes as usize);
        let under_way = (blocks.min(tuning.resident_blocks) * frame) as usize * work.item_bytes;
        let layout = Layout {
            ahead: in_tiles(tuning.ahead_bytes),
            window: in_tiles(tuning.window_bytes),
            streams: (bytes > 2 * cached).into(),
            fetches_items: match work.body {
                Body::Compact if bytes <= cached / 4 => FETCH_ALL,
                Body::Compact if under_way <= cached => FETCH_DENSE,
                _ => FETCH_NONE,
            },
            ..layout
        };
        let lists_splits = marks.source == MARKS_OFFSETS && blocks > tuning.resident_blocks;
        Shape { blocks, threads, shared_bytes, layout, lists_splits }
    }

    fn most_blocks(&self, capacity: usize) -> u64 {
        let (threads, per_thread) = self.largest();
        self.blocks(self.even_tiles(capacity, threads * per_thread))
    }

    /// The length of the sequence that tiles cut.
    fn positions(&self, len: usize) -> u64 {
        (len as u64).saturating_add(self.marks.offset_count)
    }

    /// How much of each frame a tile leaves free.
    fn margin(&self) -> u64 {
        if self.marks.source == MARKS_OFFSETS { FRAME_ALIGNMENT.into() } else { 0 }
    }

    fn tiles(&self, len: usize, frame: u32) -> u64 {
        self.positions(len).div_ceil(u64::from(frame) - self.margin()).max(1)
    }

    /// The fewest tiles of at most `frame` positions that keep the device evenly busy to the end.
    fn even_tiles(&self, len: usize, frame: u32) -> u64 {
        self.tiles(len, frame).next_multiple_of(self.tuning.resident_blocks.into())
    }

    fn blocks(&self, tiles: u64) -> u64 {
        match self.work.body {
            Body::Reduce | Body::Find => tiles.min(self.tuning.resident_blocks.into()),
            _ => tiles,
        }
    }

    /// The threads, and the positions for each, of the largest tile.
    fn largest(&self) -> (u32, u32) {
        /// Two warps look back at once.
        const FEWEST_THREADS: u32 = 64;
        /// Positions are listed as `u16`.
        const MOST_POSITIONS: u32 = u16::MAX as u32;
        /// A search notices a match elsewhere only between tiles.
        const MOST_SEARCHED_BYTES: usize = 1 << 15;

        let (stride, budget) = (self.work.stride(), self.tuning.shared_bytes);
        let per_thread = |steps: u32| (2 * steps + 1) * stride;
        let bytes = |threads, steps| self.work.layout(self.marks, threads, per_thread(steps)).1;
        let mut threads = self.tuning.threads;
        while threads > FEWEST_THREADS && bytes(threads, 0) > budget {
            threads /= 2;
        }
        let positions = match self.work.body {
            Body::Find => (MOST_SEARCHED_BYTES / self.work.item_bytes.clamp(1, 4)) as u32,
            _ => MOST_POSITIONS,
        };
        let most = (positions / threads / stride - 1) / 2;

        // The size is linear in the steps but for rounding, so the estimate is at most a little high.
        let least = bytes(threads, 0);
        let growth = (bytes(threads, most) - least) / most;
        let mut steps =
            budget.saturating_sub(least).checked_div(growth).map_or(most, |steps| steps.min(most));
        while steps > 0 && bytes(threads, steps) > budget {
            steps -= 1;
        }
        (threads, per_thread(steps))
    }
}

/// The scratch that covers every run of a plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScratchSize {
    pub words: u64,
    pub splits: u64,
}

impl ScratchSize {
    /// For runs of this many blocks.
    pub fn of(work: &Work, marks: &Marks, blocks: u64) -> Self {
        let by_offsets = marks.source == MARKS_OFFSETS;
        let slots = blocks + blocks / u64::from(GROUP_TILES);
        let words = slots.saturating_mul(work.carry_words.into());
        Self { words, splits: if by_offsets { blocks + 1 } else { 0 } }
    }

    /// For up to `capacity` items and as many segments, and for the largest grid of a short run.
    pub fn for_capacity(work: &Work, limits: Limits, capacity: usize) -> Self {
        let sizes = work.dearest_marks(capacity).into_iter().map(|marks| {
            let blocks = Shaper::new(work, &marks, limits).most_blocks(capacity);
            Self::of(work, &marks, blocks.max(MOST_THREADS.into()))
        });
        sizes.fold(Self::default(), Self::covering)
    }

    pub fn covering(self, other: Self) -> Self {
        Self { words: self.words.max(other.words), splits: self.splits.max(other.splits) }
    }
}

#[cfg(test)]
mod tests;
