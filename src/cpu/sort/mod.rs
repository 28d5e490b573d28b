//! The stable sort. `docs/cpu.md` explains the method.

mod bins;
mod bounds;
mod buckets;
mod census;
pub(super) mod columns;
pub(super) mod crew;
mod finish;
mod leaf;
pub(super) mod local;
mod network;
mod ordered;
mod pivot;
pub(super) mod scratch;
mod segments;
pub(super) mod short;
mod slots;
mod stripe;
mod tally;

use bytemuck::{cast_slice, cast_slice_mut};

use self::columns::{Part, Record, Sink};
use self::local::Local;
use self::scratch::{Scratch, Sizes};
use super::cuts::Cuts;
use super::order::Order;
use crate::element::Word;
use crate::engine::{Engine, Length};
use crate::primitive::sort::SortArgs;
use crate::primitive::{Payload, Sort};
use crate::{Cpu, Item, Key, Result};

/// Work on values that need only be moved.
pub trait OnValues {
    /// `V` has the size of the values, and no greater alignment.
    fn run<V: Item>(self);

    /// Runs with a word in place of `V` where it can, so that values of one width share their code.
    #[inline(always)]
    fn run_erased<V: Item>(self)
    where
        Self: Sized,
    {
        if const { size_of::<V>() == 4 && align_of::<V>() >= align_of::<u32>() } {
            self.run::<u32>();
        } else if const { size_of::<V>() == 8 && align_of::<V>() >= align_of::<u64>() } {
            self.run::<u64>();
        } else {
            self.run::<V>();
        }
    }
}

/// Stands in for the values of `len` keys that have none.
#[inline]
pub fn no_values<'a, V: Item>(len: usize) -> &'a mut [V] {
    assert_eq!(size_of::<V>(), 0, "so the vector below allocates nothing");
    bytemuck::zeroed_vec(len).leak()
}

pub fn record_bytes<K, P: Payload>() -> usize {
    size_of::<K>() + size_of::<P::Value>()
}

pub struct Sorter(Scratch);

impl<K: Key, P: Payload> Engine<Cpu, Sort<K, P>> for Sorter {
    #[inline]
    fn new(_: &Cpu, _: &Sort<K, P>, _: bool, capacity: usize) -> Result<Self> {
        Scratch::new(Sizes::new(record_bytes::<K, P>(), capacity)?).map(Self)
    }

    fn scratch_bytes(&self) -> usize {
        self.0.arena.len()
    }

    fn soil(&mut self, _: &Cpu) -> Result<()> {
        self.0.arena.bytes().fill(0xA5);
        Ok(())
    }

    #[inline(always)]
    fn run(
        &mut self,
        _: &Cpu,
        job: &Sort<K, P>,
        len: Length<Cpu>,
        args: SortArgs<Cpu, K, P::Value>,
    ) -> Result<()> {
        let (len, most) = (len.get(), len.most);
        let cuts = match args.spans {
            Some(spans) => Some(Cuts::new(spans, len, len)?),
            None => None,
        };
        let (values, sorted_values) = match args.values {
            Some(values) => {
                (values.input.map(|input| input.as_slice()), values.output.into_slice())
            }
            None => (None, no_values(most)),
        };
        let mut part = Part {
            keys: args.keys.input.map(|keys| cast_slice(keys.as_slice())),
            values,
            indices: P::INDICES,
            sink: Sink {
                keys: cast_slice_mut(args.keys.output.into_slice()),
                values: sorted_values,
            },
        };
        let order = Order::new::<K>(job.descending, job.bits.clone());
        Request { scratch: &mut self.0, order, part: part.take(len), cuts }
            .run_erased::<P::Value>();
        Ok(())
    }
}

struct Request<'a, W, V> {
    scratch: &'a mut Scratch,
    order: Order<W>,
    part: Part<'a, W, V>,
    cuts: Option<Cuts<'a>>,
}

impl<W: Word, T: Item> OnValues for Request<'_, W, T> {
    #[inline(always)]
    fn run<V: Item>(self) {
        let Part { keys, values, indices, sink } = self.part;
        let part =
            Part::<W, V> { keys, values: values.map(cast_slice), indices, sink: sink.cast() };
        sort(self.scratch, self.order, part, self.cuts);
    }
}

/// Sorts `part`, or each of its segments.
#[inline(always)]
pub fn sort<W: Word, V: Item>(
    scratch: &mut Scratch,
    order: Order<W>,
    part: Part<W, V>,
    cuts: Option<Cuts>,
) {
    match cuts {
        _ if !short::takes(part.len(), size_of::<Record<W, V>>()) => {
            sort_long(scratch, order, part, cuts)
        }
        None => short::sort(order, part),
        Some(cuts) => short::sort_segments(order, part, cuts),
    }
}

#[inline(never)]
fn sort_long<W: Word, V: Item>(
    scratch: &mut Scratch,
    order: Order<W>,
    part: Part<W, V>,
    cuts: Option<Cuts>,
) {
    let len = part.len();
    if const { W::BITS <= 16 && size_of::<V>() == 0 }
        && cuts.is_none()
        && order.orders_all::<V>()
        && tally::pays::<W>(len)
    {
        return tally::sort(order, part);
    }
    let workers = scratch::workers(len, size_of::<Record<W, V>>(), cuts.is_some());
    scratch.with_crew(order, len, workers, |mut crew| match cuts {
        None => crew.sort(part, &mut Local::new()),
        Some(cuts) => segments::sort(crew, part, cuts),
    });
}
