//! Sorts up to 16 vectors of integers in registers, with no branch on the data.
//!
//! The vectors are the rows of a matrix. Each column is sorted, then sorted columns are merged in
//! pairs by a bitonic network, so that most comparisons are between whole rows and need no shuffle.

use fearless_simd::prelude::*;

use crate::cpu::simd::vectorized;
use crate::element::Word;

const MOST_ROWS: usize = 16;

/// The most words at any vector level.
pub const MOST_WORDS: usize = 256;

/// The word to spare lets each be compared with the next.
#[repr(align(64))]
pub struct Words(pub [u32; MOST_WORDS + 1]);

/// The most words that [`sort`] takes on this machine.
pub fn capacity() -> usize {
    #[inline(always)]
    fn lanes<S: Simd>(_: S) -> usize {
        S::u32s::LEN
    }
    MOST_ROWS * vectorized!(simd => lanes(simd))
}

/// Sorts the first `len` words, and leaves junk after them, up to a power of two of vectors.
#[inline(never)]
pub fn sort(words: &mut [u32], len: usize) {
    #[inline(always)]
    fn by_size<S: Simd>(simd: S, words: &mut [u32], len: usize) {
        match len.div_ceil(S::u32s::LEN) {
            ..=1 => Matrix::<S, S::u32s, 1>::sort(simd, words, len),
            2 => Matrix::<S, S::u32s, 2>::sort(simd, words, len),
            3..=4 => Matrix::<S, S::u32s, 4>::sort(simd, words, len),
            5..=8 => Matrix::<S, S::u32s, 8>::sort(simd, words, len),
            _ => Matrix::<S, S::u32s, MOST_ROWS>::sort(simd, words, len),
        }
    }
    vectorized!(simd => by_size(simd, words, len));
}

/// As [`sort`], for as many `u16` at the start of `words`, of which a vector holds twice as many.
#[inline(never)]
pub fn sort_halves(words: &mut [u32], len: usize) {
    #[inline(always)]
    fn by_size<S: Simd>(simd: S, words: &mut [u32], len: usize) {
        match len.div_ceil(S::u16s::LEN) {
            ..=2 => Matrix::<S, S::u16s, 2>::sort(simd, words, len),
            3..=4 => Matrix::<S, S::u16s, 4>::sort(simd, words, len),
            _ => Matrix::<S, S::u16s, { MOST_ROWS / 2 }>::sort(simd, words, len),
        }
    }
    vectorized!(simd => by_size(simd, words, len));
}

struct Matrix<S, V, const ROWS: usize> {
    simd: S,
    rows: [V; ROWS],
}

