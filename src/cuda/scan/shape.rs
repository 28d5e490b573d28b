//! Tile shapes, grids and scratch sizes, as pure functions of the work and the device.

use crate::cuda::KernelPath;
use crate::cuda::abi::scan::*;
use crate::cuda::device::Limits;

/// Which kernel body runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    Scan,
    SegmentedScan,
    Reduce,
    SegmentedReduce,
    Compact,
    Runs,
    Filter,
    Find,
}

/// What a plan's kernel does, as far as its shape depends on it.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub body: Body,
    /// The size of an input item.
    pub item_bytes: usize,
    /// The size of an item in the frame, or zero if there are none.
    pub frame_bytes: u32,
    /// The words that a tile posts for other tiles, at most.
    pub carry_words: u32,
    /// Whether a segmented reduction keeps an index beside each value.
    pub parks_indices: bool,
    /// Whether staged keys are still needed once the marks are listed.
    pub writes_keys: bool,
}

/// The words of a count across tiles.
pub const TALLY_WORDS: u32 = 2;

/// The words of a value with this layout and its flag.
pub fn carry_words(value: std::alloc::Layout) -> u32 {
    (value.size() + 4).next_multiple_of(value.align().max(4)) as u32 / 4
}

/// The launch for one run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: u32,
    pub layout: Layout,
}

/// What was found to be fastest.
#[derive(Clone, Copy, Debug)]
struct Tuning {
    threads: u32,
    /// The shared memory for the largest tile.
    shared_bytes: u32,
    /// Tiles stay small until there are this many.
    spread: u32,
    /// The fewest positions that are worth a thread of another tile.
    least_per_thread: u32,
    /// How far ahead L2 is filled. Much further, and lines are evicted before their use.
    ahead_bytes: u32,
    /// The largest grid of the kernels whose blocks take many tiles each.
    most_blocks: u32,
}

/// The shapes of one plan's runs. They depend on a run's length and not on the plan's capacity,
/// so neither does the order in which floats are added.
#[derive(Clone, Copy, Debug)]
pub struct Shaper {
    work: Work,
    tuning: Tuning,
}

impl Work {
    /// Work on items of this size, which keeps none in its frame and posts only a count.
    pub fn new(body: Body, item_bytes: usize) -> Self {
        let carry_words = TALLY_WORDS;
        Self {
            body,
            item_bytes,
            frame_bytes: 0,
            carry_words,
            parks_indices: false,
            writes_keys: false,
        }
    }

    fn has_list(&self, marks: &Marks) -> bool {
        match self.body {
            Body::Compact | Body::Runs | Body::Filter => true,
            Body::SegmentedReduce => marks.source != MARKS_OFFSETS,
            _ => false,
        }
    }

    /// The bits for each position that are loaded beside the frame.
    fn staged_bits(&self, marks: &Marks) -> u32 {
        match marks.source {
            MARKS_FLAGS | MARKS_KEYS => marks.bits,
            _ if self.item_bytes < self.frame_bytes as usize => 8 * self.item_bytes as u32,
            _ => 0,
        }
    }

    /// A thread has `step * k + first` positions: an odd number of packs, if it works on packs.
    fn per_thread_steps(&self) -> (u32, u32) {
        let pack = match self.body {
            Body::Compact | Body::Runs | Body::Filter | Body::Find => return (1, 1),
            _ if VECTOR_BYTES.is_multiple_of(self.frame_bytes) => VECTOR_BYTES / self.frame_bytes,
            _ => 1,
        };
        (pack, 2 * pack)
    }

    /// Places the parts of a tile in shared memory, and returns their total size too.
    fn layout(&self, marks: &Marks, threads: u32, per_thread: u32) -> (Layout, u32) {
        const ALIGNMENT: u32 = 128;
        let frame = threads * per_thread;
        let mut end = frame * self.frame_bytes;
        let mut place = |wanted: bool, bytes: u32| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = if wanted { start + bytes } else { end };
            start
        };
        let has_bitmap = marks.source != MARKS_NONE || self.body == Body::Filter;
        let bitmap_at = place(has_bitmap, frame / 8 + 8);
        let parked_at = place(self.parks_indices, 2 * frame);

        // One key before the tile is staged too, and a word of marks after it.
        let staged_bytes = (frame + 64) * self.staged_bits(marks) / 8;
        let list_bytes = u32::from(self.has_list(marks)) * 2 * (frame + frame / LIST_ROW * 2);
        let list_start = if self.writes_keys { staged_bytes.next_multiple_of(4) } else { 0 };
        let bytes = staged_bytes.max(list_start + list_bytes);
        let staged_at = place(bytes > 0, ALIGNMENT + bytes) + ALIGNMENT;
        let list_at = staged_at + list_start;
        (Layout { per_thread, ahead: 0, staged_at, bitmap_at, list_at, parked_at }, end)
    }

    /// The bits for each position that a tile fetches ahead.
    fn fetched_bits(&self, marks: &Marks) -> usize {
        let marks = if marks.source == MARKS_OFFSETS { 0 } else { marks.bits as usize };
        marks
            + if matches!(self.body, Body::Compact | Body::Runs) { 0 } else { 8 * self.item_bytes }
    }
}

