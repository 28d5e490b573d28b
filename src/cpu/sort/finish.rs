//! Moves each bucket from the stripes to its place in the output.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::buckets::Buckets;
use super::columns::{Record, Sink, take_mut};
use super::local::{Desk, Local};
use super::slots;
use super::stripe::{Block, Stripe};
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::tiles;
use crate::element::Word;

/// Sorts each bucket that fits a desk, and moves the others as they are. `lens` has their lengths.
pub fn finish<W: Word, V: Item>(
    order: Order<W>,
    desks: &mut [Desk<W, V>],
    buckets: &Buckets<W>,
    stripes: &[Stripe<Record<W, V>>],
    lens: &[usize],
    mut sink: Sink<W, V>,
) {
    let capacity = desks[0].capacity();
    // An oversized bucket may hold nearly everything, so each stripe of it is a task.
    let tasks = lens.iter().enumerate().flat_map(|(bucket, &len)| {
        stripes
            .chunks(if len > capacity { 1 } else { stripes.len() })
            .map(move |stripes| (bucket, stripes))
    });
    let tasks = tasks.map(|(bucket, stripes)| {
        (bucket, stripes, sink.take(stripes.iter().map(|stripe| stripe.len(bucket)).sum()))
    });
    // Once slots have failed for a few buckets in a row, only an occasional one tries them.
    let failures = AtomicUsize::new(0);
    tiles::for_tasks(desks, tasks, |desk, (bucket, stripes, mut sink)| {
        let blocks = || stripes.iter().flat_map(|stripe| stripe.blocks(bucket));
        let fetched = || blocks().map(Block::fetch_ahead);
        if lens[bucket] > capacity {
            return fetched().for_each(|block| sink.take(block.len()).write(order, block));
        }
        if let Some(bounds) = buckets.bounds_of(bucket)
            && (failures.load(Relaxed) < 3 || bucket.is_multiple_of(16))
        {
            match slots::sort(order, blocks(), bounds, desk, sink.reborrow()) {
                Some(()) => return failures.store(0, Relaxed),
                None => failures.fetch_add(1, Relaxed),
            };
        }
        let mut records = &mut *desk.records;
        fetched().for_each(|block| take_mut(&mut records, block.len()).copy_from_slice(block));
        desk.finish(order, sink.len(), sink, &mut Local::new());
    });
}
