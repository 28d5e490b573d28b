//! One result for each run of equal keys.

use std::ops::Range;

use fearless_simd::Simd;

use super::compact::{Choice, SHORT, pack_short};
use super::marks::Marks;
use super::reduce::Totals;
use super::segments::{Summary, by_heads};
use super::shared::Shared;
use super::stateless::Run;
use super::tiles;
use crate::op::Operator;
use crate::primitive::runs::{ReduceByKeyArgs, RunLengthsArgs, UniqueArgs};
use crate::primitive::{ReduceByKey, RunLengths, Unique};
use crate::view::Words;
use crate::{Cpu, Index, Item, Key, Result};

impl<K: Key> Run for Unique<K> {
    #[inline]
    fn run(&self, len: usize, args: UniqueArgs<Cpu, K>) -> Result<()> {
        let keys: &[K::Bits] = bytemuck::cast_slice(&args.keys.as_slice()[..len]);
        let unique = bytemuck::cast_slice_mut(args.unique.into_slice());
        args.count.put(if len <= SHORT {
            pack_short(keys.chunk_by(PartialEq::eq).map(|run| run[0]), unique)
        } else {
            let heads = Marks::Changes(Words::of(args.keys));
            let mark = &|items, mask: &mut _| heads.fill(items, mask);
            Choice { len, backward: false, grain: tiles::LIGHT, mark }.pack(keys, unique, None)
        });
        Ok(())
    }
}

/// Writes each run's key beside another summary of it.
struct Keyed<'a, W, S> {
    keys: &'a [W],
    unique: Shared<'a, W>,
    rest: S,
}

impl<W: Item, S: Summary> Summary for Keyed<'_, W, S> {
    type Value = S::Value;
    const TILE: usize = S::TILE;

    #[inline(always)]
    fn of_many(&self, simd: impl Simd) -> impl Fn(Range<usize>) -> S::Value {
        self.rest.of_many(simd)
    }

    #[inline(always)]
    fn of(&self, items: Range<usize>) -> S::Value {
        self.rest.of(items)
    }

    fn merge(&self, left: S::Value, right: S::Value) -> S::Value {
        self.rest.merge(left, right)
    }

    #[inline(always)]
    unsafe fn write(&self, run: usize, items: Range<usize>, value: S::Value) {
        // SAFETY: each run is written once.
        unsafe {
            self.unique.set(run, self.keys[items.start]);
            self.rest.write(run, items, value);
        }
    }
}

fn by_runs<K: Key>(len: usize, args: UniqueArgs<Cpu, K>, rest: impl Summary) {
    let keys: &[K::Bits] = bytemuck::cast_slice(args.keys.as_slice());
    let unique = Shared::new(bytemuck::cast_slice_mut(args.unique.into_slice()));
    let heads = Marks::Changes(Words::of(args.keys));
    args.count.put(by_heads(&Keyed { keys, unique, rest }, &heads, len));
}

struct Lengths<'a, I>(Shared<'a, I>);

impl<I: Index> Summary for Lengths<'_, I> {
    type Value = ();
    const TILE: usize = tiles::MOST_ITEMS;

    fn of(&self, _: Range<usize>) {}

    fn merge(&self, (): (), (): ()) {}

    #[inline(always)]
    unsafe fn write(&self, run: usize, items: Range<usize>, (): ()) {
        // SAFETY: each run is written once.
        unsafe { self.0.set(run, I::truncate(items.len() as u64)) };
    }
}

impl<K: Key, I: Index> Run for RunLengths<K, I> {
    #[inline]
    fn run(&self, len: usize, args: RunLengthsArgs<Cpu, K, I>) -> Result<()> {
        by_runs(len, args.runs, Lengths(Shared::new(args.lengths.into_slice())));
        Ok(())
    }
}

impl<K: Key, T: Item, O: Operator<Cpu, T>> Run for ReduceByKey<K, T, O> {
    #[inline]
    fn run(&self, len: usize, args: ReduceByKeyArgs<Cpu, K, T>) -> Result<()> {
        let (input, output) = (args.values.as_slice(), Shared::new(args.reduced.into_slice()));
        by_runs(len, args.runs, Totals { op: self.op.code(), input, output });
        Ok(())
    }
}
