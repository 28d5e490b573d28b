//! Simpler kernels that take the place of the general ones on the runs that suit them.

use super::work::{Body, Work};
use crate::cuda::abi::scan::*;
use crate::cuda::device::Limits;
use crate::cuda::kernel::{Kernel, Launch, Module};
use crate::{Cuda, Result};

#[derive(Clone, Copy)]
pub enum Shortcut {
    /// Two kernels for short inputs, and the items that a thread of each holds.
    Short { kernels: [Kernel; 2], per_thread: [u32; 2] },
    /// A kernel that gives each segment a block, for runs by offsets or rows.
    PerSegment(Kernel),
    /// The same kernel, for a short whole reduction as its only segment.
    OneBlock(Kernel),
}

impl Shortcut {
    /// The kernels for short inputs, where a lane has `per_row` items in each row.
    pub fn short(gpu: &Cuda, module: &Module, name: &str, per_row: u32) -> Result<Self> {
        let per_thread = [SHORTEST_ROWS * per_row, SHORT_ROWS * per_row];
        let load = |size| Kernel::load(gpu, module, &format!("{name}_{size}"));
        Ok(Self::Short { kernels: [load("shortest")?, load("short")?], per_thread })
    }

    /// The launch for a run of `len` items, if this takes it.
    pub fn take(
        self,
        work: &Work,
        marks: &Marks,
        len: usize,
        limits: Limits,
    ) -> Option<(Kernel, Launch, Strips)> {
        match self {
            Self::Short { kernels, per_thread } => {
                let (which, blocks) = short_run(len, per_thread)?;
                let launch = Launch { blocks, threads: MOST_THREADS, ..Launch::default() };
                Some((kernels[which], launch, Strips::default()))
            }
            Self::PerSegment(kernel) => {
                let (launch, strips) = per_segment_run(work, marks, len as u64, limits)?;
                Some((kernel, launch, strips))
            }
            Self::OneBlock(kernel) => {
                const MOST_BYTES: usize = 48 << 10;
                let launch = Launch { blocks: 1, threads: MOST_THREADS, ..Launch::default() };
                let strips = Strips { size: u32::MAX, ..Strips::default() };
                (len * work.item_bytes <= MOST_BYTES).then_some((kernel, launch, strips))
            }
        }
    }
}

/// Which of two kernels for short inputs takes `len` items, if either does, and with how many
/// blocks. They hold `per_thread` items.
fn short_run(len: usize, per_thread: [u32; 2]) -> Option<(usize, u32)> {
    const MOST_BLOCKS: usize = MOST_THREADS as usize;
    match per_thread.map(|items| len.div_ceil((items * MOST_THREADS) as usize).max(1)) {
        [blocks, 1] if blocks > 1 => Some((1, 1)),
        [blocks, _] if blocks <= MOST_BLOCKS / 2 => Some((0, blocks as u32)),
        [_, blocks @ ..=MOST_BLOCKS] => Some((1, blocks as u32)),
        _ => None,
    }
}

/// The launch with a block for each segment, where that is quicker than tiles.
fn per_segment_run(
    work: &Work,
    marks: &Marks,
    len: u64,
    limits: Limits,
) -> Option<(Launch, Strips)> {
    /// For each multiprocessor, so many blocks run in about the time that tiles need to meet.
    const FREE_BLOCKS: u64 = 32;
    /// Tiles work through this many bytes in the time that one more block takes.
    const BYTES_FOR_A_BLOCK: u64 = 3 << 10;
    /// Segments of a smaller mean size get blocks of half the threads.
    const BYTES_FOR_ALL_THREADS: u64 = 10 << 10;
    /// On a short input, strips are quicker than one block with a segment of more bytes than this.
    const MOST_ALONE: u64 = 16 << 10;

    let segments = match marks.source {
        MARKS_OFFSETS => marks.offset_count.saturating_sub(1),
        MARKS_ROWS => marks.row_count,
        _ => return None,
    };
    let (item_bytes, l2_bytes) = (work.item_bytes as u64, u64::from(limits.l2_bytes));
    let bytes = len * item_bytes;
    let (mean, fetchable) = (bytes.checked_div(segments)?, bytes <= l2_bytes / 12);
    let most_segments = FREE_BLOCKS * u64::from(limits.multiprocessors) + bytes / BYTES_FOR_A_BLOCK;
    // A scan's strips read their items twice, and its tiles gain on its blocks as the input grows.
    let suits_scan = fetchable || (mean <= 4 * MOST_ALONE && bytes <= l2_bytes * 3 / 2);
    if segments > most_segments || (work.body == Body::SegmentedScan && !suits_scan) {
        return None;
    }

    let least_bytes = if mean > MOST_ALONE { MOST_ALONE / 2 } else { MOST_ALONE };
    let size = len.div_ceil(MOST_THREADS.into()).max(least_bytes / item_bytes);
    let longest = if marks.source == MARKS_ROWS { marks.row_length.min(len) } else { len };
    let count = if longest > size { len.div_ceil(size) } else { 0 };
    let blocks = i32::try_from(count + segments).ok()? as u32;
    let threads = if mean >= BYTES_FOR_ALL_THREADS { MOST_THREADS } else { MOST_THREADS / 2 };
    let strips =
        Strips { count: count as u32, size: size.try_into().ok()?, fetch: fetchable.into() };
    Some((Launch { blocks, threads, ..Launch::default() }, strips))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cuda::KernelPath;

    #[test]
    fn a_short_run_has_a_thread_to_watch_each_tile() {
        let run = |len| short_run(len, [4, 16]);
        assert_eq!(run(0), Some((0, 1)));
        assert_eq!(run(1025), Some((1, 1)));
        assert_eq!(run(1 << 16), Some((0, 64)));
        assert_eq!(run(1 << 20), Some((1, MOST_THREADS)));
        assert_eq!(run((1 << 20) + 1), None);
    }

    fn strips(body: Body, marks: Marks, len: u64) -> Option<Strips> {
        let limits = Limits { path: KernelPath::Tuned, multiprocessors: 132, l2_bytes: 50 << 20 };
        per_segment_run(&Work::new(body, 4), &marks, len, limits).map(|(_, strips)| strips)
    }

    fn offsets(segments: u64) -> Marks {
        Marks { source: MARKS_OFFSETS, offset_count: segments + 1, ..Marks::default() }
    }

    #[test]
    fn strips_cover_any_segment_that_may_be_long_and_fit_any_scratch() {
        for len in (0..36).flat_map(|power| [(1 << power) - 1, (1 << power) + 1]) {
            let Strips { count, size, .. } =
                strips(Body::SegmentedReduce, offsets(3), len).unwrap();
            assert!(u64::from(count.max(1)) * u64::from(size) >= len, "{len}");
            assert!(count != 1 && count <= MOST_THREADS, "{len}");
        }
    }

    #[test]
    fn tiles_keep_the_runs_that_blocks_do_not_suit() {
        assert!(strips(Body::SegmentedScan, offsets(80), 20_000).is_some());
        assert!(strips(Body::SegmentedScan, offsets(0), 20_000).is_none());
        assert!(strips(Body::SegmentedScan, offsets(1 << 14), 1 << 26).is_none());
        assert!(strips(Body::SegmentedReduce, offsets(1 << 14), 1 << 26).is_some());
        assert!(strips(Body::SegmentedReduce, offsets(1 << 23), 1 << 26).is_none());
    }
}
