//! Sorts keys of 8 or 16 bits that carry nothing, by counting each value and writing it out again.

use super::columns::Part;
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::tiles::{self, LIGHT, MOST_ITEMS};
use crate::element::Word;

/// Whether `len` keys are enough to pay for a count of every value that they could have, and few
/// enough for counts of 32 bits.
pub fn pays<W: Word>(len: usize) -> bool {
    len >= (3 << W::BITS).max(2000) && u32::try_from(len).is_ok()
}

/// Adds `keys` to one or more tables of counts.
fn count<W: Word>(counts: &mut Vec<u32>, keys: &[W]) {
    // Bytes take turns in several tables, so that equal neighbours do not wait on each other.
    let (values, tables) = (1 << W::BITS, if W::BITS == 8 { 4 } else { 1 });
    counts.resize(tables * values, 0);
    let (counts, (groups, rest)) = (&mut counts[..tables * values], keys.as_chunks::<4>());
    for group in groups {
        (0..4).for_each(|at| counts[at % tables * values + group[at].into() as usize] += 1);
    }
    rest.iter().for_each(|&key| counts[key.into() as usize] += 1);
}

fn add(totals: &mut [u32], counts: &[u32]) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

pub fn sort<W: Word, V: Item>(order: Order<W>, part: Part<W, V>) {
    let values = 1 << W::BITS;
    let (keys, grain) = (part.source().keys, (4 * MOST_ITEMS).max(8 * values));
    let mut counts = vec![Vec::new(); tiles::workers(keys.len() / grain)];
    tiles::for_tasks(&mut counts, keys.chunks(MOST_ITEMS), count);

    let mut tables = counts.into_iter().filter(|counts| !counts.is_empty());
    let mut totals = tables.next().unwrap_or_default();
    tables.for_each(|counts| add(&mut totals, &counts));
    let (totals, others) = totals.split_at_mut(values);
    others.chunks(values).for_each(|counts| add(totals, counts));
    let (key, mut end) = (|code: usize| order.decode(W::truncate(code as u64)), 0);
    let ends = Vec::from_iter((0..values).map(|code| {
        end += totals[key(code).into() as usize] as usize;
        end
    }));

    repeat(key, &ends, part.sink.keys);
}

/// Fills `keys` with runs: that of each `key` lasts until its place in `ends`.
pub fn repeat<W: Word>(key: impl Fn(usize) -> W + Sync, ends: &[usize], keys: &mut [W]) {
    tiles::for_chunks(keys, LIGHT, &|range, tile| {
        let (mut code, mut at) = (ends.partition_point(|&end| end <= range.start), 0);
        while at < tile.len() {
            let end = ends[code].min(range.end) - range.start;
            // A short run is written at a fixed length, whose excess the next runs write over.
            match end - at {
                ..=16 if at + 16 <= tile.len() => tile[at..at + 16].fill(key(code)),
                ..=64 if at + 64 <= tile.len() => tile[at..at + 64].fill(key(code)),
                _ => tile[at..end].fill(key(code)),
            }
            (code, at) = (code + 1, end);
        }
    });
}
