//! Top-k for a `k` that fits a desk, in one read.
//!
//! A worker keeps the best `k` so far, and gathers only the keys that beat the last of those. When
//! enough have gathered it sorts them all, and the bar rises.

use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::sort::columns::{Record, Sink, Source};
use crate::cpu::sort::crew::Crew;
use crate::cpu::sort::local::{Desk, Local};
use crate::cpu::{cuts::Cuts, masks, tiles};
use crate::element::Word;

/// The most stripes that one row is cut into.
pub const MOST_STRIPES: usize = 64;

/// A stripe has at least this many times `k` items.
pub const STRIPE_RATIO: usize = 128;

/// How many records gather before they are sorted.
pub fn gathered(k: usize) -> usize {
    (2 * k).max(256)
}

/// Fills `sink` with the first items of the sort of `source`, which is at least as long.
fn select<W: Word, V: Item>(
    order: Order<W>,
    desk: &mut Desk<W, V>,
    local: &mut Local,
    source: Source<W, V>,
    mut sink: Sink<W, V>,
) {
    const WORDS: usize = 16;
    let (k, len) = (sink.len(), source.keys.len());
    let most = gathered(k).min(len);
    source.narrow(0..most).read(order, desk.records);
    desk.finish(order, most, sink.reborrow(), local);
    if most == len || k == 0 {
        return;
    }
    // The last `k` keys set a bar too, without which every key of a falling sequence would pass.
    let last =
        source.keys[len - k..].iter().fold(W::zeroed(), |last, &key| last.max(order.rank(key)));
    let mut held = k;
    let mut settle = |desk: &mut Desk<W, V>, sink: &mut Sink<W, V>, held: usize| {
        sink.source().read(order, desk.records);
        desk.finish(order, held, sink.reborrow(), local);
    };
    for start in (most..len).step_by(64 * WORDS) {
        let Some(beats) = order.rank(sink.keys[k - 1]).into().checked_sub(1) else { return };
        let (bar, mut mask) = (W::truncate(beats).min(last), [0; WORDS]);
        let block = source.narrow(start..len.min(start + 64 * WORDS));
        masks::test(block.keys, &mut mask, move |key| order.rank(key) <= bar);
        masks::for_each(&mask, |at| {
            desk.records[held] =
                Record { code: order.encode(block.keys[at]), value: block.value(at) };
            held += 1;
            if held == most {
                settle(desk, &mut sink, held);
                held = k;
            }
        });
    }
    settle(desk, &mut sink, held);
}

/// Selects from each row into `k` places of `sink`. `finalists` takes the best of each stripe of a row.
pub fn run<W: Word, V: Item>(
    crew: Crew<W, V>,
    source: Source<W, V>,
    rows: Cuts,
    k: usize,
    mut sink: Sink<W, V>,
    mut finalists: Sink<W, V>,
) {
    let Crew { order, desks, .. } = crew;
    let (count, length) = (rows.count(), rows.span(0).len());
    let stripes =
        |len: usize| (len / (k * STRIPE_RATIO).max(2 * tiles::MOST_ITEMS)).min(MOST_STRIPES);
    if count >= 4 * desks.len() || stripes(length).min(desks.len()) < 2 {
        let step = tiles::MOST_ITEMS.div_ceil(length.max(1));
        let tasks = (0..count).step_by(step).map(|first| (first, sink.take(step * k)));
        return tiles::for_tasks(desks, tasks, |desk, (first, mut sink)| {
            let mut local = Local::new();
            for span in (first..count.min(first + step)).map(|row| rows.span(row)) {
                select(
                    order,
                    desk,
                    &mut local,
                    source.narrow(span.clone()).restart(),
                    sink.take(k).take(span.len()),
                );
            }
        });
    }
    for span in rows.spans() {
        let (row, len) = (source.narrow(span.clone()).restart(), span.len());
        let (stripes, k) = (stripes(len).clamp(1, 2 * desks.len()), k.min(len));
        let mut places = finalists.reborrow();
        let tasks = (0..stripes)
            .map(|stripe| (tiles::piece(stripe, len.div_ceil(stripes), len), places.take(k)));
        tiles::for_tasks(desks, tasks, |desk, (stripe, sink)| {
            select(order, desk, &mut Local::new(), row.narrow(stripe), sink);
        });
        select(
            order,
            &mut desks[0],
            &mut Local::new(),
            finalists.source().narrow(0..stripes * k),
            sink.take(k),
        );
    }
}
