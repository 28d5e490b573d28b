//! Reductions.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::fold::fold;
use super::marks::Layout;
use super::scan::pass::{Mode, Pass};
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
    const SWEEPS: bool = O::BUILT_IN.is_some();

    #[inline(always)]
    fn of(&self, items: Range<usize>) -> T {
        fold(&self.op, &self.input[items])
    }

    /// A segment's total is the last output of its scan, which has no branch for each segment.
    #[inline(always)]
    fn in_turn(&self, items: Range<usize>, heads: &[u64]) -> impl FnMut(Range<usize>) -> T {
        const BLOCK: usize = 1024;
        let seed = self.op.identity();
        let mode = Mode { seed, backward: false, exclusive: false, stream: false };
        let (mut sums, mut carry, mut block) = ([seed; BLOCK], seed, items.start..items.start);
        #[inline(always)]
        move |segment| {
            while block.end < segment.end {
                block = block.end..items.end.min(block.end + BLOCK);
                let (input, output) = (Some(&self.input[block.clone()]), &mut sums[..block.len()]);
                let restarts = Some(&heads[(block.start - items.start) / 64..]);
                carry = Pass { mode, input, output, restarts, ahead: None }.run(&self.op, carry);
            }
            let last = sums[segment.end.wrapping_sub(block.start + 1) % BLOCK];
            select_unpredictable(segment.is_empty(), seed, last)
        }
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
    fn run(&self, len: usize, args: ReduceArgs<Cpu, T>) -> Result<()> {
        let (input, output) = (args.input.as_slice(), Shared::new(args.output.into_slice()));
        let totals = Totals { op: self.op.code(), input, output };
        args.count.put(summarize(&totals, Layout::new(args.segments, len, input.len())?, len));
        Ok(())
    }
}
