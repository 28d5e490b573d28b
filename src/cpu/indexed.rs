//! Gather and scatter. Indices are checked in a pass of their own, before anything is written.

use std::ops::RangeInclusive;

use super::simd::vectorized;
use super::tiles::{self, HEAVY, MOST_ITEMS};
use super::{cache, masks};
use crate::{Error, Index, Item, Result};

/// A scatter notes where the indices lead for up to this many stretches of them.
const MOST_STRETCHES: usize = 1024;

/// A smaller table stays in the cache. It needs no prefetch, and one thread scatters into it as quickly
/// as several pick out indices.
const CACHED_BYTES: usize = 2 << 20;

#[inline(always)]
fn position<I: Index>(index: I) -> usize {
    index.into() as usize
}

/// The least and the greatest of `indices`.
#[inline(always)]
fn reach<I: Index>(indices: &[I]) -> RangeInclusive<u64> {
    let widen = |(low, high): (I, I), &index: &I| (low.min(index), high.max(index));
    let (low, high) = vectorized!(_ => indices.iter().fold((!I::zeroed(), I::zeroed()), widen));
    low.into()..=high.into()
}

#[inline(always)]
fn check<I: Index>(indices: &[I], limit: usize) -> Result<()> {
    let within = match indices.len() {
        ..16 => indices.iter().all(|&index| index.into() < limit as u64),
        len => tiles::all::<I>(len, &|range| *reach(&indices[range]).end() < limit as u64),
    };
    if within { Ok(()) } else { Err(Error::BadIndex) }
}

#[inline]
pub fn gather<T: Item, I: Index>(table: &[T], indices: &[I], output: &mut [T]) -> Result<()> {
    const AHEAD: usize = 64;
    check(indices, table.len())?;
    tiles::for_outputs(output, HEAVY, &|range, tile| {
        let items = tile.iter_mut().zip(&indices[range.clone()]);
        match indices.get(range.start + AHEAD..range.end + AHEAD) {
            Some(later) if size_of_val(table) >= CACHED_BYTES => {
                for ((item, &index), &later) in items.zip(later) {
                    cache::prefetch(table.as_ptr().wrapping_add(position(later)).cast());
                    *item = table[position(index)];
                }
            }
            _ => items.for_each(|(item, &index)| *item = table[position(index)]),
        }
    });
    Ok(())
}

#[inline]
pub fn scatter<T: Item, I: Index>(input: &[T], indices: &[I], table: &mut [T]) -> Result<()> {
    let wanted =
        if size_of_val(table) < CACHED_BYTES { 1 } else { indices.len() / (4 * MOST_ITEMS) };
    match tiles::workers(wanted) {
        1 => check(indices, table.len()).map(|()| put(input, indices, table, 0)),
        workers => scatter_by_parts(workers, input, indices, table),
    }
}

/// `part` starts at position `start` of the table, and has every index.
#[inline(always)]
fn put<T: Item, I: Index>(input: &[T], indices: &[I], part: &mut [T], start: usize) {
    indices.iter().zip(input).for_each(|(&index, &item)| part[position(index) - start] = item);
}

/// Each worker owns a part of the table and picks out the indices into it, so that no item is torn and
/// the last of a repeated index wins on any number of threads. It skips stretches that lead elsewhere.
fn scatter_by_parts<T: Item, I: Index>(
    workers: usize,
    input: &[T],
    indices: &[I],
    table: &mut [T],
) -> Result<()> {
    let (len, step) = (indices.len(), (indices.len() / MOST_STRETCHES + 1).max(4096));
    let stretch = |at| tiles::piece(at, step, len);
    let reaches = tiles::collect(workers, len.div_ceil(step), &|at| reach(&indices[stretch(at)]));
    let widen = |(low, high): (u64, u64), reach: &RangeInclusive<u64>| {
        (low.min(*reach.start()), high.max(*reach.end()))
    };
    let (low, high) = reaches.iter().fold((u64::MAX, 0), widen);
    if high >= table.len() as u64 {
        return Err(Error::BadIndex);
    }

    let reached = &mut table[low as usize..=high as usize];
    let share = reached.len().div_ceil(workers);
    let parts = reached.chunks_mut(share).zip((low as usize..).step_by(share));
    tiles::for_tasks(&mut vec![(); workers], parts, |(), (part, start)| {
        let own = start as u64..(start + part.len()) as u64;
        for (at, reach) in reaches.iter().enumerate() {
            let (input, indices) = (&input[stretch(at)], &indices[stretch(at)]);
            if own.contains(reach.start()) && own.contains(reach.end()) {
                put(input, indices, part, start);
            } else if *reach.start() < own.end && own.start <= *reach.end() {
                put_own(input, indices, part, start);
            }
        }
    });
    Ok(())
}

/// As [`put`], where some indices lead elsewhere.
fn put_own<T: Item, I: Index>(input: &[T], indices: &[I], part: &mut [T], start: usize) {
    const WORDS: usize = 16;
    let (first, len) = (I::truncate(start as u64), I::truncate(part.len() as u64 - 1));
    for (indices, input) in indices.chunks(64 * WORDS).zip(input.chunks(64 * WORDS)) {
        let mut mask = [0; WORDS];
        masks::test(indices, &mut mask, move |index| index.minus(first) <= len);
        // Fetches overlap their misses better than stores do.
        masks::for_each(&mask, |at| {
            cache::prefetch(part.as_ptr().wrapping_add(position(indices[at]) - start).cast());
        });
        masks::for_each(&mask, |at| part[position(indices[at]) - start] = input[at]);
    }
}
