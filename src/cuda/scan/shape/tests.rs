use super::*;
use crate::cuda::KernelPath;

const DEVICES: [Limits; 3] = [
    Limits { path: KernelPath::Tuned, multiprocessors: 132, l2_bytes: 50 << 20 },
    Limits { path: KernelPath::Portable, multiprocessors: 132, l2_bytes: 50 << 20 },
    Limits { path: KernelPath::Portable, multiprocessors: 14, l2_bytes: 1 << 20 },
];

fn every_work() -> Vec<Work> {
    use Body::*;
    let sized =
        |body, sizes: &[usize]| Vec::from_iter(sizes.iter().map(|&bytes| Work::new(body, bytes)));
    let (numbers, operands) =
        ([1, 2, 4, 8], [1, 2, 3, 4, 8, 12, 16, 100, MOST_OPERAND_BYTES as usize]);
    let mut all = sized(WideningScan, &[1, 2, 4]);
    all.extend(
        [Scan, SegmentedScan, Reduce, SegmentedReduce]
            .into_iter()
            .flat_map(|body| sized(body, &operands)),
    );
    all.extend(
        [Compact, Filter, Find]
            .into_iter()
            .flat_map(|body| sized(body, &[0, 1, 4, 7, 64, 65, 5000])),
    );
    all.extend(sized(Partition, &[1, 4, 7, 64]));
    all.extend(
        sized(SegmentedReduce, &numbers)
            .into_iter()
            .map(|work| Work { parks_indices: true, ..work }),
    );
    let keyed = sized(Runs, &numbers).into_iter().chain(sized(SegmentedReduce, &operands));
    all.extend(keyed.map(|work| Work { writes_keys: true, ..work }));
    all
}

fn every_marks(work: &Work, capacity: usize) -> Vec<Marks> {
    let stored = |source, bits| Marks { source, bits, ..Marks::default() };
    let mut all = work.dearest_marks(capacity);
    if work.is_segmented() || matches!(work.body, Body::Compact | Body::Partition) {
        all.extend([1, 8, 32].map(|bits| stored(MARKS_FLAGS, bits)));
    }
    if work.is_segmented() {
        all.extend([8, 16, 32].map(|bits| stored(MARKS_KEYS, bits)));
        all.extend([stored(MARKS_ROWS, 0), Marks { offset_count: 1, ..stored(MARKS_OFFSETS, 32) }]);
    }
    all
}

/// Calls `check` with the shapes of many runs, each with the capacity that it just fits.
fn for_every_shape(check: impl Fn(&Shaper, Limits, usize, Shape)) {
    let lengths = (0..34).flat_map(|power| [(1 << power) - 1, (1 << power) + 1, 3 << power >> 1]);
    for (limits, work) in DEVICES
        .into_iter()
        .flat_map(|limits| every_work().into_iter().map(move |work| (limits, work)))
    {
        for len in lengths.clone() {
            for marks in every_marks(&work, len) {
                let shaper = Shaper::new(&work, &marks, limits);
                check(&shaper, limits, len, shaper.shape(len));
            }
        }
    }
}

#[test]
fn tiles_fit_the_device_and_the_kernels() {
    for_every_shape(|Shaper { work, .. }, limits, len, shape| {
        let (per_thread, fixed) = (shape.layout.per_thread, 512 + 14 * work.frame_bytes());
        let context = (work, len, shape);
        assert!(shape.shared_bytes + fixed <= limits.path.shared_bytes(), "{context:?}");
        assert!([64, 128, 256].contains(&shape.threads), "{context:?}");
        assert!(shape.threads * per_thread <= u16::MAX.into(), "{context:?}");
        assert_eq!(per_thread % (2 * work.stride()), work.stride(), "{context:?}");
    });
}

#[test]
fn the_grid_has_a_block_for_each_tile_and_no_more() {
    for_every_shape(|shaper, _, len, shape| {
        let tile = u64::from(shape.threads * shape.layout.per_thread) - shaper.margin();
        let (covered, positions) = (u64::from(shape.blocks) * tile, shaper.positions(len).max(1));
        assert!(covered < positions + tile, "{shape:?}");
        assert!(covered >= positions || matches!(shaper.work.body, Body::Reduce | Body::Find));
    });
}

#[test]
fn the_scratch_covers_every_run_up_to_the_capacity() {
    for_every_shape(|Shaper { work, marks, .. }, limits, len, shape| {
        let needed = ScratchSize::of(work, marks, shape.blocks.into());
        for capacity in [len, 2 * len + 1] {
            let size = ScratchSize::for_capacity(work, limits, capacity);
            assert_eq!(size.covering(needed), size, "{work:?} {marks:?} {len}");
        }
    });
}
