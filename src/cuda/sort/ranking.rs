//! Sorts a short sequence by finding each item's rank.

use super::recipe::Recipe;
use crate::cuda::abi::sort::*;
use crate::cuda::kernel::{Kernel, Launch, modules};
use crate::{Cuda, Result};

const COPY_THREADS: u32 = 256;

/// The most items that a block ranks with a search of this depth.
const fn share_at(depth: u32) -> u32 {
    (1 << depth) - 1
}

/// The longest sequence that the device ranks with all its blocks at once.
pub fn capacity(recipe: &Recipe) -> usize {
    (recipe.limits.multiprocessors * share_at(MOST_RANK_DEPTH)) as usize
}

pub struct Ranking {
    rank: Kernel,
    copy_back: Kernel,
}

impl Ranking {
    pub fn load(gpu: &Cuda, recipe: &Recipe) -> Result<Self> {
        let kernel = |name| Kernel::load(gpu, &modules::SORT_RANKING, name);
        Ok(Self {
            rank: kernel(if recipe.key_bytes == 8 { "rank_64" } else { "rank_32" })?,
            copy_back: kernel("copy_back")?,
        })
    }

    /// # Safety
    /// The items' places must have room for the row or its `keep`, but for the scratch unless they are in place.
    pub unsafe fn sort(&self, gpu: &Cuda, items: Items, row: Spans) -> Result<()> {
        let Spans { len, keep, .. } = row;
        let (most, in_place) = (len.most as u32, items.in_place());
        let share = most
            .div_ceil(gpu.limits().multiprocessors)
            .clamp(share_at(LEAST_RANK_DEPTH), share_at(MOST_RANK_DEPTH));
        let place = if in_place { SCRATCH } else { OUTPUT };
        let keep = if keep == 0 { most } else { keep };
        let args = RankArgs { items, len, keep, share, depth: share.ilog2() + 1, place };
        let launch =
            |threads, each| Launch { blocks: most.div_ceil(each), threads, ..Launch::default() };
        // SAFETY: the caller's promise.
        unsafe {
            self.rank.launch(gpu, launch(RANK_THREADS, share), &args)?;
            let copy = Launch { overlapped: true, ..launch(COPY_THREADS, COPY_THREADS) };
            if in_place { self.copy_back.launch(gpu, copy, &args) } else { Ok(()) }
        }
    }
}
