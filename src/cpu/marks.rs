//! Flags, runs of keys and the starts of segments, all as one bit for each item of a tile.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::cuts::Cuts;
use super::masks::{test, test_pairs, trim};
use crate::element::Word;
use crate::flags::Format;
use crate::view::Words;
use crate::{Cpu, Index, Result, Rows, Segments};

/// Where the bits come from.
pub enum Marks<'a> {
    Flags(Format<'a, Cpu>),
    /// Marks each key that differs from the one before. The first is marked too.
    Changes(Words<'a, Cpu>),
    /// Marks the first item of each segment. There must be no padding.
    Starts(Cuts<'a>),
}

/// Segments in the two forms that are worked on.
pub enum Layout<'a> {
    Cuts(Cuts<'a>),
    Heads(Marks<'a>),
}

impl<'a> Layout<'a> {
    /// As [`Cuts::new`].
    #[inline(always)]
    pub fn new(segments: Option<Segments<'a, Cpu>>, len: usize, most: usize) -> Result<Self> {
        Ok(match segments {
            None => Self::Cuts(Cuts::whole(len)),
            Some(Segments::Spans(spans)) => Self::Cuts(Cuts::new(spans, len, most)?),
            Some(Segments::Flags(flags)) => Self::Heads(Marks::Flags(flags.0)),
            Some(Segments::Runs(runs)) => Self::Heads(Marks::Changes(runs.0)),
        })
    }
}

impl Marks<'_> {
    /// Sets the words of `mask` that `range` reaches, with zeros past its end.
    pub fn fill(&self, range: Range<usize>, mask: &mut [u64]) {
        let mask = &mut mask[..range.len().div_ceil(64)];
        if range.is_empty() {
            return;
        }
        match self {
            Self::Flags(Format::U32(flags)) => test(&flags.as_slice()[range], mask, |f| f != 0),
            Self::Flags(Format::U8(flags)) => test(&flags.as_slice()[range], mask, |f| f != 0),
            Self::Flags(Format::Bits { bytes, offset, .. }) => {
                realign(bytes.as_slice(), offset + range.start, range.len(), mask);
            }
            Self::Changes(Words::U8(keys)) => changes(keys.as_slice(), range, mask),
            Self::Changes(Words::U16(keys)) => changes(keys.as_slice(), range, mask),
            Self::Changes(Words::U32(keys)) => changes(keys.as_slice(), range, mask),
            Self::Changes(Words::U64(keys)) => changes(keys.as_slice(), range, mask),
            Self::Starts(cuts) => starts(cuts, range, mask),
        }
    }
}

fn changes<W: Word>(keys: &[W], Range { mut start, end }: Range<usize>, mut mask: &mut [u64]) {
    let differ = |key: W, earlier: W| key != earlier;
    if start == 0 && end > 0 {
        start = end.min(64);
        mask[0] = 0;
        test_pairs(&keys[1..start], &keys[..start - 1], mask, differ);
        mask[0] = mask[0] << 1 | 1;
        mask = &mut mask[1..];
    }
    if start < end {
        test_pairs(&keys[start..end], &keys[start - 1..end - 1], mask, differ);
    }
}

fn realign(bytes: &[u8], first_bit: usize, len: usize, mask: &mut [u64]) {
    for (index, bits) in mask.iter_mut().enumerate() {
        let bytes = &bytes[first_bit / 8 + index * 8..];
        let window = bytes.first_chunk().copied().unwrap_or_else(|| {
            let mut window = [0; 16];
            window[..bytes.len()].copy_from_slice(bytes);
            window
        });
        *bits = (u128::from_le_bytes(window) >> (first_bit % 8)) as u64;
    }
    trim(mask, len);
}

fn starts(cuts: &Cuts, range: Range<usize>, mask: &mut [u64]) {
    mask.fill(0);
    let reach = |from, item| cuts.search(from, |segment| cuts.span(segment).start < item);
    let first = reach(0, range.start);
    let segments = first..reach(first, range.end);
    match *cuts {
        Cuts::U32(offsets) => mark_offsets(&offsets[segments], range.start, mask),
        Cuts::U64(offsets) => mark_offsets(&offsets[segments], range.start, mask),
        Cuts::Rows { rows: Rows { pitch: pitch @ 1..64, .. }, .. } => {
            let pattern = (0..64).step_by(pitch).fold(0u64, |pattern, bit| pattern | 1 << bit);
            let (mut phase, slip) = (range.start.next_multiple_of(pitch) - range.start, 64 % pitch);
            for bits in &mut *mask {
                *bits = pattern << phase;
                phase = if phase < slip { phase + pitch } else { phase } - slip;
            }
            trim(mask, range.len());
        }
        _ => segments
            .map(|segment| cuts.span(segment).start - range.start)
            .for_each(|at| mask[at / 64] |= 1 << (at % 64)),
    }
}

fn mark_offsets<I: Index>(mut offsets: &[I], first_item: usize, mask: &mut [u64]) {
    // Building each word in a register spares a load that would wait for the last store.
    let (mut index, mut bits) = (0, 0);
    while !offsets.is_empty() {
        let (some, rest) = offsets.split_at(offsets.len().min(256));
        for &offset in some {
            let at = offset.into() as usize - first_item;
            bits = select_unpredictable(at / 64 == index, bits, 0) | 1 << (at % 64);
            index = at / 64;
            mask[index] = bits;
        }
        // A long stretch of empty segments is one mark.
        let empty = some[0] == some[some.len() - 1];
        offsets =
            &rest[if empty { rest.partition_point(|&offset| offset == some[0]) } else { 0 }..];
    }
}
