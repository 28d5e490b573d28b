//! Masks, which have a bit for each item of a tile: making them from a test, and reading them.

use fearless_simd::{prelude::*, u8x16, u8x64};

use super::simd::vectorized;
use super::tiles::MOST_ITEMS;

/// Room for the bits of any tile. Bit `i % 64` of word `i / 64` is that of the tile's item `i`.
pub type Mask = [u64; MOST_ITEMS / 64];
pub const EMPTY: Mask = [0; _];

/// The same for a run so short that clearing a whole [`Mask`] would take longer than the work.
pub const SHORT_EMPTY: [u64; SHORT_RUN / 64] = [0; _];
pub const SHORT_RUN: usize = 1024;

/// Marks the items for which `predicate` holds.
pub fn test<T: Copy>(items: &[T], mask: &mut [u64], predicate: impl Fn(T) -> bool) {
    test_pairs(items, &[(); usize::MAX][..items.len()], mask, move |item, ()| predicate(item));
}

/// Marks where `predicate` holds of two slices of one length.
pub fn test_pairs<A: Copy, B: Copy>(
    left: &[A],
    right: &[B],
    mask: &mut [u64],
    predicate: impl Fn(A, B) -> bool,
) {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks(), right.as_chunks());
    vectorized!(simd => {
        for (bits, (left, right)) in mask.iter_mut().zip(left.iter().zip(right)) {
            *bits = u8x64::load_array(simd, answers(left, right, &predicate)).simd_ne(0).to_bitmask();
        }
        if !left_rest.is_empty() {
            mask[left.len()] = short_word(simd, left_rest, right_rest, &predicate);
        }
    });
}

/// The bits of fewer than 64 pairs.
#[inline(always)]
fn short_word<A: Copy, B: Copy>(
    simd: impl Simd,
    left: &[A],
    right: &[B],
    predicate: &impl Fn(A, B) -> bool,
) -> u64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks(), right.as_chunks());
    let rest = left_rest.iter().zip(right_rest).rev();
    let mut word = rest.fold(0, |word, (&a, &b)| 2 * word + u64::from(predicate(a, b)));
    for (left, right) in left.iter().zip(right).rev() {
        word = word << 16
            | u8x16::load_array(simd, answers(left, right, predicate)).simd_ne(0).to_bitmask();
    }
    word
}

#[inline(always)]
fn answers<A: Copy, B: Copy, const N: usize>(
    left: &[A; N],
    right: &[B; N],
    predicate: &impl Fn(A, B) -> bool,
) -> [u8; N] {
    let mut bytes = [0; N];
    for (byte, (&a, &b)) in bytes.iter_mut().zip(left.iter().zip(right)) {
        *byte = u8::from(predicate(a, b));
    }
    bytes
}

/// Clears the bits of the last word that are past `len`.
pub fn trim(mask: &mut [u64], len: usize) {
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

#[inline]
pub fn first(mask: &[u64]) -> Option<usize> {
    let index = mask.iter().position(|&bits| bits != 0)?;
    Some(index * 64 + mask[index].trailing_zeros() as usize)
}

#[inline]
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

/// Sets the front of `output` to the `item` at each set bit, and returns their number.
#[inline(always)]
pub fn pack<T>(mask: &[u64], item: impl Fn(usize) -> T, output: &mut [T]) -> usize {
    let mut written = 0;
    for_each(mask, |at| {
        output[written] = item(at);
        written += 1;
    });
    written
}
