//! The sizes and distances that were found to be fastest.

use super::work::{Body, Work};
use crate::cuda::KernelPath;
use crate::cuda::abi::scan::{MOST_THREADS, Marks};
use crate::cuda::device::Limits;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub threads: u32,
    /// The shared memory for the largest tile.
    pub shared_bytes: u32,

    /// The fewest positions for each thread in a run of several tiles.
    pub least_per_thread: u32,
    /// The most positions for each thread at which one tile is quicker than several.
    pub most_alone: u32,
    /// About how many blocks run at once.
    pub resident_blocks: u32,
    /// How far ahead L2 is filled. Much further, and lines are evicted before their use.
    pub ahead_bytes: u32,
    /// How much may be on its way in, or zero for no limit. Without one, the first tiles all
    /// arrive together, and memory is idle while they are worked on.
    pub window_bytes: u32,
    /// How much can wait in L2 to be read.
    pub cached_bytes: u32,
}

impl Tuning {
    pub fn new(work: &Work, marks: &Marks, limits: Limits) -> Self {
        let Limits { path, multiprocessors, l2_bytes } = limits;
        // The tiles that share a multiprocessor, and the parts of L2 that are ahead and in the window.
        // A gather from global memory needs L1, which is what shared memory leaves.
        let (tiles, ahead_part, window_part) = match work.body {
            Body::Scan | Body::SegmentedScan => (3, 12, Some(3)),
            Body::Filter | Body::Partition => (2, 12, Some(3)),
            Body::WideningScan => (7, 50, None),
            Body::Runs => (2, 9, Some(4)),
            Body::SegmentedReduce if work.has_list(marks) || work.parks_indices => (2, 9, Some(4)),
            Body::SegmentedReduce | Body::Reduce | Body::Find => (4, 9, None),
            Body::Compact => (5, 100, None),
        };
        let share = match path {
            KernelPath::Tuned => path.shared_bytes() / tiles,
            KernelPath::Portable if work.body == Body::SegmentedReduce => path.shared_bytes(),
            KernelPath::Portable => path.shared_bytes() / 2,
        };
        Self {
            threads: MOST_THREADS,
            // The driver takes 1 KiB for each block, and the kernels keep a few carries.
            shared_bytes: share - 1024 - 512 - 14 * work.frame_bytes(),

            least_per_thread: if work.body == Body::Compact { 14 } else { 8 },
            most_alone: 20,
            resident_blocks: tiles.min(4) * multiprocessors,
            ahead_bytes: l2_bytes / ahead_part,
            window_bytes: window_part
                .filter(|_| path == KernelPath::Tuned)
                .map_or(0, |part| l2_bytes / part),
            cached_bytes: l2_bytes / 3,
        }
    }
}