impl<S: Simd, V: SimdInt<S, Element: Word, ByteVector = S::u8s>, const ROWS: usize>
    Matrix<S, V, ROWS>
{
    const LANES: usize = V::LEN;

    #[inline(always)]
    fn sort(simd: S, words: &mut [u32], len: usize) {
        let number = |value: usize| V::Element::truncate(value as u64);
        let words: &mut [V::Element] = &mut bytemuck::cast_slice_mut(words)[..ROWS * Self::LANES];
        let (padding, lanes) = (V::splat(simd, !number(0)), V::from_fn(simd, number));
        let mut matrix = Self { simd, rows: [padding; ROWS] };
        for row in 0..ROWS {
            let loaded = V::from_slice(simd, &words[row * Self::LANES..][..Self::LANES]);
            let real = (lanes + number(row * Self::LANES)).simd_lt(number(len));
            matrix.rows[row] = real.select(loaded, padding);
        }
        matrix.sort_columns();
        matrix.merge_columns::<1>();
        matrix.merge_columns::<2>();
        matrix.merge_columns::<4>();
        matrix.merge_columns::<8>();
        matrix.merge_columns::<16>();
        matrix.zip_rows::<8>();
        matrix.zip_rows::<4>();
        matrix.zip_rows::<2>();
        matrix.zip_rows::<1>();
        for row in 0..ROWS {
            matrix.rows[row].store_slice(&mut words[row * Self::LANES..][..Self::LANES]);
        }
    }

    #[inline(always)]
    fn order(&mut self, low: usize, high: usize) {
        let (a, b) = (self.rows[low], self.rows[high]);
        (self.rows[low], self.rows[high]) = (a.min(b), a.max(b));
    }

    /// Batcher's odd-even merge sort.
    #[inline(always)]
    fn sort_columns(&mut self) {
        macro_rules! steps {
            ($($run:literal $gap:literal),*) => {$(if const { $run < ROWS } {
                let first = if $gap < $run { $gap } else { 0 };
                for row in first..ROWS.saturating_sub($gap) {
                    if (row - first) & $gap == 0 && row / (2 * $run) == (row + $gap) / (2 * $run) {
                        self.order(row, row + $gap);
                    }
                }
            })*};
        }
        steps!(1 1, 2 2, 2 1, 4 4, 4 2, 4 1, 8 8, 8 4, 8 2, 8 1);
    }

    /// Merges neighbouring groups of `WIDTH` columns, each of which is sorted column after column.
    #[inline(always)]
    fn merge_columns<const WIDTH: usize>(&mut self) {
        if const { WIDTH < Self::LANES } {
            // Comparing each word with its mirror image leaves two bitonic halves.
            let (mirror, right) = (self.partners(2 * WIDTH - 1), self.lanes_with(WIDTH));
            for row in 0..ROWS.div_ceil(2) {
                let (a, b) = (self.rows[row], self.rows[ROWS - 1 - row].swizzle_dyn(mirror));
                let (low, high) = (a.min(b), a.max(b));
                self.rows[ROWS - 1 - row] = right.select(low, high).swizzle_dyn(mirror);
                self.rows[row] = right.select(high, low);
            }
            macro_rules! steps {
                ($($gap:literal)*) => {
                    $(if const { $gap < WIDTH } { self.order_lanes($gap) })*
                    $(if const { $gap < ROWS } { self.order_rows($gap) })*
                };
            }
            steps!(8 4 2 1);
        }
    }

    #[inline(always)]
    fn order_lanes(&mut self, gap: usize) {
        let (partners, right) = (self.partners(gap), self.lanes_with(gap));
        for row in &mut self.rows {
            let other = row.swizzle_dyn(partners);
            *row = right.select(row.max(other), row.min(other));
        }
    }

    #[inline(always)]
    fn order_rows(&mut self, gap: usize) {
        for pair in 0..ROWS / 2 {
            let row = pair + pair / gap * gap;
            self.order(row, row + gap);
        }
    }

    /// One step from column order to row order.
    #[inline(always)]
    fn zip_rows<const GAP: usize>(&mut self) {
        if const { GAP < ROWS } {
            for pair in 0..ROWS / 2 {
                let row = pair + pair / GAP * GAP;
                (self.rows[row], self.rows[row + GAP]) =
                    self.rows[row].interleave(self.rows[row + GAP]);
            }
        }
    }

    /// The bytes of the shuffle that takes lane `i` from lane `i ^ bits`.
    #[inline(always)]
    fn partners(&self, bits: usize) -> S::u8s {
        const BYTES: [u8; 64] = {
            let (mut bytes, mut at) = ([0; 64], 0);
            while at < 64 {
                bytes[at] = at as u8;
                at += 1;
            }
            bytes
        };
        S::u8s::from_slice(self.simd, &BYTES[..S::u8s::LEN])
            ^ (bits * size_of::<V::Element>()) as u8
    }

    /// The lanes whose index has `bit` set.
    #[inline(always)]
    fn lanes_with(&self, bit: usize) -> V::Mask {
        let lanes = !(u64::MAX / ((1 << bit) + 1));
        // AVX-512 applies a mask for free, but the compiler turns one that it knows into a shuffle.
        V::Mask::from_bitmask(
            self.simd,
            if S::u8s::LEN == 64 { std::hint::black_box(lanes) } else { lanes },
        )
    }
}
