//! The short way to sort a bucket whose keys are evenly spread.
//!
//! Each bin gets a slot of twice the size that it should need, so records go from their blocks to
//! their bins with no copy and no count before. A bin that outgrows its slot spoils the next, which
//! the counts then show.

use super::bins::{self, Bins, MOST_BINS, distribute};
use super::bounds::Bounds;
use super::columns::{Record, Sink};
use super::local::{Desk, Local};
use super::stripe::Block;
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::element::Word;

/// Sorts the records of `blocks`, whose ranks are within `bounds`, or fails and writes nothing.
pub fn sort<'a, W: Word, V: Item>(
    order: Order<W>,
    blocks: impl Iterator<Item = Block<'a, Record<W, V>>>,
    bounds: Bounds<W>,
    desk: &mut Desk<W, V>,
    mut sink: Sink<W, V>,
) -> Option<()> {
    let (len, mut local) = (sink.len(), Local::new());
    if bounds.bits(order) <= MOST_BINS.ilog2() || len <= local.leaf {
        return None;
    }
    let bins = Bins::new(order, bounds, len, bins::leaves(len, local.leaf));
    // A power of two would put the end of every slot in the same few sets of the cache.
    let slot = 2 * local.leaf + 16;
    let (spare, slots) = desk.records.get_mut(..(bins.count + 1) * slot)?.split_at_mut(slot);

    let mut ends = std::array::from_fn(|bin| (bin * slot) as u32);
    for Block { records, ahead } in blocks {
        vectorized!(_ => bins.classify(records, desk.digits));
        distribute(records, desk.digits, ahead, &mut ends, slots)?;
    }
    let lens = ends[..bins.count]
        .iter()
        .zip((0..).step_by(slot))
        .map(|(&end, start)| end as usize - start);
    if lens.clone().any(|len| len > slot.min(desk.digits.len())) {
        return None;
    }
    for (bin, (len, slot)) in lens.zip(slots.chunks_mut(slot)).enumerate() {
        let bounds = bins.bounds_of(bin, bin + 1);
        local.sort_bin(
            order,
            &mut slot[..len],
            bounds,
            &mut spare[..len],
            desk.digits,
            sink.take(len),
        );
    }
    Some(())
}
