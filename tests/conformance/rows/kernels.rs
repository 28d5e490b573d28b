//! The few, small cases that with `every_kind` launch every kernel of a GPU.
//!
//! They are all that racecheck runs, since its time grows with each access to shared memory. They
//! run in full at any effort.

use std::collections::BTreeMap;

use super::{LONG_SORT, key_bytes};
use crate::harness::{Case, Effort, Form, Keys, Kind, Shape, Target, Tester};

/// The host picks kernels by the length alone. So under a sanitizer, a count leaves only a few tiles to work on.
fn with_little_work(case: Case) -> Case {
    const MOST_ITEMS: usize = 50_000;
    let count = Effort::get().sanitizer.is_some() && case.len > MOST_ITEMS;
    Case { count: count.then_some(MOST_ITEMS as u64), ..case }
}

/// Each size of the kernels for short inputs, a block for each segment, strips, the general kernels,
/// and a grid that has its offsets split first.
pub fn every_kernel_by_length<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    use {Form::*, Shape::*};
    for kind in kinds {
        let mut cases = vec![
            (200, Offsets32, UpTo(500)),
            (900, Offsets64, UpTo(500)),
            (1800, Rows, UpTo(500)),
            (12_000, Offsets64, UpTo(9000)),
            (12_000, Offsets32, UpTo(2)),
            (30_000, Flags, UpTo(500)),
        ];
        if B::QUEUED && kind.item_bytes <= 8 {
            let splits = kind.name.starts_with("segmented") && kind.name.contains("u32");
            cases.push((if splits { 8_000_000 } else { 1_100_000 }, Offsets32, UpTo(300)));
        }
        for (len, form, shape) in cases {
            let case = Case { form, shape, extra: false, ..tester.case(len) };
            tester.check(kind, &with_little_work(case));
        }
    }
}

/// Each size of the kernels for short runs, and the general ones, which take every run with a count.
pub fn every_kernel_of_glue<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for kind in kinds {
        let mut cases = vec![(301, None, false), (301, None, true), (3001, Some(2999), true)];
        let has_sizes = kind.name.starts_with("gather") || kind.name.starts_with("scatter");
        cases.extend((B::QUEUED && has_sizes).then_some((600_001, None, false)));
        for (len, count, shifted) in cases {
            let case = Case { count, shifted, ..tester.case(len) };
            tester.check(kind, &case);
        }
    }
}

/// A kind for each set of a sort's kernels: each width of key, alone and with a payload. `cases` is
/// told the bytes of a key.
fn for_each_key_class<B: Target>(
    tester: &mut Tester<B>,
    kinds: &[Kind<B>],
    cases: impl Fn(&mut Tester<B>, usize) -> Vec<Case>,
) {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for kind in kinds {
        let key_bytes = key_bytes(kind);
        classes.entry((key_bytes, kind.item_bytes > key_bytes)).or_default().push(kind);
    }
    for (&(key_bytes, _), class) in &classes {
        for case in cases(tester, key_bytes) {
            let kind = tester.rng.pick(class);
            tester.check(kind, &case);
        }
    }
}

pub fn every_kernel_of_sort<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    use Keys::*;
    let short = [
        (9, Uniform),
        (1500, Uniform),
        (1500, Clusters),
        (12_000, Uniform),
        (35_000, Uniform),
        (170_000, Uniform),
    ];
    // Each shape of a pass by digit, and a partition that goes on or yields.
    let long =
        [(500_000, Uniform), (900_000, MostlyOne), (1_500_000, Nested), (LONG_SORT, Uniform)];
    for_each_key_class(tester, kinds, |tester, key_bytes| {
        let mut by_few_bits = tester.case(40_000).in_full();
        by_few_bits.options.bits = Some(8..24);
        let case = |&(len, keys)| {
            let case = Case { keys, ..tester.case(len).in_full() };
            // Only in place does one block sort a short sequence.
            with_little_work(Case { in_place: case.in_place || len < 2000, ..case })
        };
        let long = long.iter().filter(|_| B::QUEUED && key_bytes == 4);
        short.iter().chain(long).map(case).chain([by_few_bits]).collect()
    });
    // One pass over more items than the blocks can hold.
    let mut case = Case {
        in_place: false,
        ..tester.case(if B::QUEUED { LONG_SORT } else { 20_000 }).in_full()
    };
    case.options.bits = Some(0..8);
    tester.check(&kinds[0], &case);
}

pub fn every_kernel_of_segments<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for_each_key_class(tester, kinds, |tester, _| {
        let case = |shape| Case { form: Form::Offsets32, shape, ..tester.case(1 << 17).in_full() };
        Shape::POWERS.map(case).into()
    });
}

/// A small k and a large one, on rows that are too long for one block.
pub fn every_kernel_of_top_k<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for_each_key_class(tester, kinds, |tester, _| {
        let case = |k| {
            let mut case = Case { shape: Shape::Even(20_000), ..tester.case(45_000).in_full() };
            case.options.k = k;
            case
        };
        [20, 2000].map(case).into()
    });
}
