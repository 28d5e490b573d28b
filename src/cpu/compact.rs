//! Compaction: each tile counts its marks, learns from the chain where its items go, and packs them.

use std::ops::Range;

use super::compress::compress;
use super::glue;
use super::marks::Marks;
use super::masks;
use super::shared::Shared;
use super::stateless::Run;
use super::tiles::{self, Chain, tile_len};
use crate::flags::Format;
use crate::primitive::compact::{CompactArgs, FlagIndicesArgs};
use crate::primitive::{Compact, FlagIndices};
use crate::{Cpu, Index, Item, Result};

/// Up to this length, a mask takes longer to make than a plain loop whose branches are predicted.
pub const SHORT: usize = 64;

/// Up to this one, visiting each mark is quicker than counting them and starting the vectors.
const VISITED: usize = 256;

/// Copies `items` to the front of `kept`, and returns their number.
#[inline(always)]
pub fn pack_short<T>(items: impl Iterator<Item = T>, kept: &mut [T]) -> usize {
    items.fold(0, |count, item| {
        kept[count] = item;
        count + 1
    })
}

/// As [`pack_short`], for the `items` that have a flag.
#[inline(always)]
fn pack_flagged<T>(items: impl Iterator<Item = T>, flags: Format<Cpu>, kept: &mut [T]) -> usize {
    macro_rules! by {
        ($flags:expr) => {
            pack_short(
                items.zip($flags).filter_map(|(item, flag)| (flag != 0).then_some(item)),
                kept,
            )
        };
    }
    match flags {
        Format::U32(flags) => by!(flags.as_slice().iter().copied()),
        Format::U8(flags) => by!(flags.as_slice().iter().copied()),
        Format::Bits { bytes, offset, len } => {
            by!((offset..offset + len).map(|bit| bytes.as_slice()[bit / 8] >> (bit % 8) & 1))
        }
    }
}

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
        if self.len <= tile_len.min(masks::SHORT_RUN) {
            let mask = &mut { masks::SHORT_EMPTY }[..self.len.div_ceil(64)];
            (self.mark)(0..self.len, mask);
            let kept = masks::count(mask);
            write(Placed { items: 0..self.len, mask, kept: 0..kept, rejected: 0..self.len - kept });
            return kept;
        }
        let (chain, count) = (Chain::new(0), self.len.div_ceil(tile_len));
        tiles::for_each(count, self.grain, &|ticket| {
            let index = if self.backward { count - 1 - ticket.index } else { ticket.index };
            let (items, mut mask) = (tiles::piece(index, tile_len, self.len), masks::EMPTY);
            let mask = &mut mask[..items.len().div_ceil(64)];
            (self.mark)(items.clone(), mask);
            let kept = masks::count(mask);
            let Some(start) = chain.pass(ticket, |start| start + kept) else { return };
            let passed = if self.backward { self.len - items.end } else { items.start };
            let rejected = passed - start..passed + items.len() - (start + kept);
            write(Placed { items, mask, kept: start..start + kept, rejected });
        });
        chain.finish()
    }

    /// Packs the kept items of `input`, and if asked the others, and returns the number kept.
    #[inline(never)]
    pub fn pack<T: Item>(&self, input: &[T], kept: &mut [T], rejected: Option<&mut [T]>) -> usize {
        if self.len <= VISITED && !self.backward && rejected.is_none() {
            let mut mask = [0; VISITED / 64];
            (self.mark)(0..self.len, &mut mask);
            return masks::pack(&mask, |at| input[at], kept);
        }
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
                masks::invert(tile.mask, input.len());
                // SAFETY: and so is this.
                write(tile.mask, unsafe { rejected.part(tile.rejected) });
            }
        })
    }
}

impl<T: Item> Run for Compact<T> {
    #[inline]
    fn run(&self, len: usize, args: CompactArgs<Cpu, T>) -> Result<()> {
        let CompactArgs { items, flags } = args;
        let (input, kept) = (&items.input.as_slice()[..len], items.kept.into_slice());
        let rejected = items.rejected.map(|rejected| rejected.into_slice());
        items.count.put(if len <= SHORT && !self.backward && rejected.is_none() {
            pack_flagged(input.iter().copied(), flags.0, kept)
        } else {
            let flags = Marks::Flags(flags.0);
            let mark = &|range, mask: &mut _| flags.fill(range, mask);
            Choice { len, backward: self.backward, grain: tiles::LIGHT, mark }
                .pack(input, kept, rejected)
        });
        Ok(())
    }
}

impl<I: Index> Run for FlagIndices<I> {
    #[inline]
    fn run(&self, len: usize, args: FlagIndicesArgs<Cpu, I>) -> Result<()> {
        let indices = args.indices.into_slice();
        args.count.put(if len <= SHORT {
            pack_flagged((0..len).map(|at| I::truncate(at as u64)), args.flags.0, indices)
        } else {
            let (flags, indices) = (Marks::Flags(args.flags.0), Shared::new(indices));
            let mark = &|items, mask: &mut _| flags.fill(items, mask);
            Choice { len, backward: false, grain: tiles::LIGHT, mark }.place(
                tiles::MOST_ITEMS,
                &|tile| {
                    // SAFETY: this place is the tile's own.
                    list(tile.mask, tile.items.start, unsafe { indices.part(tile.kept) });
                },
            )
        });
        Ok(())
    }
}

/// Writes the index of each marked item, where the first item's is `first`.
fn list<I: Index>(mask: &[u64], first: usize, indices: &mut [I]) {
    const WORDS: usize = 64;
    let (index, mut written) = (|at: usize| I::truncate((first + at) as u64), 0);
    if indices.len() < 8 * mask.len().max(WORDS) {
        masks::pack(mask, index, indices);
        return;
    }
    let mut all = [I::zeroed(); 64 * WORDS];
    for (mask, start) in mask.chunks(WORDS).zip((0..).step_by(64 * WORDS)) {
        let (all, count) = (&mut all[..64 * mask.len()], masks::count(mask));
        glue::count_from(index(start), all);
        compress(all, mask, &mut indices[written..][..count]);
        written += count;
    }
}
