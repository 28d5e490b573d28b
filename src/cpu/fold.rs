//! Combines a slice into one value, on one thread.

use std::ops::Range;

use fearless_simd::{Simd, u8x64};

use super::cache::{self, AHEAD};
use super::lanes::{BYTES, Lanes};
use super::simd::vectorized;
use crate::Item;
use crate::element::Encoding;
use crate::op::Combine;

/// The parts of a shorter segment end before the processor has learnt to fetch them ahead.
const STREAMED_BYTES: usize = 64 << 10;

/// How floats are grouped depends on the length alone.
#[inline(always)]
pub fn fold<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    let few = match O::BUILT_IN.map(|op| op.number) {
        Some(number) if number.encoding == Encoding::Float => BYTES / number.bytes,
        // The compiler vectorizes these as they stand.
        Some(number) => 4 * BYTES / number.bytes,
        None => 64,
    };
    if items.len() < few { in_order(op, op.identity(), items) } else { long(op, items) }
}

/// As [`fold`], for many ranges of `items`. One that fits a vector takes no loop, whose end would be
/// mispredicted: it is read with whatever follows it, which is then masked.
#[inline(always)]
pub fn folder<'a, S: Simd, T: Item, O: Combine<T>>(
    simd: S,
    op: &'a O,
    items: &'a [T],
) -> impl Fn(Range<usize>) -> T {
    let lanes = if const { O::BUILT_IN.is_some() } { Some(Lanes::new(simd, op)) } else { None };
    #[inline(always)]
    move |range: Range<usize>| {
        if const { O::BUILT_IN.is_none() } {
            return fold(op, &items[range]);
        } else if let Some(lanes) = &lanes {
            let bytes: &[u8] = bytemuck::cast_slice(&items[range.start..]);
            let len = (range.end - range.start) * size_of::<T>();
            cache::prefetch(bytes.as_ptr().wrapping_add(AHEAD));
            if (BYTES + 1..STREAMED_BYTES).contains(&len) {
                return by_lanes::<_, _, _, 1>(lanes, op, &bytes[..len]);
            } else if len <= BYTES
                && let Some(vector) = bytes.first_chunk()
            {
                return total(
                    lanes,
                    op,
                    lanes.select(lanes_in::<T>(len), lanes.load(vector), lanes.neutral),
                );
            }
        }
        fold_apart(op, &items[range])
    }
}

/// Keeps a rare call from being compiled into every loop.
#[inline(never)]
fn fold_apart<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    fold(op, items)
}

#[inline(always)]
fn in_order<T: Item, O: Combine<T>>(op: &O, start: T, items: &[T]) -> T {
    items.iter().fold(start, |left, &right| op.combine(left, right))
}

#[inline(never)]
fn long<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    if const { O::BUILT_IN.is_some() } {
        vectorized!(simd => by_lanes::<_, _, _, 4>(&Lanes::new(simd, op), op, bytemuck::cast_slice(items)))
    } else {
        vectorized!(_ => by_quarters(op, items))
    }
}

/// A bit for each lane within the first `bytes` of a vector.
#[inline(always)]
fn lanes_in<T>(bytes: usize) -> u64 {
    match size_of::<T>() {
        ..=1 => ((1u128 << bytes) - 1) as u64,
        size => (1 << (bytes / size)) - 1,
    }
}

#[inline(always)]
fn total<S: Simd, T: Item, O: Combine<T>>(lanes: &Lanes<S, T, O>, op: &O, vector: u8x64<S>) -> T {
    let total = lanes.last(lanes.scan(vector, None));
    // A sum of floats starts from `+0.0`.
    if Lanes::<S, T, O>::EXACT { total } else { op.combine(op.identity(), total) }
}

/// Reads `STREAMS` parts of `bytes` side by side, which keeps more of memory busy than one would.
#[inline(always)]
fn by_lanes<S: Simd, T: Item, O: Combine<T>, const STREAMS: usize>(
    lanes: &Lanes<S, T, O>,
    op: &O,
    bytes: &[u8],
) -> T {
    let (first, last) =
        bytes.first_chunk().zip(bytes.last_chunk()).expect("there is a whole vector");
    // Aligned loads are quicker, but an address must not decide how floats are grouped.
    let head =
        if Lanes::<S, T, O>::EXACT { bytes.as_ptr().addr().wrapping_neg() % BYTES } else { 0 };
    let (vectors, rest) = bytes[head - head % size_of::<T>().max(1)..].as_chunks();

    let mut totals = [lanes.neutral; STREAMS];
    totals[0] = lanes.select(lanes_in::<T>(head), lanes.load(first), lanes.neutral);
    let len = vectors.len() / STREAMS;
    let streams: [_; STREAMS] = std::array::from_fn(|stream| &vectors[stream * len..][..len]);
    for index in 0..len {
        if STREAMS == 1 {
            cache::prefetch(vectors[index].as_ptr().wrapping_add(AHEAD));
        }
        for (total, stream) in totals.iter_mut().zip(streams) {
            *total = lanes.combine(*total, lanes.load(&stream[index]));
        }
    }
    let mut sum = lanes.select(lanes_in::<T>(BYTES - rest.len()), lanes.neutral, lanes.load(last));
    for vector in &vectors[STREAMS * len..] {
        sum = lanes.combine(sum, lanes.load(vector));
    }
    for total in totals {
        sum = lanes.combine(sum, total);
    }
    total(lanes, op, sum)
}

/// Keeps the operands in order, in four chains that the processor overlaps.
#[inline(always)]
fn by_quarters<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    let len = items.len() / 4;
    let quarters: [&[T]; 4] = std::array::from_fn(|quarter| &items[quarter * len..][..len]);
    let mut totals = [op.identity(); 4];
    for index in 0..len {
        for (total, quarter) in totals.iter_mut().zip(quarters) {
            *total = op.combine(*total, quarter[index]);
        }
    }
    in_order(op, in_order(op, totals[0], &totals[1..]), &items[4 * len..])
}
