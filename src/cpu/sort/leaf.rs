//! Sorts a few records of any type with the one network for `u32`.
//!
//! Keys that are alone and fit are their own words. Otherwise a word is the top 24 bits that matter
//! of a rank over the record's place, which keeps the sort stable and says where to fetch the record.

use fearless_simd::prelude::*;

use super::bounds::Bounds;
use super::columns::{Part, Record, Sink, index};
use super::network::{self, MOST_WORDS, Words};
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

const PLACE: u32 = MOST_WORDS as u32 - 1;
const RANK_BITS: u32 = PLACE.leading_zeros();

/// The most segments that share a leaf, and the most items in each.
pub const MOST_SEGMENTS: usize = 32;
pub const SHORT_SEGMENT: usize = 64;

/// Sets each of `to` from the same index of `from`. The last group of 16 overlaps the one before,
/// so that there is no loop over what is left.
#[inline(always)]
pub fn convert<A: Copy, B>(from: &[A], to: &mut [B], convert: impl Fn(usize, A) -> B) {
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
    let bits = bounds.bits(order);
    if const { size_of::<V>() == 0 } && order.orders_all::<V>() && bits <= u32::BITS {
        let (len, low, keys) = (records.len(), bounds.low, sink.keys);
        if bits <= u16::BITS && len > 32 {
            vectorized!(_ => by_codes::<_, _, u16>(order, records, low, words, keys, network::sort_halves));
        } else {
            vectorized!(_ => by_codes::<_, _, u32>(order, records, low, words, keys, network::sort));
        }
    } else {
        vectorized!(_ => convert(records, &mut words.0, move |place, record| {
            bounds.position(record.code & order.compared) & !PLACE | place as u32
        }));
        by_places(order, records, words, bits > RANK_BITS, sink);
    }
}

/// Sorts each segment of a part that fits a leaf. They start at `starts`, and are all short.
pub fn sort_segments<W: Word, V: Item>(
    order: Order<W>,
    mut part: Part<W, V>,
    starts: &[usize],
    records: &mut [Record<W, V>],
    words: &mut Words,
) {
    const SEGMENT_BITS: u32 = MOST_SEGMENTS.ilog2();
    let records = &mut records[..part.len()];
    part.source().read(order, records);
    let bounds = Bounds::of(order, records);
    // Each segment marks as many places as the longest could have, and the next marks over the excess.
    let mut segments = [0; MOST_WORDS + SHORT_SEGMENT];
    for (segment, &start) in starts.iter().enumerate() {
        segments[start..][..SHORT_SEGMENT].fill(segment as u8);
    }
    let word = move |place: usize, record: &Record<W, V>, segment: u8| {
        let rank = bounds.position(record.code & order.compared) >> SEGMENT_BITS;
        u32::from(segment) << (u32::BITS - SEGMENT_BITS) | rank & !PLACE | place as u32
    };
    let made = records
        .iter()
        .zip(&segments)
        .enumerate()
        .map(move |(place, (record, &segment))| word(place, record, segment));
    vectorized!(_ => words.0.iter_mut().zip(made).for_each(|(word, made)| *word = made));
    by_places(
        order,
        records,
        words,
        bounds.bits(order) > RANK_BITS - SEGMENT_BITS,
        part.sink.reborrow(),
    );
    if part.indices {
        for ((value, word), segment) in part.sink.values.iter_mut().zip(words.0).zip(segments) {
            *value = index((word & PLACE) as usize - starts[usize::from(segment)]);
        }
    }
}

#[inline(always)]
fn by_codes<W: Word, V: Item, Lane: Word>(
    order: Order<W>,
    records: &[Record<W, V>],
    low: W,
    words: &mut Words,
    keys: &mut [W],
    sort: fn(&mut [u32], usize),
) {
    let lanes = bytemuck::cast_slice_mut(&mut words.0);
    convert(records, lanes, |_, record| Lane::truncate({ record.code }.minus(low).into()));
    sort(&mut words.0, records.len());
    let lanes: &[Lane] = &bytemuck::cast_slice(&words.0)[..records.len()];
    convert(lanes, keys, |_, lane| order.decode(W::truncate(low.into() + lane.into())));
}

/// Sorts `words`, which are `rough` if they lack some bits of the ranks, and fetches their records.
fn by_places<W: Word, V: Item>(
    order: Order<W>,
    records: &[Record<W, V>],
    words: &mut Words,
    rough: bool,
    sink: Sink<W, V>,
) {
    network::sort(&mut words.0, records.len());
    if rough && has_ties(words, records.len()) {
        let rank =
            |word: u32| -> u64 { (records[(word & PLACE) as usize].code & order.compared).into() };
        // Most ties are between equal keys, which are in order already.
        let words = &mut words.0[..records.len()];
        let (mut before, mut misplaced) = ((words[0], 0), false);
        for &word in &*words {
            misplaced |= (before.0 ^ word <= PLACE) & (before.1 > rank(word));
            before = (word, rank(word));
        }
        if misplaced {
            break_ties(&rank, words);
        }
    }
    let fetch = |key: &mut W, value: &mut V, word: u32| {
        let record = records[(word & PLACE) as usize];
        (*key, *value) = (record.code, record.value);
    };
    let (keys, values) = (sink.keys, sink.values);
    let ((key_groups, last_keys), (value_groups, last_values)) =
        (keys.as_chunks_mut::<4>(), values.as_chunks_mut::<4>());
    let last_words = &words.0[4 * key_groups.len()..];
    for ((keys, values), words) in
        key_groups.iter_mut().zip(value_groups).zip(words.0.as_chunks::<4>().0)
    {
        (0..4).for_each(|at| fetch(&mut keys[at], &mut values[at], words[at]));
    }
    for ((key, value), &word) in last_keys.iter_mut().zip(last_values).zip(last_words) {
        fetch(key, value, word);
    }
    if !order.is_plain() {
        vectorized!(_ => keys.iter_mut().for_each(move |key| *key = order.decode(*key)));
    }
}

/// Whether any two of the first `len` words, which are sorted, differ only in their places.
fn has_ties(words: &Words, len: usize) -> bool {
    #[inline(always)]
    fn test<S: Simd>(simd: S, words: &Words, len: usize) -> bool {
        let load = |at: usize| S::u32s::from_slice(simd, &words.0[at..at + S::u32s::LEN]);
        let (mut least, lanes) =
            (S::u32s::splat(simd, u32::MAX), S::u32s::from_fn(simd, |lane| lane as u32));
        for at in (0..len).step_by(S::u32s::LEN) {
            let paired = (lanes + (at + 1) as u32).simd_lt(len as u32);
            least = paired.select(least.min(load(at) ^ load(at + 1)), least);
        }
        least.simd_le(PLACE).any_true()
    }
    vectorized!(simd => test(simd, words, len))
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
        network::sort(&mut finer.0, run.len());
        run.copy_from_slice(&finer.0[..run.len()]);
        break_ties(rank, run);
    }
}
