//! Gather and scatter.

use super::grid::{is_short, launch_tiles};
use super::word_log;
use crate::cuda::abi::common::Length;
use crate::cuda::abi::glue::*;
use crate::cuda::kernel::Kernel;
use crate::{Cuda, Index, Result, View};

// The most items for each multiprocessor that the kernels for short runs take. Random accesses queue
// within a multiprocessor, so fewer items are spread over smaller tiles.
const SHORTEST: u64 = 1 << 12;
const SHORT: u64 = 1 << 15;

/// The kernels of a gather or of a scatter, by the logarithm of their word's size.
pub struct ReorderKernels {
    pub general: Vec<Kernel>,
    pub short: Vec<Kernel>,
    pub shortest: Vec<Kernel>,
}

/// The checked arguments of a gather or scatter.
pub struct Reorder {
    pub len: Length,
    pub item_bytes: usize,
    pub items: u64,
    pub table: u64,
    pub table_len: usize,
}

impl Reorder {
    pub fn run<I: Index>(
        self,
        gpu: &Cuda,
        kernels: &ReorderKernels,
        indices: View<Cuda, I>,
    ) -> Result<()> {
        let Self { len, item_bytes, items, table, table_len } = self;
        let (indices, fault) = (indices.address(), gpu.fault_address());
        let log = word_log(items | table | item_bytes as u64);
        let item_words = i32::try_from(item_bytes >> log).expect("an item is under 2 GiB") as u32;

        if let (1, 4, Ok(table_len)) = (item_words, size_of::<I>(), table_len.try_into())
            && is_short(gpu, len, len.most, SHORT)
        {
            let params = ShortReorderParams {
                items,
                table,
                indices,
                len: len.most as u32,
                table_len,
                fault,
            };
            let (kernel, rows) = match is_short(gpu, len, len.most, SHORTEST) {
                true => (kernels.shortest[log], 1),
                false => (kernels.short[log], SHORT_REORDER_ROWS),
            };
            let tiles = len.most.div_ceil((rows * GLUE_THREADS).into());
            // SAFETY: the word is the item, which is aligned, and the kernel checks each index.
            return unsafe { launch_tiles(gpu, kernel, len, tiles, &params) };
        }
        let (table_len, wide_indices) = (table_len as u64, (size_of::<I>() == 8).into());
        let params = ReorderParams {
            len,
            items,
            table,
            table_len,
            indices,
            fault,
            item_words,
            wide_indices,
        };
        let tiles = (len.most * u64::from(item_words.max(1))).div_ceil(REORDER_TILE_WORDS.into());
        // SAFETY: the word divides the items and their addresses, and the kernel checks each index.
        unsafe { launch_tiles(gpu, kernels.general[log], len, tiles, &params) }
    }
}
