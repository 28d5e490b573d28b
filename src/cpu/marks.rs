//! Flags, runs of keys and the starts of segments, all as one bit for each item of a tile.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::{prelude::*, u8x64};

use super::cuts::Cuts;
use super::simd::vectorized;
use super::tiles::MOST_ITEMS;
use crate::element::Word;
use crate::flags::Format;
use crate::view::Words;
use crate::{Cpu, Flags, Index, Result, Rows, Segments};

/// Room for the bits of any tile. Bit `i % 64` of word `i / 64` is that of the tile's item `i`.
pub type Mask = [u64; MOST_ITEMS / 64];
pub const EMPTY: Mask = [0; _];

/// Where the bits come from.
pub enum Marks<'a> {
    Flags(Format<'a, Cpu>),
    /// Marks each key that differs from the one before. The first is not marked.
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
    pub fn new(segments: Option<Segments<'a, Cpu>>, len: usize, most: usize) -> Result<Self> {
        Ok(match segments {
            None => Self::Cuts(Cuts::whole(len)),
            Some(Segments::Spans(spans)) => Self::Cuts(Cuts::new(spans, len, most)?),
            Some(Segments::Flags(flags)) => Self::Heads(flags.into()),
            Some(Segments::Runs(runs)) => Self::Heads(Marks::Changes(runs.0)),
        })
    }
}

impl<'a> From<Flags<'a, Cpu>> for Marks<'a> {
    fn from(flags: Flags<'a, Cpu>) -> Self {
        Self::Flags(flags.0)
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

    /// As [`fill`](Self::fill), where the first item of all begins a segment whatever its mark.
    pub fn fill_heads(&self, range: Range<usize>, mask: &mut [u64]) {
        self.fill(range.clone(), mask);
        if range.contains(&0) {
            mask[0] |= 1;
        }
    }
}

/// Up to 64 answers as the bits of a word.
#[inline(always)]
pub fn word<S: Simd>(simd: S, answers: impl Iterator<Item = bool>) -> u64 {
    let mut bytes = [0; 64];
    for (byte, answer) in bytes.iter_mut().zip(answers) {
        *byte = u8::from(answer);
    }
    u8x64::load_array(simd, bytes).simd_ne(0).to_bitmask()
}

#[inline(always)]
fn short_word(answers: impl Iterator<Item = bool>) -> u64 {
    answers.enumerate().fold(0, |word, (bit, answer)| word | u64::from(answer) << bit)
}

/// Marks the items for which `predicate` holds.
pub fn test<T: Copy>(items: &[T], mask: &mut [u64], predicate: impl Fn(T) -> bool) {
    let (chunks, rest) = items.as_chunks::<64>();
    vectorized!(simd => for (bits, chunk) in mask.iter_mut().zip(chunks) {
        *bits = word(simd, chunk.iter().map(|&item| predicate(item)));
    });
    if !rest.is_empty() {
        mask[chunks.len()] = short_word(rest.iter().map(|&item| predicate(item)));
    }
}

fn changes<W: Word>(keys: &[W], range: Range<usize>, mask: &mut [u64]) {
    if range.start == 0 {
        let end = range.end.min(64);
        mask[0] = short_word((0..end).map(|at| keys[at] != keys[at.saturating_sub(1)]));
        return changes(keys, end..range.end, &mut mask[1..]);
    }
    let (chunks, rest) = keys[range.clone()].as_chunks::<64>();
    let (earlier, earlier_rest) = keys[range.start - 1..range.end - 1].as_chunks::<64>();
    vectorized!(simd => for (bits, (chunk, earlier)) in mask.iter_mut().zip(chunks.iter().zip(earlier)) {
        *bits = word(simd, chunk.iter().zip(earlier).map(|(a, b)| a != b));
    });
    if !rest.is_empty() {
        mask[chunks.len()] = short_word(rest.iter().zip(earlier_rest).map(|(a, b)| a != b));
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

/// Clears the bits of the last word that are past `len`.
fn trim(mask: &mut [u64], len: usize) {
    if !len.is_multiple_of(64) {
        mask[len / 64] &= (1 << (len % 64)) - 1;
    }
}

/// Flips the first `len` bits.
pub fn invert(mask: &mut [u64], len: usize) {
    mask.iter_mut().for_each(|bits| *bits = !*bits);
    trim(mask, len);
}

pub fn count(mask: &[u64]) -> usize {
    vectorized!(_ => mask.iter().map(|bits| bits.count_ones() as usize).sum())
}

pub fn first(mask: &[u64]) -> Option<usize> {
    let index = mask.iter().position(|&bits| bits != 0)?;
    Some(index * 64 + mask[index].trailing_zeros() as usize)
}

pub fn last(mask: &[u64]) -> Option<usize> {
    let index = mask.iter().rposition(|&bits| bits != 0)?;
    Some(index * 64 + mask[index].ilog2() as usize)
}

/// Calls `visit` with the position of each set bit, in increasing order.
#[inline(always)]
pub fn for_each(mask: &[u64], mut visit: impl FnMut(usize)) {
    for (index, mut bits) in mask.iter().copied().enumerate() {
        while bits != 0 {
            visit(index * 64 + bits.trailing_zeros() as usize);
            bits &= bits - 1;
        }
    }
}
