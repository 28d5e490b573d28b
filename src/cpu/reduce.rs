//! Reductions.

use std::ops::Range;

use fearless_simd::Simd;

use super::fold::{fold, folder};
use super::marks::Layout;
use super::segments::{Summary, summarize};
use super::shared::Shared;
use super::stateless::Run;
use super::tiles::tile_len;
use crate::op::{Combine, Operator};
use crate::primitive::Reduce;
use crate::primitive::reduce::ReduceArgs;
use crate::{Cpu, Item, Result};

pub struct Totals<'a, T, O> {
    pub op: O,
    pub input: &'a [T],
    pub output: Shared<'a, T>,
}

impl<T: Item, O: Combine<T>> Summary for Totals<'_, T, O> {
    type Value = T;
    const TILE: usize = tile_len::<T>();

    #[inline(always)]
    fn of(&self, items: Range<usize>) -> T {
        fold(&self.op, &self.input[items])
    }

    #[inline(always)]
    fn of_many(&self, simd: impl Simd) -> impl Fn(Range<usize>) -> T {
        folder(simd, &self.op, self.input)
    }

    fn merge(&self, left: T, right: T) -> T {
        self.op.combine(left, right)
    }

    #[inline(always)]
    unsafe fn write(&self, segment: usize, _: Range<usize>, total: T) {
        // SAFETY: each segment is written once.
        unsafe { self.output.set(segment, total) };
    }
}

impl<T: Item, O: Operator<Cpu, T>> Run for Reduce<T, O> {
    #[inline]
    fn run(&self, len: usize, args: ReduceArgs<Cpu, T>) -> Result<()> {
        let (input, output) = (args.input.as_slice(), Shared::new(args.output.into_slice()));
        let totals = Totals { op: self.op.code(), input, output };
        args.count.put(summarize(&totals, Layout::new(args.segments, len, input.len())?, len));
        Ok(())
    }
}
