//! Packs the marked items of a slice, on one thread.

use fearless_simd::prelude::*;

use super::masks;
use super::simd::vectorized;
use crate::Item;

/// Copies the marked items of `input` to `output`, which has room for exactly those.
pub fn compress<T: Item>(input: &[T], mask: &[u64], output: &mut [T]) {
    let (mut words, mut written) = (0, 0);
    // Where few are marked, it is quicker not to read the others.
    if matches!(size_of::<T>(), 1 | 2 | 4 | 8) && output.len() > input.len() / 32 {
        let (input, output) = (bytemuck::cast_slice(input), bytemuck::cast_slice_mut(output));
        (words, written) = by_width(size_of::<T>(), input, mask, output);
    }
    masks::pack(&mask[words..], |at| input[words * 64 + at], &mut output[written..]);
}

fn by_width(size: usize, input: &[u8], mask: &[u64], output: &mut [u8]) -> (usize, usize) {
    #[inline(always)]
    fn run<S: Simd>(
        simd: S,
        size: usize,
        input: &[u8],
        mask: &[u64],
        output: &mut [u8],
    ) -> (usize, usize) {
        match size {
            1 => by_vectors::<S, S::u8s>(simd, input, mask, output),
            2 => by_vectors::<S, S::u16s>(simd, input, mask, output),
            4 => by_vectors::<S, S::u32s>(simd, input, mask, output),
            _ => by_vectors::<S, S::u64s>(simd, input, mask, output),
        }
    }
    vectorized!(simd => run(simd, size, input, mask, output))
}

/// Stores whole vectors, each over the junk that ended the last, for as long as they fit `output`.
/// Returns the words of `mask` done and the items written.
#[inline(always)]
fn by_vectors<S: Simd, V: SimdBase<S>>(
    simd: S,
    input: &[u8],
    mask: &[u64],
    output: &mut [u8],
) -> (usize, usize) {
    let (size, width) = (size_of::<V::Element>(), V::ByteVector::LEN);
    let (mut words, mut written) = (0, 0);
    for (items, &bits) in input.chunks_exact(64 * size).zip(mask) {
        let Some(room) = output.get_mut(written * size..(written + 64) * size) else { break };
        let mut kept = 0;
        for (index, vector) in items.chunks_exact(width).enumerate() {
            let bits = bits >> (index * V::LEN) & u64::MAX >> (64 - V::LEN);
            let vector = V::from_bytes(V::ByteVector::from_slice(simd, vector));
            let packed = vector.compress(V::Mask::from_bitmask(simd, bits));
            packed.to_bytes().store_slice(&mut room[kept * size..][..width]);
            kept += bits.count_ones() as usize;
        }
        (words, written) = (words + 1, written + kept);
    }
    (words, written)
}
