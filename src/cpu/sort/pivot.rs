//! Splits records about a rank that many of them share.
//!
//! A counting pass would leave those in one bin, and wait on that bin's counter for each of them.

use super::columns::Record;
use crate::Item;
use crate::cpu::compress::compress;
use crate::cpu::masks;
use crate::cpu::order::Order;
use crate::element::Word;

/// If a quarter of `records` have one rank and a few probes find it, writes those below it, those
/// with it and those above it to `output`, and returns where the second and third groups start.
pub fn split<W: Word, V: Item>(
    order: Order<W>,
    records: &[Record<W, V>],
    output: &mut [Record<W, V>],
) -> Option<(usize, usize)> {
    let probes =
        [1, 3, 5, 7, 9, 11].map(|at| records[records.len() * at / 12].code & order.compared);
    let common = |probe: &W| probes.iter().filter(|other| probe == *other).count() >= 3;
    let pivot = probes.into_iter().find(common)?;

    // The ranks are on a circle, so each group is those less than `width` on from `start`.
    let (zero, above) = (W::zeroed(), pivot.minus(!W::zeroed()));
    let below = gather(order, records, zero, pivot, output);
    let equal = gather(order, records, pivot, W::truncate(1), &mut output[below..]);
    (equal >= records.len() / 4).then(|| {
        gather(order, records, above, zero.minus(above), &mut output[below + equal..]);
        (below, below + equal)
    })
}

fn gather<W: Word, V: Item>(
    order: Order<W>,
    records: &[Record<W, V>],
    start: W,
    width: W,
    output: &mut [Record<W, V>],
) -> usize {
    const WORDS: usize = 64;
    records.chunks(64 * WORDS).fold(0, |written, records| {
        let mask = &mut [0; WORDS][..records.len().div_ceil(64)];
        masks::test(records, mask, move |record| {
            (record.code & order.compared).minus(start) < width
        });
        let count = masks::count(mask);
        compress(records, mask, &mut output[written..][..count]);
        written + count
    })
}
