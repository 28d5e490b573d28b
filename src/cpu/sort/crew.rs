//! Sorts with several workers: deals the items into cache-sized buckets, then sorts each of those.

use super::bins::MOST_BINS;
use super::buckets::{self, Buckets, MOST_BUCKETS};
use super::census::Tally;
use super::columns::{Part, Record};
use super::finish::finish;
use super::local::{Desk, Local};
use super::network;
use super::ordered::Trend;
use super::stripe::{Room, Stripe};
use crate::Item;
use crate::cpu::cache::STREAM_BYTES;
use crate::cpu::order::Order;
use crate::cpu::tiles;
use crate::element::Word;

/// The size of a bucket that, with its copy, stays in the second-level cache.
const BUCKET_BYTES: usize = 208 << 10;

/// Some workers' desks, and the room that they share.
pub struct Crew<'a, 'desk, W, V> {
    pub order: Order<W>,
    pub desks: &'a mut [Desk<'desk, W, V>],
    pub room: Room<'a, Record<W, V>>,
}

/// One worker of a crew, with a share of its room.
pub struct Soloist<'a, 'desk, 'part, W, V> {
    pub crew: Crew<'a, 'desk, W, V>,
    /// A longer part would keep the others waiting, and so is left for the whole crew.
    most: usize,
    left: Vec<Part<'part, W, V>>,
}

impl<'part, W: Word, V: Item> Soloist<'_, '_, 'part, W, V> {
    pub fn sort(&mut self, part: Part<'part, W, V>, local: &mut Local) {
        if part.len() <= self.most { self.crew.sort(part, local) } else { self.left.push(part) }
    }
}

impl<W: Word, V: Item> Crew<'_, '_, W, V> {
    const BLOCK: usize = Room::<Record<W, V>>::BLOCK;

    pub fn sort(&mut self, part: Part<W, V>, local: &mut Local) {
        let (order, keys) = (self.order, part.source().keys);
        if let Some(trend) = Trend::of::<W, V>(order, keys) {
            trend.sort(part);
        } else if const { size_of::<V>() == 0 }
            && order.orders_all::<V>()
            && let Some(runs) = Tally::of(order, keys, self.desks.len())
        {
            runs.write(part.sink.keys);
        } else if let [desk] = self.desks
            && part.len() <= desk.capacity()
        {
            desk.sort(order, part, local);
        } else {
            self.sort_large(part);
        }
    }

    /// Shares out tasks that sort parts of `total` items in all, then joins forces on the largest parts.
    pub fn share<'part, T>(
        &mut self,
        total: usize,
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut Soloist<'_, '_, 'part, W, V>, T) + Sync,
    ) {
        let (order, workers) = (self.order, self.desks.len());
        if workers == 1 {
            let crew = Crew { order, desks: self.desks, room: self.room.reborrow() };
            let mut soloist = Soloist { crew, most: usize::MAX, left: Vec::new() };
            return tasks.for_each(|task| work(&mut soloist, task));
        }
        let share = total / (4 * workers) / Self::BLOCK * Self::BLOCK;
        let (most, mut room) = (share.max(self.desks[0].capacity()), self.room.reborrow());
        let share = share.min(room.records.len() / workers);
        let crews =
            self.desks.chunks_mut(1).map(|desks| Crew { order, desks, room: room.take(share) });
        let mut soloists: Vec<_> =
            crews.map(|crew| Soloist { crew, most, left: Vec::new() }).collect();
        tiles::for_tasks(&mut soloists, tasks, work);
        let left: Vec<_> = soloists.into_iter().flat_map(|soloist| soloist.left).collect();
        left.into_iter().for_each(|part| self.sort(part, &mut Local::new()));
    }

    fn bucket_count(&self, len: usize) -> usize {
        let capacity = self.desks[0].capacity();
        let even = (BUCKET_BYTES / size_of::<Record<W, V>>()).clamp(32, capacity * 2 / 5);
        let largest = (capacity * 3 / 5).min(MOST_BINS * network::capacity() * 2 / 3);
        // Up to 256 trays cost no more than a few, and past 1,024 they crowd the cache.
        let wanted = (len / even).clamp((len / 4096).clamp(8, 256), 1024).max(len / largest);
        wanted.min(MOST_BUCKETS).min(2 * capacity / Self::BLOCK - 2)
    }

    fn sort_large(&mut self, mut part: Part<W, V>) {
        let (order, len, source) = (self.order, part.len(), part.source());
        let sample = buckets::sample(order, source.keys, self.bucket_count(len));
        let buckets = Buckets::new(order, sample);

        // More stripes than workers even out a slow worker, but each leaves its trays part full.
        let count = match self.desks.len() {
            1 => 1,
            workers => workers * (len / workers / (1 << 20)).clamp(1, 4),
        };
        let (step, mut room) =
            (len.div_ceil(count).next_multiple_of(Self::BLOCK), self.room.reborrow());
        let ranges = (0..count).map(|stripe| tiles::piece(stripe, step, len));
        let mut stripes: Vec<_> =
            ranges.clone().map(|range| Stripe::new(room.take(range.len()))).collect();
        let stream = len * size_of::<Record<W, V>>() >= STREAM_BYTES / 2;
        tiles::for_tasks(self.desks, stripes.iter_mut().zip(ranges), |desk, (stripe, range)| {
            stripe.deal(order, source.narrow(range), &buckets, desk, stream);
        });

        let lens: Vec<usize> = (0..buckets.count)
            .map(|bucket| stripes.iter().map(|stripe| stripe.len(bucket)).sum())
            .collect();
        finish(order, self.desks, &buckets, &stripes, &lens, part.sink.reborrow());
        drop(stripes);

        let capacity = self.desks[0].capacity();
        let sinks = lens.iter().map(|&len| part.sink.take(len));
        let oversized: Vec<_> =
            sinks.filter(|sink| sink.len() > capacity).map(Part::in_place).collect();
        if !oversized.is_empty() {
            let total = oversized.iter().map(Part::len).sum();
            self.share(total, oversized.into_iter(), |soloist, part| {
                soloist.sort(part, &mut Local::new())
            });
        }
    }
}
