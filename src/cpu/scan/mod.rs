//! Scans, in one trip through memory.
//!
//! A worker folds its tile, passes the result down the chain, and scans the tile while it is still
//! in the cache.

pub(super) mod pass;

use std::ops::Range;
use std::sync::OnceLock;

use self::pass::{Mode, Pass};
use super::cache::STREAM_BYTES;
use super::cuts::Cuts;
use super::fold::fold;
use super::marks::{Layout, Marks};
use super::masks;
use super::shared::Shared;
use super::simd::vectorized;
use super::stateless::Run;
use super::tiles::{self, Chain, Ticket, tile_len};
use crate::op::{Combine, Operator};
use crate::primitive::Scan;
use crate::primitive::scan::ScanArgs;
use crate::{Cpu, Item, Result};

/// An operator, with its type erased so that only these loops are compiled for each.
trait Kernels<T>: Sync {
    fn combine(&self, left: T, right: T) -> T;
    fn fold(&self, items: &[T]) -> T;
    fn scan(&self, pass: Pass<T>, carry: T) -> T;
}

impl<T: Item, O: Combine<T>> Kernels<T> for O {
    fn combine(&self, left: T, right: T) -> T {
        Combine::combine(self, left, right)
    }
    fn fold(&self, items: &[T]) -> T {
        fold(self, items)
    }
    fn scan(&self, pass: Pass<T>, carry: T) -> T {
        pass.run(self, carry)
    }
}

/// Converts a range of a narrower input into the output.
type Widen<'a, T> = &'a (dyn Fn(Range<usize>, &mut [T]) + Sync);

struct Scanner<'a, T> {
    op: &'a dyn Kernels<T>,
    mode: Mode<T>,
    /// Tiles for each worker.
    grain: usize,
    /// `None` where the output holds the items, at least once they are widened.
    input: Option<&'a [T]>,
    widen: Option<Widen<'a, T>>,
}

impl<T: Item + Into<U>, U: Item, O: Operator<Cpu, U>> Run for Scan<T, U, O> {
    #[inline(always)]
    fn run(&self, len: usize, args: ScanArgs<Cpu, T, U>) -> Result<()> {
        let narrow = args.data.input.map(|input| &input.as_slice()[..len]);
        let output = &mut args.data.output.into_slice()[..len];
        let widen = |range: Range<usize>, output: &mut [U]| {
            if const { size_of::<T>() != size_of::<U>() } {
                let pairs = output.iter_mut().zip(&narrow.unwrap_or_default()[range]);
                vectorized!(_ => pairs.for_each(|(wide, &narrow)| *wide = narrow.into()));
            }
        };
        let widens = self.widened_from.is_some();
        let (op, input) = (self.op.code(), narrow.filter(|_| !widens).map(cast));
        let mode = Mode {
            seed: self.initial.unwrap_or_else(|| self.op.neutral()),
            backward: self.backward,
            exclusive: self.exclusive,
            stream: false,
        };
        let grain = if O::Host::BUILT_IN.is_some() { tiles::LIGHT } else { 2 * tiles::HEAVY };
        // Where floats are split must depend on the length alone, and never on the threads.
        let total = if args.segments.is_none() && len < 2 * grain * tile_len::<U>() {
            widen(0..len, output);
            Pass { mode, input, output, restarts: None, ahead: None }.run(&op, mode.seed)
        } else {
            let scanner = Scanner { op: &op, mode, grain, input, widen: widens.then_some(&widen) };
            scanner.run(Layout::new(args.segments, len, len)?, output)
        };
        if let Some(slot) = args.total {
            slot.into_slice()[0] = total;
        }
        Ok(())
    }
}

/// A scan that does not widen has one type under two names.
fn cast<T: Item, U: Item>(items: &[T]) -> &[U] {
    bytemuck::cast_slice(items)
}

