//! Top-k, found without sorting the rest.

mod few;
mod many;

use bytemuck::{cast_slice, cast_slice_mut};

use super::cuts::Cuts;
use super::memory::zeros;
use super::order::Order;
use super::sort::columns::{Part, Sink, Source};
use super::sort::scratch::{Scratch, Sizes, small_desk};
use super::sort::{OnValues, no_values, record_bytes, short, sort};
use super::tiles::{self, MOST_ITEMS};
use crate::element::Word;
use crate::engine::{Engine, Length};
use crate::primitive::top_k::TopKArgs;
use crate::primitive::{Payload, TopK};
use crate::{Cpu, Item, Key, Result, Rows};

pub struct Selector<K: Key, P: Payload> {
    scratch: Scratch,
    finalist_keys: Vec<K::Bits>,
    finalist_values: Vec<P::Value>,
}

/// Whether the smallest desk can gather for this `k`.
fn is_few(k: usize, record_bytes: usize) -> bool {
    k <= small_desk(record_bytes) / 2
}

impl<K: Key, P: Payload> Engine<Cpu, TopK<K, P>> for Selector<K, P> {
    fn new(
        _: &Cpu,
        &TopK { k, .. }: &TopK<K, P>,
        segmented: bool,
        capacity: usize,
    ) -> Result<Self> {
        let record = record_bytes::<K, P>();
        let (sizes, finalists) = if is_few(k, record) {
            let stripes = (capacity / few::STRIPE_RATIO).min(k * few::MOST_STRIPES);
            (Sizes::new(record, capacity)?.without_room(), stripes)
        } else {
            (Sizes::new(record, if segmented { capacity } else { k.min(capacity) })?, 0)
        };
        Ok(Self {
            scratch: Scratch::new(sizes)?,
            finalist_keys: zeros(finalists)?,
            finalist_values: zeros(finalists)?,
        })
    }

    fn scratch_bytes(&self) -> usize {
        self.scratch.arena.len() + self.finalist_keys.len() * record_bytes::<K, P>()
    }

    fn soil(&mut self, _: &Cpu) -> Result<()> {
        self.scratch.arena.bytes().fill(0xA5);
        cast_slice_mut(&mut self.finalist_keys).fill(0xA5u8);
        Ok(())
    }

    fn run(
        &mut self,
        _: &Cpu,
        job: &TopK<K, P>,
        len: Length<Cpu>,
        args: TopKArgs<Cpu, K, P::Value>,
    ) -> Result<()> {
        let (len, keys) = (len.get(), cast_slice_mut(args.top_keys.into_slice()));
        if len.min(job.k) == 0 {
            return Ok(());
        }
        let values =
            args.top_values.map_or_else(|| no_values(keys.len()), |values| values.into_slice());
        let request = Request {
            scratch: &mut self.scratch,
            order: Order::new::<K>(job.sort.descending, job.sort.bits.clone()),
            k: job.k,
            rows: args.rows.map_or(Cuts::whole(len), |rows| Cuts::rows(rows, len)),
            source: Source {
                keys: cast_slice(args.keys.as_slice()),
                values: args.values.map(|values| values.as_slice()),
                first: 0,
            },
            sink: Sink { keys, values },
            finalists: Sink { keys: &mut self.finalist_keys, values: &mut self.finalist_values },
        };
        request.run_erased::<P::Value>();
        Ok(())
    }
}

struct Request<'a, W, V> {
    scratch: &'a mut Scratch,
    order: Order<W>,
    k: usize,
    rows: Cuts<'a>,
    source: Source<'a, W, V>,
    sink: Sink<'a, W, V>,
    finalists: Sink<'a, W, V>,
}

impl<W: Word, T: Item> OnValues for Request<'_, W, T> {
    fn run<V: Item>(self) {
        let Self { scratch, order, k, rows, source, .. } = self;
        let source = Source { keys: source.keys, values: source.values.map(cast_slice), first: 0 };
        let (sink, finalists) = (self.sink.cast::<V>(), self.finalists.cast());
        select(Request { scratch, order, k, rows, source, sink, finalists });
    }
}

fn select<W: Word, V: Item>(request: Request<W, V>) {
    let Request { scratch, order, k, rows, source, mut sink, finalists } = request;
    let len = rows.extent().len();
    if short::takes(len, size_of::<W>() + size_of::<V>()) {
        for span in rows.spans() {
            let Source { keys, values, .. } = source.narrow(span);
            let sink = sink.take(k).take(keys.len());
            short::sort(order, Part { keys: Some(keys), values, indices: values.is_none(), sink });
        }
        return;
    }
    if is_few(k, size_of::<W>() + size_of::<V>()) {
        let run =
            |crew: super::sort::crew::Crew<W, V>| few::run(crew, source, rows, k, sink, finalists);
        return scratch.with_crew(order, 0, len / (2 * MOST_ITEMS), run);
    }
    // Only the last row can be shorter than `k`.
    let last = rows.count() - 1;
    let mut sink = sink.take(last * k + k.min(rows.span(last).len()));
    let mut places = sink.reborrow();
    let tasks = (0..=last).map(|row| (source.narrow(rows.span(row)).restart(), places.take(k)));
    // With few rows, the workers are better spent within each.
    let workers = Some(tiles::workers(len / MOST_ITEMS)).filter(|&workers| last >= workers);
    let workers = &mut vec![(); workers.unwrap_or(1)];
    tiles::for_tasks(workers, tasks, |(), (row, sink)| many::pack(order, row, sink));
    let cuts = (last > 0).then(|| Cuts::rows(Rows::packed(k), sink.len()));
    sort(scratch, order, Part::in_place(sink), cuts);
}
