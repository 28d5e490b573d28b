//! Arg-min and arg-max.

use std::ops::Range;

use super::marks::Layout;
use super::order::Order;
use super::segments::{Summary, summarize};
use super::shared::Shared;
use super::simd::vectorized;
use super::stateless::Run;
use super::tiles::tile_len;
use crate::element::Word;
use crate::primitive::ArgExtreme;
use crate::primitive::arg_extreme::ArgExtremeArgs;
use crate::{Cpu, Key, Result};

/// Stands for the index in no items. It loses every tie.
const NOWHERE: usize = usize::MAX;

struct Firsts<'a, W> {
    order: Order<W>,
    keys: &'a [W],
    indices: Shared<'a, u64>,
    extremes: Shared<'a, W>,
}

impl<W: Word> Firsts<'_, W> {
    /// Finds the best block by rank alone, which vectorizes, and then the key within it.
    fn long(&self, items: Range<usize>) -> (W, usize) {
        const BLOCK: usize = 512;
        let (order, keys) = (self.order, &self.keys[items.clone()]);
        vectorized!(_ => {
            let mut best = (!W::zeroed(), 0);
            for (index, block) in keys.chunks(BLOCK).enumerate() {
                let least = block.iter().fold(!W::zeroed(), |least, &key| least.min(order.encode(key)));
                best = best.min((least, index * BLOCK));
            }
            let (wanted, block) = (order.decode(best.0), keys[best.1..].iter().take(BLOCK));
            let at = block.zip(0..).fold(u16::MAX, |first, (&key, at)| {
                first.min(if key == wanted { at } else { u16::MAX })
            });
            (best.0, items.start + best.1 + usize::from(at))
        })
    }
}

impl<W: Word> Summary for Firsts<'_, W> {
    /// The least rank, and its lowest index.
    type Value = (W, usize);
    const TILE: usize = tile_len::<W>();

    #[inline(always)]
    fn of(&self, items: Range<usize>) -> (W, usize) {
        if items.len() >= 64 {
            return self.long(items);
        }
        let start = (!W::zeroed(), if items.is_empty() { NOWHERE } else { items.start });
        self.keys[items.clone()].iter().zip(items).fold(start, |best, (&key, at)| {
            let rank = self.order.encode(key);
            std::hint::select_unpredictable(rank < best.0, (rank, at), best)
        })
    }

    fn merge(&self, left: (W, usize), right: (W, usize)) -> (W, usize) {
        left.min(right)
    }

    #[inline(always)]
    unsafe fn write(&self, segment: usize, items: Range<usize>, (rank, at): (W, usize)) {
        let (index, key) = match at {
            NOWHERE => (u64::MAX, W::zeroed()),
            _ => ((at - items.start) as u64, self.order.decode(rank)),
        };
        // SAFETY: each segment is written once.
        unsafe {
            self.indices.set(segment, index);
            self.extremes.set(segment, key);
        }
    }
}

impl<K: Key> Run for ArgExtreme<K> {
    #[inline]
    fn run(&self, len: usize, args: ArgExtremeArgs<Cpu, K>) -> Result<()> {
        let firsts = Firsts {
            order: Order::new::<K>(self.greatest, 0..K::Bits::BITS),
            keys: bytemuck::cast_slice(args.input.as_slice()),
            indices: Shared::new(args.indices.into_slice()),
            extremes: Shared::new(bytemuck::cast_slice_mut(args.extremes.into_slice())),
        };
        let count = summarize(&firsts, Layout::new(args.segments, len, args.input.len())?, len);
        args.count.into_iter().for_each(|slot| slot.put(count));
        Ok(())
    }
}
