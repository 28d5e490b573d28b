//! Rows about keys and their order.

use super::{LONG_SORT, around, by_width, cross, key_bytes, share, some};
use crate::harness::{Case, Effort, Form, Keys, Kind, Shape, Target, Tester};

/// Every distribution, from a few warps to many tiles.
pub fn skew<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let sizes: &[usize] = match B::QUEUED {
        true => &[250, 2000, 4000, 8000, 16_000, 32_000, 130_000, 500_000],
        false => &[250, 4000, 30_000, 200_000],
    };
    for (keys, most) in share(tester, cross(Keys::ALL, sizes)) {
        let (kind, len) = (tester.rng.choose(kinds), most - tester.rng.up_to(most / 2));
        let case = Case { keys, ..tester.case(Effort::get().shorten(len)).in_full() };
        tester.check(kind, &case);
    }
}

/// Every distribution, where a GPU's blocks can just hold all the items, and bit ranges, where they cannot.
pub fn millions<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let whole = Keys::ALL.iter().map(|&keys| (keys, None, LONG_SORT / 8..LONG_SORT));
    let ranges =
        BIT_RANGES.map(|(start, end)| (Keys::Uniform, Some(start..end), LONG_SORT..3_000_000));
    for (keys, bits, lengths) in few_on_a_cpu(tester, whole.chain(ranges)) {
        let (kind, len) =
            (tester.rng.choose(kinds), lengths.start + tester.rng.up_to(lengths.len()));
        let mut case = Case { keys, ..tester.case(len).in_full() };
        case.options.bits = bits;
        tester.check(kind, &case);
    }
}

/// Uneven keys of 32 bits, where a GPU leaves them to passes by digit, and where it no longer does.
pub fn long_skew<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    use Keys::*;
    let kinds = Vec::from_iter(kinds.iter().filter(|kind| key_bytes(kind) == 4));
    let uneven =
        [Zipf, Clusters, Nested, MostlyOne, Outliers, SortedWithOutliers, NormalWithSpecials];
    for (keys, least) in few_on_a_cpu(tester, cross(&uneven, &[LONG_SORT, LONG_SORT * 3 / 2])) {
        let (kind, len) = (tester.rng.pick(&kinds), least + tester.rng.up_to(100_000));
        let case = Case { keys, ..tester.case(len).in_full() };
        tester.check(kind, &case);
    }
}

/// As [`share`], for long cases. The CPU has no method for them that shorter ones do not reach.
fn few_on_a_cpu<B: Target, T: Clone>(
    tester: &mut Tester<B>,
    all: impl IntoIterator<Item = T>,
) -> Vec<T> {
    let mut cases = share(tester, all);
    cases.truncate(if B::QUEUED { usize::MAX } else { 2 });
    cases
}

/// Keys that look like padding, in part-filled tiles and short segments.
pub fn padding<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    at_every_scale(tester, Keys::Extremes, &Vec::from_iter(kinds));
}

pub fn float_keys<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let floats =
        kinds.iter().filter(|kind| ["f16", "f32", "f64"].iter().any(|f| kind.name.contains(f)));
    at_every_scale(tester, Keys::FloatSpecials, &Vec::from_iter(floats));
}

fn at_every_scale<B: Target>(tester: &mut Tester<B>, keys: Keys, kinds: &[&Kind<B>]) {
    let cases = cross(&cross(&Vec::from_iter(1..=18), &[false, true]), &[(); 3]);
    for ((power, reversed), ()) in share(tester, cases) {
        let (kind, len) =
            (tester.rng.pick(kinds), (1 << power) - tester.rng.up_to(1 << (power - 1)));
        let mut case = Case { keys, ..tester.case(len).in_full() };
        case.options.reversed = reversed;
        tester.check(kind, &case);
    }
}

