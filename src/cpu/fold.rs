//! Combines a slice into one value, on one thread.

use fearless_simd::Simd;

use super::lanes::{BYTES, Lanes};
use super::simd::vectorized;
use crate::Item;
use crate::op::Combine;

/// How floats are grouped depends on the length alone.
#[inline(always)]
pub fn fold<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    let few = if O::BUILT_IN.is_some() { BYTES / size_of::<T>().max(1) } else { 64 };
    if items.len() < few { in_order(op, op.identity(), items) } else { long(op, items) }
}

#[inline(always)]
fn in_order<T: Item, O: Combine<T>>(op: &O, start: T, items: &[T]) -> T {
    items.iter().fold(start, |left, &right| op.combine(left, right))
}

fn long<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    if const { O::BUILT_IN.is_some() } {
        let total = vectorized!(simd => by_lanes(simd, op, bytemuck::cast_slice(items)));
        op.combine(op.identity(), total)
    } else {
        vectorized!(_ => by_quarters(op, items))
    }
}

#[inline(always)]
fn by_lanes<S: Simd, T: Item, O: Combine<T>>(simd: S, op: &O, bytes: &[u8]) -> T {
    let lanes = Lanes::new(simd, op);
    let lanes_in = |bytes: usize| ((1u128 << (bytes / size_of::<T>().max(1))) - 1) as u64;
    let (first, last) =
        bytes.first_chunk().zip(bytes.last_chunk()).expect("there is a whole vector");
    // Aligned loads are quicker, but an address must not decide how floats are grouped.
    let head =
        if Lanes::<S, T, O>::EXACT { bytes.as_ptr().addr().wrapping_neg() % BYTES } else { 0 };
    let (vectors, rest) = bytes[head - head % size_of::<T>().max(1)..].as_chunks();

    // Two totals take turns, so that a float addition need not wait for the one before.
    let (mut older, mut newer) =
        (lanes.neutral, lanes.select(lanes_in(head), lanes.load(first), lanes.neutral));
    for vector in vectors {
        (older, newer) = (newer, lanes.combine(older, lanes.load(vector)));
    }
    let rest = lanes.select(lanes_in(BYTES - rest.len()), lanes.neutral, lanes.load(last));
    lanes.last(lanes.scan(lanes.combine(lanes.combine(older, rest), newer), None))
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
