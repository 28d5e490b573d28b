//! Gives each segment one result, however the segments fall across tiles.

use std::ops::Range;

use fearless_simd::Simd;

use super::cuts::{Cuts, Tile};
use super::marks::{Layout, Marks};
use super::masks;
use super::simd::vectorized;
use super::tiles::{self, Chain};

/// What is worked out for each segment, and where it goes.
pub trait Summary: Sync {
    type Value: Copy + Send;
    /// The items in a tile.
    const TILE: usize;

    /// The value of some items of one segment, or of none.
    fn of(&self, items: Range<usize>) -> Self::Value;

    /// As [`of`](Self::of), for a loop over many segments that is compiled for this vector level.
    #[inline(always)]
    fn of_many(&self, _: impl Simd) -> impl Fn(Range<usize>) -> Self::Value {
        #[inline(always)]
        |items| self.of(items)
    }

    fn merge(&self, left: Self::Value, right: Self::Value) -> Self::Value;

    /// Writes the result of the segment that has this number and these items.
    ///
    /// # Safety
    /// No segment may be written twice.
    unsafe fn write(&self, segment: usize, items: Range<usize>, value: Self::Value);
}

/// Writes the summary of each segment of `len` items, and returns their number.
#[inline(always)]
pub fn summarize<S: Summary>(summary: &S, layout: Layout, len: usize) -> usize {
    match layout {
        Layout::Cuts(Cuts::One { start, end }) if end - start < S::TILE => {
            // SAFETY: it is the only segment.
            unsafe { summary.write(0, start..end, summary.of(start..end)) };
            1
        }
        // So few segments do not pay for choosing a vector level.
        Layout::Cuts(cuts) if cuts.count() <= 8 && len < S::TILE => {
            for (segment, span) in cuts.spans().enumerate() {
                // SAFETY: nothing else writes any segment.
                unsafe { summary.write(segment, span.clone(), summary.of(span)) };
            }
            cuts.count()
        }
        Layout::Cuts(cuts) => by_cuts(summary, cuts),
        Layout::Heads(heads) => by_heads(summary, &heads, len),
    }
}

/// What some neighbouring tiles leave unwritten, since it may belong with other tiles' items.
#[derive(Clone, Copy)]
struct Edges<V> {
    /// The first segment that ends in them, and the value of its items there.
    closed: Option<(usize, V)>,
    /// The value of the items after the last end.
    open: V,
}

fn by_cuts<S: Summary>(summary: &S, cuts: Cuts) -> usize {
    const MOST_GROUPS: usize = 256;
    /// Starting and ending this many takes about as long as reading a tile.
    const SEGMENTS_LIKE_A_TILE: usize = 256;
    let count = cuts.tiles(S::TILE);
    if count <= 1 {
        // SAFETY: nothing else writes any segment.
        unsafe { write_cuts(summary, &cuts, 0..cuts.count()) };
        return cuts.count();
    }
    // Tiles are merged in groups, and then the groups, in trees whose shapes depend on `count` alone.
    let step = count.div_ceil(MOST_GROUPS);
    let groups = count.div_ceil(step);
    let group = |group| {
        let tile = |index| by_tile(summary, &cuts, cuts.tile(index, S::TILE));
        by_halves(summary, &cuts, tiles::piece(group, step, count), &tile)
    };
    let light_tiles = count + cuts.count() / SEGMENTS_LIKE_A_TILE;
    let edges = match tiles::workers((light_tiles / tiles::LIGHT).min(count / tiles::HEAVY)) {
        1 => by_halves(summary, &cuts, 0..groups, &group),
        workers => {
            let edges = tiles::collect(workers, groups, &group);
            by_halves(summary, &cuts, 0..groups, &|group| edges[group])
        }
    };
    if let Some((segment, value)) = edges.closed {
        // SAFETY: no tile is before it, so nothing else writes this segment.
        unsafe { summary.write(segment, cuts.span(segment), value) };
    }
    cuts.count()
}

/// Merges the edges of `leaves`, and writes the segments that this closes at both ends.
fn by_halves<S: Summary>(
    summary: &S,
    cuts: &Cuts,
    leaves: Range<usize>,
    leaf: &dyn Fn(usize) -> Edges<S::Value>,
) -> Edges<S::Value> {
    if leaves.len() == 1 {
        return leaf(leaves.start);
    }
    let middle = leaves.start.midpoint(leaves.end);
    let left = by_halves(summary, cuts, leaves.start..middle, leaf);
    let right = by_halves(summary, cuts, middle..leaves.end, leaf);
    let Some((segment, value)) = right.closed else {
        return Edges { open: summary.merge(left.open, right.open), ..left };
    };
    let value = summary.merge(left.open, value);
    if left.closed.is_some() {
        // SAFETY: this is the smallest subtree that holds both ends of the segment.
        unsafe { summary.write(segment, cuts.span(segment), value) };
    }
    Edges { closed: left.closed.or(Some((segment, value))), open: right.open }
}

