//! Rows and offsets, checked, and cut into tiles of equal work whatever their shape.

use std::ops::{Range, RangeInclusive};

use super::simd::vectorized;
use super::tiles;
use crate::segments::OffsetFormat;
use crate::{Cpu, Error, Index, Result, Rows, Spans};

/// Segments that are in order, do not overlap, and lie within the items.
#[derive(Clone, Copy)]
pub enum Cuts<'a> {
    One {
        start: usize,
        end: usize,
    },
    /// `len` may cut a row short, and leave later ones empty.
    Rows {
        rows: Rows,
        count: usize,
        len: usize,
    },
    U32(&'a [u32]),
    U64(&'a [u64]),
}

/// A stretch of the items, and the segments that it meets.
pub struct Tile {
    pub items: Range<usize>,
    /// The segment that is open at the start of the tile.
    pub first: usize,
    /// The one that is open at its end, and so the next tile's first. In the last tile, one past all.
    pub last: usize,
}

impl Tile {
    pub fn segments(&self) -> RangeInclusive<usize> {
        self.first..=self.last
    }

    /// The part of `span` in this tile.
    #[inline(always)]
    pub fn clip(&self, span: Range<usize>) -> Range<usize> {
        let clamp = |item: usize| item.max(self.items.start).min(self.items.end);
        clamp(span.start)..clamp(span.end)
    }
}

#[inline]
fn valid<I: Index>(offsets: &[I], len: usize) -> bool {
    let ascend = |range: Range<usize>| {
        let pairs = offsets[range.clone()].iter().zip(&offsets[range.start + 1..]);
        vectorized!(_ => pairs.fold(true, |ascend, (a, b)| ascend & (a <= b)))
    };
    offsets.last().is_some_and(|&end| end.into() <= len as u64)
        && if offsets.len() <= 16 {
            offsets.is_sorted()
        } else {
            tiles::all::<I>(offsets.len() - 1, &ascend)
        }
}

impl<'a> Cuts<'a> {
    #[inline]
    pub fn whole(len: usize) -> Self {
        Self::One { start: 0, end: len }
    }

    /// The rows that start within `len` items.
    pub fn rows(rows: Rows, len: usize) -> Self {
        Self::Rows { rows, count: rows.count(len), len }
    }

    /// The segments of the first `len` items of a buffer of `most`.
    #[inline]
    pub fn new(spans: Spans<'a, Cpu>, len: usize, most: usize) -> Result<Self> {
        match spans {
            Spans::Rows(rows) => Ok(Self::Rows { rows, count: rows.count(most), len }),
            Spans::Offsets(offsets) => match offsets.0 {
                OffsetFormat::U32(at) if valid(at.as_slice(), len) => Ok(Self::U32(at.as_slice())),
                OffsetFormat::U64(at) if valid(at.as_slice(), len) => Ok(Self::U64(at.as_slice())),
                _ => Err(Error::BadOffsets),
            },
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        match *self {
            Self::One { .. } => 1,
            Self::Rows { count, .. } => count,
            Self::U32(offsets) => offsets.len() - 1,
            Self::U64(offsets) => offsets.len() - 1,
        }
    }

    /// The items of a segment. The one past all is empty, and at their end.
    #[inline(always)]
    pub fn span(&self, segment: usize) -> Range<usize> {
        match *self {
            Self::One { start, end } => (if segment == 0 { start } else { end })..end,
            Self::Rows { rows, len, .. } => {
                let start = segment.saturating_mul(rows.pitch).min(len);
                start..start + rows.length.min(len - start)
            }
            Self::U32(at) => at[segment] as usize..at[(segment + 1).min(at.len() - 1)] as usize,
            Self::U64(at) => at[segment] as usize..at[(segment + 1).min(at.len() - 1)] as usize,
        }
    }

    /// The items of each segment.
    #[inline]
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count()).map(|segment| self.span(segment))
    }

    /// Calls `visit` with each of `segments` and its items.
    #[inline(always)]
    pub fn for_spans(&self, segments: Range<usize>, mut visit: impl FnMut(usize, Range<usize>)) {
        if let Self::U32(offsets) = self {
            let ends = offsets[segments.start..=segments.end].windows(2);
            for (at, ends) in segments.zip(ends) {
                visit(at, ends[0] as usize..ends[1] as usize);
            }
        } else {
            for at in segments {
                visit(at, self.span(at));
            }
        }
    }

    /// The items from the first segment to the last.
    #[inline]
    pub fn extent(&self) -> Range<usize> {
        self.span(0).start..self.span(self.count()).start
    }

    /// Whether there is padding between segments.
    #[inline]
    pub fn padded(&self) -> bool {
        matches!(self, Self::Rows { rows, .. } if rows.length < rows.pitch)
    }

    /// The first segment from `from` on that is not `before`, or their count. `before` must hold for a prefix.
    pub fn search(&self, from: usize, before: impl Fn(usize) -> bool) -> usize {
        let (mut low, mut high) = (from, self.count());
        while low < high {
            let middle = low + (high - low) / 2;
            if before(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// How many tiles there are, where each item and each segment is one of a tile's `work` units.
    #[inline]
    pub fn tiles(&self, work: usize) -> usize {
        (self.extent().len() + self.count()).div_ceil(work)
    }

    pub fn tile(&self, index: usize, work: usize) -> Tile {
        let origin = self.span(0).start;
        let locate = |done: usize| {
            let segment = self.search(0, |at| self.span(at + 1).start + at < origin + done);
            (segment, (origin + done - segment).min(self.span(segment).end))
        };
        let ((first, start), (last, end)) = (locate(index * work), locate((index + 1) * work));
        Tile { items: start..end, first, last }
    }
}