impl<T: Item> Scanner<'_, T> {
    /// Returns the total, which means nothing if there are segments.
    fn run(self, layout: Layout, output: &mut [T]) -> T {
        let Self { op, mode, input, .. } = self;
        let len = output.len();
        match layout {
            // A short run that comes here has segments, and so neither a total nor a narrower input.
            Layout::Cuts(cuts) if len <= masks::SHORT_RUN && cuts.count() <= 32 => {
                for span in cuts.spans() {
                    let (input, output) =
                        (input.map(|input| &input[span.clone()]), &mut output[span]);
                    op.scan(Pass { mode, input, output, restarts: None, ahead: None }, mode.seed);
                }
                mode.seed
            }
            Layout::Heads(heads) if len <= masks::SHORT_RUN => {
                let mut mask = masks::SHORT_EMPTY;
                heads.fill(usize::from(mode.backward).min(len)..len, &mut mask);
                op.scan(Pass { mode, input, output, restarts: Some(&mask), ahead: None }, mode.seed)
            }
            layout => self.by_tiles(layout, output),
        }
    }

    #[inline(never)]
    fn by_tiles(mut self, layout: Layout, output: &mut [T]) -> T {
        let len = output.len();
        let (cuts, heads) = match layout {
            Layout::Heads(heads) => (Cuts::whole(len), Some(heads)),
            Layout::Cuts(cuts) if cuts.count() == 1 || cuts.padded() => (cuts, None),
            Layout::Cuts(cuts) => {
                let Range { start, end } = cuts.extent();
                (Cuts::One { start, end }, Some(Marks::Starts(cuts)))
            }
        };
        // A fence for each row would cost more than streaming saves.
        self.mode.stream =
            cuts.count() == 1 && self.input.is_some_and(|input| size_of_val(input) >= STREAM_BYTES);

        let (count, output) = (cuts.tiles(tile_len::<T>()), Shared::new(output));
        let (chain, total) = (Chain::new(self.mode.seed), OnceLock::new());
        tiles::for_each(count, self.grain, &|ticket| {
            let carry = self.tile(ticket, &cuts, heads.as_ref(), output, &chain);
            if ticket.index == count - 1 {
                total.get_or_init(|| carry);
            }
        });
        total.into_inner().flatten().unwrap_or(self.mode.seed)
    }

    /// Scans one tile, and returns the carry out of the first segment that it meets.
    /// `heads` further divides the segment of `cuts`, which then has only one.
    fn tile(
        &self,
        ticket: &Ticket,
        cuts: &Cuts,
        heads: Option<&Marks>,
        output: Shared<T>,
        chain: &Chain<T>,
    ) -> Option<T> {
        let Self { op, mode, input, .. } = *self;
        let locate = |index: usize| {
            let last = cuts.tiles(tile_len::<T>()) - 1;
            let mut tile =
                cuts.tile(if mode.backward { last - index } else { index }, tile_len::<T>());
            tile.last = tile.last.min(cuts.count() - 1);
            tile
        };
        let tile = locate(ticket.index);
        let Range { start, end } = tile.items;
        let local = |range: Range<usize>| range.start - start..range.end - start;
        let input = input.map(|input| &input[start..end]);
        // SAFETY: tiles do not overlap.
        let part = unsafe { output.part(start..end) };
        self.widen.inspect(|widen| widen(start..end, part));

        // Backward, the scan restarts at the item before a head.
        let mut mask = masks::EMPTY;
        let restarts = heads.map(|heads| {
            let (shift, limit) = (usize::from(mode.backward), cuts.extent().end);
            heads.fill((start + shift).min(limit)..(end + shift).min(limit), &mut mask);
            &mask[..part.len().div_ceil(64)]
        });

        // Only the items after the last restart reach the next tile.
        let (entry, exit) =
            if mode.backward { (tile.last, tile.first) } else { (tile.first, tile.last) };
        let open = restarts.and_then(|restarts| match mode.backward {
            false => masks::last(restarts).map(|at| at..part.len()),
            true => masks::first(restarts).map(|at| 0..at + 1),
        });
        let restarted = open.is_some() || entry != exit;
        let open = open.unwrap_or_else(|| local(tile.clip(cuts.span(exit))));
        let sum = op.fold(&input.unwrap_or(part)[open]);
        let carry = chain.pass(ticket, |carry| {
            let carry = if restarted { mode.seed } else { carry };
            if mode.backward { op.combine(sum, carry) } else { op.combine(carry, sum) }
        })?;

        let ahead = ticket.reserve_next().map(|next| {
            let start = locate(next).items.start;
            self.input.map_or(output.address(start), |input| input[start..].as_ptr().cast())
        });
        let mut total = carry;
        for segment in tile.segments() {
            let range = local(tile.clip(cuts.span(segment)));
            let ahead = ahead.map(|ahead| ahead.wrapping_add(range.start * size_of::<T>()));
            let input = input.map(|input| &input[range.clone()]);
            let pass = Pass { mode, input, output: &mut part[range], restarts, ahead };
            if segment == entry {
                total = op.scan(pass, carry);
            } else {
                op.scan(pass, mode.seed);
            }
        }
        Some(total)
    }
}