impl Shaper {
    pub fn new(work: Work, limits: Limits) -> Self {
        let blocks_per_multiprocessor = match work.body {
            Body::Scan | Body::SegmentedScan => 3,
            Body::Reduce | Body::SegmentedReduce => 4,
            Body::Runs | Body::Filter => 5,
            Body::Compact | Body::Find => 6,
        };
        let share = match limits.path {
            KernelPath::Tuned => limits.path.shared_bytes() / blocks_per_multiprocessor,
            KernelPath::Portable => limits.path.shared_bytes() / 2,
        };
        // The driver takes 1 KiB for each block, and the kernels keep a few carries.
        let shared_bytes = share - 1024 - 512 - 10 * work.frame_bytes;
        let tuning = Tuning {
            threads: MOST_THREADS,
            shared_bytes,
            spread: limits.multiprocessors,
            least_per_thread: 8,
            ahead_bytes: limits.l2_bytes / 16,
            most_blocks: 8 * limits.multiprocessors,
        };
        Self { work, tuning }
    }

    /// The shape for `len` items with these marks.
    pub fn shape(&self, len: usize, marks: &Marks) -> Shape {
        let Self { work, tuning } = self;
        let (threads, most) = self.largest(marks);
        let (positions, margin) = positions(len, marks);
        let needed =
            |tiles: u32| (positions.div_ceil(tiles.into()) + margin).div_ceil(threads.into());
        // One tile needs no ticket and no look-back, which is worth more than the parallelism.
        let wanted = match needed(1) {
            all if all <= most.into() => all as u32,
            _ => needed(tuning.spread).max(tuning.least_per_thread.into()).min(most.into()) as u32,
        };
        let (first, step) = work.per_thread_steps();
        let per_thread = first + wanted.saturating_sub(first).next_multiple_of(step);

        let (layout, shared_bytes) = work.layout(marks, threads, per_thread);
        let frame = threads * per_thread;
        let ahead =
            8 * tuning.ahead_bytes as usize / (frame as usize * work.fetched_bits(marks)).max(1);
        let blocks = self.blocks(positions.div_ceil(u64::from(frame) - margin)) as u32;
        Shape { blocks, threads, shared_bytes, layout: Layout { ahead: ahead as u32, ..layout } }
    }

    /// The most blocks of any run of up to `capacity` items and as many segments.
    pub fn most_blocks(&self, capacity: usize) -> u64 {
        let keys = Marks { source: MARKS_KEYS, bits: 64, ..Marks::default() };
        let offset_count = (capacity as u64).saturating_add(1);
        let offsets = Marks { source: MARKS_OFFSETS, offset_count, ..keys };
        let most = |marks: Marks| {
            let ((threads, per_thread), (positions, margin)) =
                (self.largest(&marks), positions(capacity, &marks));
            let tiles = positions.div_ceil(u64::from(threads * per_thread) - margin);
            self.blocks(tiles.max(self.tuning.spread.into()))
        };
        match self.work.body {
            Body::SegmentedScan | Body::SegmentedReduce => most(keys).max(most(offsets)),
            Body::Compact => most(Marks { source: MARKS_FLAGS, bits: 32, ..keys }),
            Body::Runs => most(Marks { bits: 8 * self.work.item_bytes as u32, ..keys }),
            Body::Scan | Body::Reduce | Body::Filter | Body::Find => most(Marks::default()),
        }
    }

    /// The words that a run of this many blocks may post.
    pub fn words(&self, blocks: u64) -> u64 {
        (blocks + blocks / u64::from(GROUP_TILES)).saturating_mul(self.work.carry_words.into())
    }

    /// Whether a run is long enough to repay a launch that places all its tiles among the offsets.
    pub fn lists_splits(&self, shape: &Shape, marks: &Marks) -> bool {
        marks.source == MARKS_OFFSETS && shape.blocks > 4 * self.tuning.spread
    }

    fn blocks(&self, tiles: u64) -> u64 {
        match self.work.body {
            Body::Reduce | Body::Find => tiles.clamp(1, self.tuning.most_blocks.into()),
            _ => tiles.max(1),
        }
    }

    /// The threads, and the positions for each, of the largest tile.
    fn largest(&self, marks: &Marks) -> (u32, u32) {
        /// Two warps look back at once.
        const FEWEST_THREADS: u32 = 64;
        /// Positions are listed as `u16`.
        const MOST_POSITIONS: u32 = u16::MAX as u32;

        let Self { work, tuning } = self;
        let (first, step) = work.per_thread_steps();
        let bytes = |threads, per_thread| work.layout(marks, threads, per_thread).1;
        let mut threads = tuning.threads;
        while threads > FEWEST_THREADS && bytes(threads, first) > tuning.shared_bytes {
            threads /= 2;
        }
        let most_steps = match work.body {
            Body::Find => 31,
            _ => (MOST_POSITIONS / threads - first) / step,
        };
        // The size is linear in the steps but for rounding, so the estimate is at most a little high.
        let least = bytes(threads, first);
        let growth = (bytes(threads, first + most_steps * step) - least) / most_steps;
        let spare = tuning.shared_bytes.saturating_sub(least);
        let mut steps = spare.checked_div(growth).map_or(most_steps, |steps| steps.min(most_steps));
        while steps > 0 && bytes(threads, first + steps * step) > tuning.shared_bytes {
            steps -= 1;
        }
        (threads, first + steps * step)
    }
}

/// The length of the sequence that tiles cut, and how much of each frame they must leave free.
fn positions(len: usize, marks: &Marks) -> (u64, u64) {
    let margin = if marks.source == MARKS_OFFSETS { FRAME_ALIGNMENT } else { 0 };
    ((len as u64).saturating_add(marks.offset_count), margin.into())
}
