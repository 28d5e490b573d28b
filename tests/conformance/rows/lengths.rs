//! Rows about the number of items.

use super::{LONG_SORT, around, by_width, cross, share};
use crate::harness::{Effort, Kind, Scratch, Target, Tester};

/// Runs in full at any effort, so that a sanitizer sees the kernels of every type and operator.
pub fn every_kind<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    for kind in kinds {
        for _ in 0..Effort::get().scale(2) {
            let bytes = 130_000 + tester.rng.up_to(130_000);
            // Racecheck takes seconds over a sort of that many.
            let is_slow = kind.scratch == Scratch::OneCopy && Effort::get().is_under("racecheck");
            let bytes = if is_slow { bytes / 32 } else { bytes };
            let case = tester.case(bytes / kind.item_bytes.max(1)).in_full();
            tester.check(kind, &case);
        }
    }
}

/// The least lengths, and either side of each small odd multiple of a power of two: any warp or tile.
pub fn edges<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    /// More than the shared memory of any block.
    const LARGEST_TILE_BYTES: usize = 256 << 10;

    let (groups, mut cases) = (by_width(kinds), Vec::new());
    for group in &groups {
        let largest_tile = LARGEST_TILE_BYTES / group[0].item_bytes.max(2);
        let tiles = cross(&[1, 3, 5, 7, 9, 11, 13, 15], &Vec::from_iter(5..=17));
        let tiles =
            tiles.into_iter().filter(|&(odd, power)| odd <= 3 || odd << power <= largest_tile);
        let lengths = tiles.flat_map(|(odd, power)| around(odd << power)).chain(0..=17);
        cases.extend(lengths.map(|len| (group, len)));
    }
    for (group, len) in share(tester, cases) {
        let (kind, case) = (tester.rng.pick(group), tester.case(len).in_full());
        tester.check(kind, &case);
    }
}

/// More tiles than run at once, at the largest size that tiles grow to, for each width.
pub fn long<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let mut groups = share(tester, by_width(kinds));
    if !B::QUEUED {
        groups.truncate(Effort::get().scale(2));
    }
    for group in groups {
        let kind = tester.rng.pick(&group);
        let least = match (B::QUEUED, kind.scratch) {
            (false, _) => 500_000,
            (true, Scratch::OneCopy) => LONG_SORT,
            (true, _) => (9 << 20) / kind.item_bytes.max(1),
        };
        // Half of the lengths are within one item of a multiple of many likely tiles.
        let any = least + tester.rng.up_to(least / 2);
        let tiles = tester.rng.pick(&[15 << 13, 1 << 17]);
        let edge = tester.rng.pick(&around(any.next_multiple_of(tiles)));
        let len = tester.rng.pick(&[any, edge]);
        let case = tester.case(len);
        tester.check(kind, &case);
    }
}

/// Counts in the back end's memory, junk among them. The host picks a method by the length alone,
/// so a long buffer with a small count is a case of its own.
pub fn counts<B: Target>(tester: &mut Tester<B>, kinds: &[Kind<B>]) {
    let mut lengths = vec![0, 1, 40, 700, 5000, 20_000, 70_000, Effort::get().shorten(300_000)];
    lengths.extend(B::QUEUED.then_some(Effort::get().shorten(LONG_SORT)));
    let cases = cross(&lengths, &Vec::from_iter(0..10));
    let cases = cases.into_iter().filter(|&(len, which)| len < 1 << 20 || which < 3);
    // Stray accesses are what a sanitizer is for, so the counts past the length keep a minimum.
    let past_the_length = [(40, 6), (5000, 7), (20_000, 8), (70_000, 9)];
    for (len, which) in share(tester, cases).into_iter().chain(past_the_length) {
        let (kind, mut case) = (tester.rng.choose(kinds), tester.case(len));
        let [small, any] = [tester.rng.magnitude(len), tester.rng.up_to(len)].map(|n| n as u64);
        let all = len as u64;
        let counts = [0, small, any, 1, all.saturating_sub(1), all, all + 1, 1 << 32, 1 << 63, !0];
        case.count = Some(counts[which]);
        tester.check(kind, &case);
    }
}
