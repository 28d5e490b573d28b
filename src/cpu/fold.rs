//! Combines a slice into one value, on one thread.

use fearless_simd::Simd;

use super::lanes::{BYTES, Lanes};
use super::simd::vectorized;
use crate::Item;
use crate::op::Combine;

/// The order of combination depends on the length alone.
#[inline(always)]
pub fn fold<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    if items.len() < 64 { in_order(op, op.identity(), items) } else { long(op, items) }
}

#[inline(always)]
fn in_order<T: Item, O: Combine<T>>(op: &O, start: T, items: &[T]) -> T {
    items.iter().fold(start, |left, &right| op.combine(left, right))
}

fn long<T: Item, O: Combine<T>>(op: &O, items: &[T]) -> T {
    if const { O::BUILT_IN.is_some() } {
        let (vectors, rest) = bytemuck::cast_slice(items).as_chunks();
        let total = vectorized!(simd => by_lanes(simd, op, vectors));
        in_order(op, op.combine(op.identity(), total), bytemuck::cast_slice(rest))
    } else {
        vectorized!(_ => by_quarters(op, items))
    }
}

#[inline(always)]
fn by_lanes<S: Simd, T: Item, O: Combine<T>>(simd: S, op: &O, vectors: &[[u8; BYTES]]) -> T {
    let lanes = Lanes::new(simd, op);
    let (pairs, odd) = vectors.as_chunks();
    let (mut left, mut right) =
        (odd.first().map_or(lanes.neutral, |v| lanes.load(v)), lanes.neutral);
    for [first, second] in pairs {
        left = lanes.combine(left, lanes.load(first));
        right = lanes.combine(right, lanes.load(second));
    }
    lanes.last(lanes.scan(lanes.combine(left, right), None))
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
