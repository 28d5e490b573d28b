//! Gives each segment one result, however the segments fall across tiles.

use std::ops::Range;

use super::cuts::{Cuts, Tile};
use super::marks::{self, Layout, Marks};
use super::tiles::{self, Chain};

/// What is worked out for each segment, and where it goes.
pub trait Summary: Sync {
    type Value: Copy + Send;
    /// The items in a tile.
    const TILE: usize;

    /// The value of some items of one segment, or of none.
    fn of(&self, items: Range<usize>) -> Self::Value;

    /// Whether [`in_turn`](Self::in_turn) is any quicker than [`of`](Self::of) on short segments.
    const SWEEPS: bool = false;

    /// As [`of`](Self::of), for whole segments within `items` that are asked for in order.
    /// `heads` has a bit for each of the items, set where a segment starts.
    fn in_turn(
        &self,
        _items: Range<usize>,
        _heads: &[u64],
    ) -> impl FnMut(Range<usize>) -> Self::Value {
        |segment| self.of(segment)
    }

    fn merge(&self, left: Self::Value, right: Self::Value) -> Self::Value;

    /// Writes the result of the segment that has this number and these items.
    ///
    /// # Safety
    /// No segment may be written twice.
    unsafe fn write(&self, segment: usize, items: Range<usize>, value: Self::Value);
}

/// Writes the summary of each segment of `len` items, and returns their number.
pub fn summarize<S: Summary>(summary: &S, layout: Layout, len: usize) -> usize {
    match layout {
        Layout::Cuts(Cuts::One { start, end }) if end - start < S::TILE => {
            // SAFETY: it is the only segment.
            unsafe { summary.write(0, start..end, summary.of(start..end)) };
            1
        }
        Layout::Cuts(cuts) => by_cuts(summary, cuts),
        Layout::Heads(heads) => by_heads(summary, &heads, len),
    }
}

/// Whether segments are so short that a loop over each would mostly wait on mispredicted branches.
fn are_short(segments: usize, items: usize) -> bool {
    segments > 16 && segments * 64 > items
}

/// What some neighbouring tiles leave unwritten, since it may belong with other tiles' items.
struct Edges<V> {
    /// The first segment that ends in them, and the value of its items there.
    closed: Option<(usize, V)>,
    /// The value of the items after the last end.
    open: V,
}

fn by_cuts<S: Summary>(summary: &S, cuts: Cuts) -> usize {
    let count = cuts.tiles(S::TILE);
    let grain = if cuts.count() / 64 > count { tiles::HEAVY } else { tiles::LIGHT };
    if count > 0
        && let Some((segment, value)) =
            by_halves(summary, &cuts, 0..count, tiles::workers(count / grain) > 1).closed
    {
        // SAFETY: no tile is before it, so nothing else writes this segment.
        unsafe { summary.write(segment, cuts.span(segment), value) };
    }
    cuts.count()
}

/// Merges tiles in a tree whose shape depends on their number alone.
fn by_halves<S: Summary>(
    summary: &S,
    cuts: &Cuts,
    tiles: Range<usize>,
    parallel: bool,
) -> Edges<S::Value> {
    if tiles.len() == 1 {
        return by_tile(summary, cuts, cuts.tile(tiles.start, S::TILE));
    }
    let (middle, mut left, mut right) = (tiles.start.midpoint(tiles.end), None, None);
    tiles::both(
        parallel,
        &mut || left = Some(by_halves(summary, cuts, tiles.start..middle, parallel)),
        &mut || right = Some(by_halves(summary, cuts, middle..tiles.end, parallel)),
    );
    let (left, right) = left.zip(right).expect("both halves ran");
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
    let inner = tile.first + 1..tile.last;
    let items = cuts.span(inner.start).start..cuts.span(inner.end).start;
    // SAFETY: the inner segments are in this tile alone, and each is written once.
    let write = |segment, span, value| unsafe { summary.write(segment, span, value) };
    if const { S::SWEEPS } && are_short(inner.len(), items.len()) && !cuts.padded() {
        let mut heads = marks::EMPTY;
        Marks::Starts(*cuts).fill(items.clone(), &mut heads);
        let mut of = summary.in_turn(items, &heads);
        cuts.for_spans(inner, |segment, span| write(segment, span.clone(), of(span)));
    } else {
        cuts.for_spans(inner, |segment, span| write(segment, span.clone(), summary.of(span)));
    }
    Edges { closed, open: part(tile.last) }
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
    let chain = Chain::new(Open { heads: 0, start: 0, value: summary.of(0..0) });
    tiles::for_each(len.div_ceil(S::TILE), 2 * tiles::HEAVY, &|ticket| {
        let (tile, mut mask) = (tiles::piece(ticket.index, S::TILE, len), marks::EMPTY);
        let mask = &mut mask[..tile.len().div_ceil(64)];
        heads.fill_heads(tile.clone(), mask);
        let (count, start) = (marks::count(mask), tile.start + marks::last(mask).unwrap_or(0));
        let value = summary.of(start..tile.end);
        let passed = chain.pass(ticket, |open| match count {
            0 => Open { value: summary.merge(open.value, value), ..open },
            _ => Open { heads: open.heads + count, start, value },
        });
        let (Some(open), Some(first)) = (passed, marks::first(mask)) else { return };

        // SAFETY: each head closes the segment before it, and the chain numbers the heads.
        let write = |segment, span, value| unsafe { summary.write(segment, span, value) };
        let (segment, start) = (open.heads, tile.start + first);
        if segment > 0 {
            write(
                segment - 1,
                open.start..start,
                summary.merge(open.value, summary.of(tile.start..start)),
            );
        }
        if const { S::SWEEPS } && are_short(count, tile.len()) {
            let mut of = summary.in_turn(tile.clone(), mask);
            for_spans(mask, tile.start, open.heads, |segment, span| {
                write(segment, span.clone(), of(span))
            });
        } else {
            for_spans(mask, tile.start, open.heads, |segment, span| {
                write(segment, span.clone(), summary.of(span))
            });
        }
    });
    let last = chain.finish();
    if last.heads > 0 {
        // SAFETY: no head closed the last segment.
        unsafe { summary.write(last.heads - 1, last.start..len, last.value) };
    }
    last.heads
}

/// Calls `visit` with the number and items of each segment that starts and ends at one of `heads`.
#[inline(always)]
fn for_spans(
    heads: &[u64],
    first_item: usize,
    mut segment: usize,
    mut visit: impl FnMut(usize, Range<usize>),
) {
    let mut open = None;
    marks::for_each(
        heads,
        #[inline(always)]
        |head| {
            if let Some(start) = open.replace(first_item + head) {
                visit(segment, start..first_item + head);
                segment += 1;
            }
        },
    );
}
