//! Sorts a few records of any type with the one network for `u32`.
//!
//! Keys that are alone and fit are their own words. Otherwise a word is the top 24 bits that matter
//! of a rank over the record's place, which keeps the sort stable and says where to fetch the record.

use super::bounds::{Bounds, minus};
use super::columns::{Record, Sink};
use super::network::{self, MOST_WORDS, Words};
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

const PLACE: u32 = MOST_WORDS as u32 - 1;
const RANK_BITS: u32 = PLACE.leading_zeros();

/// Sets each of `to` from the same index of `from`. The last group of 16 overlaps the one before,
/// so that there is no loop over what is left.
#[inline(always)]
fn convert<A: Copy, B>(from: &[A], to: &mut [B], convert: impl Fn(usize, A) -> B) {
    let len = from.len().min(to.len());
    let Some(last) = len.checked_sub(16) else {
        return (0..len).for_each(|at| to[at] = convert(at, from[at]));
    };
    for group in 0..len.div_ceil(16) {
        let start = last.min(group * 16);
        let from: [A; 16] = *from[start..].first_chunk().expect("16 are left");
        for (at, to) in to[start..start + 16].iter_mut().enumerate() {
            *to = convert(start + at, from[at]);
        }
    }
}

/// Sorts at most [`network::capacity`] records, whose ranks are within `bounds`, and writes as many as fit `sink`.
pub fn sort<W: Word, V: Item>(
    order: Order<W>,
    records: &[Record<W, V>],
    bounds: Bounds<W>,
    words: &mut Words,
    sink: Sink<W, V>,
) {
    if size_of::<V>() == 0 && order.compared == !W::zeroed() && bounds.bits(order) <= u32::BITS {
        vectorized!(_ => by_codes(order, records, bounds.low, words, sink.keys));
    } else {
        vectorized!(_ => by_places(order, records, bounds, words, sink));
    }
}

#[inline(always)]
fn by_codes<W: Word, V: Item>(
    order: Order<W>,
    records: &[Record<W, V>],
    low: W,
    words: &mut Words,
    keys: &mut [W],
) {
    convert(records, &mut words.0, |_, record| minus(record.code, low).into() as u32);
    network::sort(words, records.len());
    convert(&words.0[..records.len()], keys, |_, word| {
        order.decode(W::truncate(low.into() + u64::from(word)))
    });
}

#[inline(always)]
fn by_places<W: Word, V: Item>(
    order: Order<W>,
    records: &[Record<W, V>],
    bounds: Bounds<W>,
    words: &mut Words,
    sink: Sink<W, V>,
) {
    convert(records, &mut words.0, |place, record| {
        bounds.position(record.code & order.compared) & !PLACE | place as u32
    });
    network::sort(words, records.len());
    let words = &mut words.0[..records.len()];
    if bounds.bits(order) > RANK_BITS
        && words.iter().zip(&words[1..]).fold(u32::MAX, |least, (a, b)| least.min(a ^ b)) <= PLACE
    {
        break_ties(&|word| (records[(word & PLACE) as usize].code & order.compared).into(), words);
    }
    for ((key, value), word) in sink.keys.iter_mut().zip(sink.values).zip(words) {
        let record = records[(*word & PLACE) as usize];
        (*key, *value) = (record.code, record.value);
    }
    if !order.is_plain() {
        sink.keys.iter_mut().for_each(|key| *key = order.decode(*key));
    }
}

/// Sorts each run of words that agree in their top bits by the whole of their ranks.
fn break_ties(rank: &dyn Fn(u32) -> u64, words: &mut [u32]) {
    for run in words.chunk_by_mut(|a, b| a ^ b <= PLACE).filter(|run| run.len() > 1) {
        if run.is_sorted_by_key(|&word| rank(word)) {
            continue;
        }
        let bounds = Bounds::of_ranks(run.iter().map(|&word| rank(word)));
        let mut finer = Words([0; _]);
        for (finer, &word) in finer.0.iter_mut().zip(&*run) {
            *finer = bounds.position(rank(word)) & !PLACE | word & PLACE;
        }
        network::sort(&mut finer, run.len());
        run.copy_from_slice(&finer.0[..run.len()]);
        break_ties(rank, run);
    }
}
