//! Compaction: each tile counts its marks, learns from the chain where its items go, and packs them.

use std::ops::Range;

use super::compress::compress;
use super::glue;
use super::marks::{self, Marks};
use super::shared::Shared;
use super::stateless::Run;
use super::tiles::{self, Chain, tile_len};
use crate::primitive::compact::{CompactArgs, FlagIndicesArgs};
use crate::primitive::{Compact, FlagIndices};
use crate::{Cpu, Index, Item, Result};

/// Which items are kept.
pub struct Choice<'a> {
    pub len: usize,
    pub backward: bool,
    /// Tiles for each worker.
    pub grain: usize,
    /// Sets the mask of a tile.
    pub mark: &'a (dyn Fn(Range<usize>, &mut [u64]) + Sync),
}

/// A tile whose place in the outputs is known. No two tiles' places overlap.
struct Placed<'a> {
    items: Range<usize>,
    mask: &'a mut [u64],
    kept: Range<usize>,
    rejected: Range<usize>,
}

impl Choice<'_> {
    /// Returns the number of items kept.
    fn place(&self, tile_len: usize, write: &(dyn Fn(Placed) + Sync)) -> usize {
        const FEW_WORDS: usize = 16;
        if self.len <= tile_len.min(64 * FEW_WORDS) {
            let mask = &mut [0; FEW_WORDS][..self.len.div_ceil(64)];
            (self.mark)(0..self.len, mask);
            let kept = marks::count(mask);
            write(Placed { items: 0..self.len, mask, kept: 0..kept, rejected: 0..self.len - kept });
            return kept;
        }
        let (chain, count) = (Chain::new(0), self.len.div_ceil(tile_len));
        tiles::for_each(count, self.grain, &|ticket| {
            let index = if self.backward { count - 1 - ticket.index } else { ticket.index };
            let (items, mut mask) = (tiles::piece(index, tile_len, self.len), marks::EMPTY);
            let mask = &mut mask[..items.len().div_ceil(64)];
            (self.mark)(items.clone(), mask);
            let kept = marks::count(mask);
            let Some(start) = chain.pass(ticket, |start| start + kept) else { return };
            let passed = if self.backward { self.len - items.end } else { items.start };
            let rejected = passed - start..passed + items.len() - (start + kept);
            write(Placed { items, mask, kept: start..start + kept, rejected });
        });
        chain.finish()
    }

    /// Packs the kept items of `input`, and if asked the others, and returns the number kept.
    pub fn pack<T: Item>(&self, input: &[T], kept: &mut [T], rejected: Option<&mut [T]>) -> usize {
        let (kept, rejected) = (Shared::new(kept), rejected.map(Shared::new));
        self.place(tile_len::<T>(), &|tile| {
            let input = &input[tile.items];
            let write = |mask: &[u64], output: &mut [T]| {
                compress(input, mask, output);
                if self.backward {
                    output.reverse();
                }
            };
            // SAFETY: this place is the tile's own.
            write(tile.mask, unsafe { kept.part(tile.kept) });
            if let Some(rejected) = &rejected {
                marks::invert(tile.mask, input.len());
                // SAFETY: and so is this.
                write(tile.mask, unsafe { rejected.part(tile.rejected) });
            }
        })
    }
}

impl<T: Item> Run for Compact<T> {
    fn run(&self, len: usize, args: CompactArgs<Cpu, T>) -> Result<()> {
        let flags = Marks::from(args.flags);
        let mark = &|items, mask: &mut _| flags.fill(items, mask);
        let choice = Choice { len, backward: self.backward, grain: tiles::LIGHT, mark };
        let rejected = args.rejected.map(|rejected| rejected.into_slice());
        args.count.put(choice.pack(args.input.as_slice(), args.kept.into_slice(), rejected));
        Ok(())
    }
}

impl<I: Index> Run for FlagIndices<I> {
    fn run(&self, len: usize, args: FlagIndicesArgs<Cpu, I>) -> Result<()> {
        let (flags, indices) = (Marks::from(args.flags), Shared::new(args.indices.into_slice()));
        let mark = &|items, mask: &mut _| flags.fill(items, mask);
        let choice = Choice { len, backward: false, grain: tiles::LIGHT, mark };
        args.count.put(choice.place(tiles::MOST_ITEMS, &|tile| {
            // SAFETY: this place is the tile's own.
            list(tile.mask, tile.items.start, unsafe { indices.part(tile.kept) });
        }));
        Ok(())
    }
}

/// Writes the index of each marked item, where the first item's is `first`.
fn list<I: Index>(mask: &[u64], first: usize, indices: &mut [I]) {
    const WORDS: usize = 64;
    let (index, mut written) = (|at: usize| I::truncate((first + at) as u64), 0);
    if indices.len() < 8 * mask.len().max(WORDS) {
        return marks::for_each(mask, |at| {
            indices[written] = index(at);
            written += 1;
        });
    }
    let mut all = [I::zeroed(); 64 * WORDS];
    for (mask, start) in mask.chunks(WORDS).zip((0..).step_by(64 * WORDS)) {
        let (all, count) = (&mut all[..64 * mask.len()], marks::count(mask));
        glue::count_from(index(start), all);
        compress(all, mask, &mut indices[written..][..count]);
        written += count;
    }
}