/// Empty ranges, single bits, and ranges that end inside a digit, at the sign, or at either end of the key.
/// They are scaled from 64 bits to the key's.
const BIT_RANGES: [(u32, u32); 9] =
    [(0, 0), (64, 64), (24, 24), (0, 2), (62, 64), (0, 62), (2, 64), (10, 28), (16, 48)];

pub fn bit_ranges<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for ((start, end), most) in
        share(tester, cross(&BIT_RANGES, &[200, 3000, 12_000, 60_000, 250_000]))
    {
        let (kind, len) = (tester.rng.choose(kinds), most - tester.rng.up_to(most / 2));
        let mut case = tester.case(len);
        case.options.bits = Some(start..end);
        tester.check(kind, &case);
    }
}

/// Each width at each size where the method may change. It runs in full at any effort, so that a
/// sanitizer sees the kernels of every method.
pub fn methods<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    use Keys::*;
    for group in by_width(kinds) {
        let even = [7, 10, 11, 12, 13, 14, 15, 16, 18].map(|power| (power, Uniform));
        let uneven = [Nested, MostlyOne, Outliers, SortedWithOutliers, NormalWithSpecials]
            .map(|keys| (18, keys));
        for (power, keys) in even.into_iter().chain([(12, Clusters)]).chain(uneven) {
            let case = Case { keys, ..tester.case((1 << power) + 1).in_full() };
            let kind = tester.rng.pick(&group);
            tester.check(kind, &case);
        }
    }
}

/// Segments either side of every power of two: all mixed in one call, and then each length alone.
pub fn size_classes<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let full = B::QUEUED && Effort::get().sanitizer.is_none();
    for (group, shape) in
        by_width(kinds).iter().flat_map(|group| Shape::POWERS.map(|shape| (group, shape)))
    {
        // The lengths up to 2^18 + 1 take three quarters of the larger size, and a giant takes the rest.
        let len = if full || group[0].item_bytes == 4 { 1 << 21 } else { 1 << 18 };
        let (kind, form) = (tester.rng.pick(group), tester.rng.pick(&Form::SPANS[..2]));
        let case = Case { form, shape, ..tester.case(len).in_full() };
        tester.check(kind, &case);
    }
    let lengths = Vec::from_iter((1..=16).flat_map(|power| around(1 << power)));
    for (length, form) in share(tester, cross(&lengths, Form::SPANS)) {
        let (kind, len) = (tester.rng.choose(kinds), 2 * length + tester.rng.up_to(20_000));
        let case = Case { form, shape: Shape::Even(length), ..tester.case(len).in_full() };
        tester.check(kind, &case);
    }
}

/// A few segments that are each far more than one block can sort.
pub fn giants<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let full = B::QUEUED && Effort::get().sanitizer.is_none();
    let (len, cases) = if full { (6_000_000, 4) } else { (1_500_000, 2) };
    for kind in some(tester, kinds, cases) {
        let shape =
            tester.rng.pick(&[Shape::GiantsAmongEmpties, Shape::UpTo(len / 2), Shape::Mixed]);
        let case = Case { shape, ..tester.case(len).in_full() };
        tester.check(kind, &case);
    }
}

/// k from nothing to everything, mostly with many ties at the cut.
pub fn every_k<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    use Keys::*;
    let mut cases = Vec::new();
    for len in [1usize, 33, 1000, 9000, 70_000] {
        let ks = (0..=len.ilog2()).flat_map(|power| around(1 << power));
        cases.extend(ks.chain([len / 2, len - 1, len]).filter(|&k| k <= len).map(|k| (len, k)));
    }
    for (len, k) in share(tester, cases) {
        let keys =
            tester.rng.pick(&[AllEqual, TwoValues, MostlyOne, FewDistinct, Twins, Zipf, Uniform]);
        let (kind, mut case) = (tester.rng.choose(kinds), Case { keys, ..tester.case(len) });
        case.options.k = k;
        tester.check(kind, &case);
    }
}