#[inline(never)]
fn by_tile<S: Summary>(summary: &S, cuts: &Cuts, tile: Tile) -> Edges<S::Value> {
    let part = |segment| summary.of(tile.clip(cuts.span(segment)));
    if tile.first == tile.last {
        return Edges { closed: None, open: part(tile.last) };
    }
    let closed = Some((tile.first, part(tile.first)));
    // SAFETY: the inner segments are in this tile alone.
    unsafe { write_cuts(summary, cuts, tile.first + 1..tile.last) };
    Edges { closed, open: part(tile.last) }
}

/// # Safety
/// Nothing else may write `segments`.
#[inline(never)]
unsafe fn write_cuts<S: Summary>(summary: &S, cuts: &Cuts, segments: Range<usize>) {
    vectorized!(simd => {
        let of = summary.of_many(simd);
        // SAFETY: the caller's promise.
        cuts.for_spans(segments, #[inline(always)] |segment, span| unsafe {
            summary.write(segment, span.clone(), of(span))
        });
    });
}

/// The segment that is open at the end of a tile.
#[derive(Clone, Copy)]
struct Open<V> {
    /// The number of heads so far, its own included.
    heads: usize,
    start: usize,
    value: V,
}

/// As [`summarize`], for segments that start at `heads`.
pub fn by_heads<S: Summary>(summary: &S, heads: &Marks, len: usize) -> usize {
    if (1..masks::SHORT_RUN).contains(&len) {
        let mask = &mut { masks::SHORT_EMPTY }[..=len / 64];
        heads.fill(0..len, mask);
        mask[0] |= 1;
        mask[len / 64] |= 1 << (len % 64);
        // SAFETY: nothing else writes any segment.
        return unsafe { write_heads(summary, mask, 0, 0) };
    }
    let chain = Chain::new(Open { heads: 0, start: 0, value: summary.of(0..0) });
    tiles::for_each(len.div_ceil(S::TILE), 2 * tiles::HEAVY, &|ticket| {
        let (tile, mut mask) = (tiles::piece(ticket.index, S::TILE, len), masks::EMPTY);
        let mask = &mut mask[..tile.len().div_ceil(64)];
        heads.fill(tile.clone(), mask);
        mask[0] |= u64::from(tile.start == 0);
        let (count, start) = (masks::count(mask), tile.start + masks::last(mask).unwrap_or(0));
        let value = summary.of(start..tile.end);
        let passed = chain.pass(ticket, |open| match count {
            0 => Open { value: summary.merge(open.value, value), ..open },
            _ => Open { heads: open.heads + count, start, value },
        });
        let (Some(open), Some(first)) = (passed, masks::first(mask)) else { return };

        let start = tile.start + first;
        // SAFETY: each head closes the segment before it, and the chain numbers the heads.
        unsafe {
            if let Some(segment) = open.heads.checked_sub(1) {
                let value = summary.merge(open.value, summary.of(tile.start..start));
                summary.write(segment, open.start..start, value);
            }
            write_heads(summary, mask, tile.start, open.heads);
        }
    });
    let last = chain.finish();
    if last.heads > 0 {
        // SAFETY: no head closed the last segment.
        unsafe { summary.write(last.heads - 1, last.start..len, last.value) };
    }
    last.heads
}

/// Writes each segment that starts and ends at one of `heads`, numbered from `segment`, and returns
/// the next number.
///
/// # Safety
/// Nothing else may write those segments.
#[inline(never)]
unsafe fn write_heads<S: Summary>(
    summary: &S,
    heads: &[u64],
    first_item: usize,
    segment: usize,
) -> usize {
    vectorized!(simd => {
        let (of, mut segment, mut open) = (summary.of_many(simd), segment, None);
        masks::for_each(heads, #[inline(always)] |head| {
            if let Some(start) = open.replace(first_item + head) {
                let span = start..first_item + head;
                // SAFETY: the caller's promise.
                unsafe { summary.write(segment, span.clone(), of(span)) };
                segment += 1;
            }
        });
        segment
    })
}
