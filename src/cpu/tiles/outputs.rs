//! Writes a large output past the cache.

use std::ops::Range;

use super::for_chunks;
use crate::Item;
use crate::cpu::cache::{self, Fence, LINE, STREAM_BYTES};

/// As [`for_chunks`], where `work` sets every item and reads none. A large output is made a little at
/// a time in the cache and then written past it, which saves reading it from memory first.
#[inline(always)]
pub fn for_outputs<T: Item>(
    output: &mut [T],
    grain: usize,
    work: &(dyn Fn(Range<usize>, &mut [T]) + Sync),
) {
    if streams(output) {
        stream_outputs(output, grain, work);
    } else {
        for_chunks(output, grain, work);
    }
}

/// Whether [`for_outputs`] makes `output` a little at a time.
#[inline(always)]
pub fn streams<T>(output: &[T]) -> bool {
    size_of_val(output) >= STREAM_BYTES && LINE.is_multiple_of(size_of::<T>())
}

fn stream_outputs<T: Item>(
    output: &mut [T],
    grain: usize,
    work: &(dyn Fn(Range<usize>, &mut [T]) + Sync),
) {
    #[repr(align(64))]
    struct Stage([u8; 512]);

    let (head, lines) = output.split_at_mut(cache::before_line(output));
    work(0..head.len(), head);
    for_chunks(lines, grain, &|range, tile| {
        let (mut stage, mut start) = (Stage([0; _]), head.len() + range.start);
        let _fence = Fence;
        for piece in bytemuck::cast_slice_mut::<T, u8>(tile).chunks_mut(size_of::<Stage>()) {
            let items: &mut [T] = bytemuck::cast_slice_mut(&mut stage.0[..piece.len()]);
            work(start..start + items.len(), items);
            start += items.len();
            // SAFETY: each piece is written once, and fenced when the tile ends or unwinds.
            unsafe { cache::stream_all(bytemuck::cast_slice(items), piece) };
        }
    });
}
