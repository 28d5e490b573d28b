//! What a kernel does, as far as the size and layout of its tiles depend on it.

use crate::cuda::abi::scan::*;
use crate::cuda::abi::units::VECTOR_BYTES;

/// Which kernel body runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Body {
    Scan,
    WideningScan,
    SegmentedScan,
    Reduce,
    SegmentedReduce,
    /// By flags, with the items left where they are.
    Compact,
    /// By flags, with the items in the frame.
    Partition,
    Runs,
    Filter,
    Find,
}

#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub body: Body,
    pub item_bytes: usize,
    /// The words that a tile posts for other tiles, at most.
    pub carry_words: u32,
    /// Whether a segmented reduction keeps an index beside each value.
    pub parks_indices: bool,
    /// Whether staged keys are still needed once the marks are listed.
    pub writes_keys: bool,
}

/// The words of a count across tiles.
pub const TALLY_WORDS: u32 = 2;

/// The words of a `T` and the flag that closes it.
pub fn carry_words<T>() -> u32 {
    (size_of::<T>() + 4).next_multiple_of(align_of::<T>().max(4)) as u32 / 4
}

impl Work {
    /// Work that posts only a count.
    pub fn new(body: Body, item_bytes: usize) -> Self {
        Self {
            body,
            item_bytes,
            carry_words: TALLY_WORDS,
            parks_indices: false,
            writes_keys: false,
        }
    }

    pub fn is_segmented(&self) -> bool {
        matches!(self.body, Body::SegmentedScan | Body::SegmentedReduce)
    }

    /// The size of an item in the frame, or zero if the frame holds none.
    pub fn frame_bytes(&self) -> u32 {
        match self.body {
            Body::Compact | Body::Runs | Body::Find => 0,
            Body::Filter if self.item_bytes > MOST_STAGED_BYTES as usize => 0,
            _ => self.item_bytes as u32,
        }
    }

    pub fn has_list(&self, marks: &Marks) -> bool {
        match self.body {
            Body::Compact | Body::Partition | Body::Runs | Body::Filter => true,
            Body::SegmentedReduce => marks.staged_bits() > 0,
            _ => false,
        }
    }

    /// The bits for each position that a tile is sure to read.
    pub fn loaded_bits(&self, marks: &Marks) -> usize {
        let items =
            if matches!(self.body, Body::Compact | Body::Runs) { 0 } else { self.item_bytes };
        8 * items + marks.staged_bits() as usize
    }

    /// A thread has an odd multiple of this many positions, which keeps the threads of a warp on
    /// different banks: a pack of the frame, or else a word of the list.
    pub fn stride(&self) -> u32 {
        match self.body {
            Body::Compact | Body::Partition | Body::Runs | Body::Filter | Body::Find => 2,
            _ if VECTOR_BYTES.is_multiple_of(self.frame_bytes()) => {
                VECTOR_BYTES / self.frame_bytes()
            }
            _ => 1,
        }
    }

    /// Places the parts of a tile in shared memory, and returns their total size too.
    pub fn layout(&self, marks: &Marks, threads: u32, per_thread: u32) -> (Layout, u32) {
        const ALIGNMENT: u32 = 128;
        let frame = threads * per_thread;
        let overrun = if self.body == Body::Filter { 32 } else { 0 };
        let mut end = (frame + overrun) * self.frame_bytes();
        let mut place = |wanted: bool, bytes: u32| {
            let start = end.next_multiple_of(ALIGNMENT);
            end = if wanted { start + bytes } else { end };
            start
        };
        // The bitmap has two words more than the frame needs, and marking may read as far.
        let marked = frame + 64;
        let bitmap_at = place(marks.source != MARKS_NONE || self.body == Body::Filter, marked / 8);
        let parked_at = place(self.parks_indices, 2 * frame);

        // The list replaces staged flags, or else follows the keys. One key comes before them.
        let staged_bytes = marked / 8 * marks.staged_bits();
        let list_start = if self.writes_keys { staged_bytes } else { 0 };
        let bytes = staged_bytes.max(list_start + u32::from(self.has_list(marks)) * 2 * frame);
        let staged_at = place(bytes > 0, ALIGNMENT + bytes) + ALIGNMENT;
        let list_at = staged_at + list_start;
        (Layout { per_thread, staged_at, bitmap_at, list_at, parked_at, ..Layout::default() }, end)
    }

    /// For each kind of marks that a run of up to `capacity` items may have, the one that makes
    /// the most tiles.
    pub fn dearest_marks(&self, capacity: usize) -> Vec<Marks> {
        let stored = |source, bits| Marks { source, bits, ..Marks::default() };
        let offset_count = (capacity as u64).saturating_add(1);
        match self.body {
            Body::SegmentedScan | Body::SegmentedReduce => {
                vec![stored(MARKS_KEYS, 64), Marks { offset_count, ..stored(MARKS_OFFSETS, 64) }]
            }
            Body::Compact | Body::Partition => vec![stored(MARKS_FLAGS, 32)],
            Body::Runs => vec![stored(MARKS_KEYS, 8 * self.item_bytes as u32)],
            _ => vec![Marks::default()],
        }
    }
}
