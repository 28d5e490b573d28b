//! Top-k for any `k`: finds the last rank that is in, a digit at a time, then packs what is in.

use std::sync::Mutex;

use crate::Item;
use crate::cpu::compress::compress;
use crate::cpu::masks;
use crate::cpu::order::Order;
use crate::cpu::shared::Shared;
use crate::cpu::sort::columns::{Sink, Source};
use crate::cpu::tiles::{self, Chain, HEAVY, MOST_ITEMS};
use crate::element::Word;

const DIGIT_BITS: u32 = 11;

/// The `k`th least rank, and how many keys of that rank are among the first `k`.
fn last_rank<W: Word>(order: Order<W>, keys: &[W], mut k: usize) -> (W, usize) {
    let (mut rank, mut known, mut shift) = (W::zeroed(), W::zeroed(), W::BITS);
    while shift > 0 {
        shift = shift.saturating_sub(DIGIT_BITS);
        let digit = move |key: W| (order.rank(key) >> shift).into() as usize % (1 << DIGIT_BITS);
        let totals = Mutex::new([0; 1 << DIGIT_BITS]);
        tiles::for_ranges::<u8>(keys.len(), HEAVY, &|range| {
            let (keys, mut mask, mut counts) =
                (&keys[range], masks::EMPTY, [0u32; 1 << DIGIT_BITS]);
            if known == W::zeroed() {
                keys.iter().for_each(|&key| counts[digit(key)] += 1);
            } else {
                masks::test(keys, &mut mask, move |key| order.rank(key) & known == rank);
                masks::for_each(&mask, |at| counts[digit(keys[at])] += 1);
            }
            let mut totals = totals.lock().expect("adding does not panic");
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count as usize);
        });
        let (totals, mut found) = (totals.into_inner().expect("adding does not panic"), 0);
        while totals[found] < k {
            k -= totals[found];
            found += 1;
        }
        (rank, known) = (rank | W::truncate(found as u64) << shift, !W::zeroed() << shift);
    }
    (rank, k)
}

/// Fills `sink` with the items that the sort of `source` starts with, in the order that they have.
pub fn pack<W: Word, V: Item>(order: Order<W>, source: Source<W, V>, sink: Sink<W, V>) {
    let (len, (last, ties)) = (source.keys.len(), last_rank(order, source.keys, sink.len()));
    let (keys, values, chain) =
        (Shared::new(sink.keys), Shared::new(sink.values), Chain::new((0, ties)));
    tiles::for_each(len.div_ceil(MOST_ITEMS), HEAVY, &|ticket| {
        let tile = source.narrow(tiles::piece(ticket.index, MOST_ITEMS, len));
        let (mut chosen, mut tied) = (masks::EMPTY, masks::EMPTY);
        masks::test(tile.keys, &mut chosen, move |key| order.rank(key) < last);
        masks::test(tile.keys, &mut tied, move |key| order.rank(key) == last);
        let (less, equal) = (masks::count(&chosen), masks::count(&tied));
        let pass = |(start, ties): (usize, usize)| {
            (start + less + equal.min(ties), ties.saturating_sub(equal))
        };
        let Some((start, mut ties)) = chain.pass(ticket, pass) else { return };
        let place = start..pass((start, ties)).0;
        if ties > 0 {
            masks::for_each(&tied, |at| {
                chosen[at / 64] |= u64::from(ties > 0) << (at % 64);
                ties = ties.saturating_sub(1);
            });
        }
        // SAFETY: the chain gave this place to this tile alone.
        let (keys, values) = unsafe { (keys.part(place.clone()), values.part(place)) };
        compress(tile.keys, &chosen, keys);
        if size_of::<V>() > 0 {
            masks::pack(&chosen, |at| tile.value(at), values);
        }
    });
}
