//! Fill, iota, copy, gather, scatter and random numbers.

use super::abi::common::Length;
use super::abi::glue::*;
use super::abi::units::VECTOR_BYTES;
use super::kernel::{Kernel, Launch, modules};
use crate::element::Encoding;
use crate::glue::GlueEngine;
use crate::{Cuda, Element, Index, Item, Result, View, ViewMut, engine};

/// Gather and scatter move words of each power of two up to this size.
const WIDEST_WORD: usize = VECTOR_BYTES as usize;

/// Every glue kernel. A device loads them with its first handle, so a call has none to look up.
pub struct Kernels {
    fill: Kernel,
    fill_vectors: Kernel,
    iota: Kernel,
    copy: Kernel,
    random: Kernel,
    /// By the logarithm of the word's size.
    gather: Vec<Kernel>,
    scatter: Vec<Kernel>,
}

impl Kernels {
    pub fn load(gpu: &Cuda) -> Result<Self> {
        // The kernels use nothing that the tuned path adds, so one build serves every handle.
        let gpu = gpu.portable();
        let load = |name: &str| Kernel::load(&gpu, &modules::GLUE, name);
        let by_word = |name| -> Result<_> {
            (0..=WIDEST_WORD.ilog2()).map(|log| load(&format!("{name}_{}", 1 << log))).collect()
        };
        Ok(Self {
            fill: load("fill")?,
            fill_vectors: load("fill_vectors")?,
            iota: load("iota")?,
            copy: load("copy")?,
            random: load("random_numbers")?,
            gather: by_word("gather")?,
            scatter: by_word("scatter")?,
        })
    }
}

/// Launches a kernel whose blocks share out `tiles` tiles, the most that `len` can make.
///
/// # Safety
/// `params` must be the kernel's argument, and keep it within memory that it may use.
pub unsafe fn launch_tiles<P>(
    gpu: &Cuda,
    kernel: Kernel,
    len: Length,
    tiles: u64,
    params: &P,
) -> Result<()> {
    // A block for each tile is fastest, but a count may leave nearly all of them idle.
    let most_blocks = match len.count {
        0 => i32::MAX as u32,
        _ => 64 * gpu.limits().multiprocessors,
    };
    match tiles.min(most_blocks.into()) as u32 {
        0 => Ok(()),
        // SAFETY: the caller's promise, which holds for any number of blocks.
        blocks => unsafe {
            kernel.launch(
                gpu,
                Launch { blocks, threads: GLUE_THREADS, ..Launch::default() },
                params,
            )
        },
    }
}

impl Target {
    fn new<T: Item>(len: engine::Length<Cuda>, output: ViewMut<Cuda, T>) -> Self {
        Self { len: len.into(), item_bytes: size_of::<T>() as u64, start: output.address() }
    }

    /// # Safety
    /// As for [`launch_tiles`], with a kernel that writes this target a tile of bytes at a time.
    unsafe fn write<P>(self, gpu: &Cuda, kernel: Kernel, params: &P) -> Result<()> {
        let tiles = (self.len.most * self.item_bytes).div_ceil(GLUE_TILE_BYTES.into());
        // SAFETY: the caller's promise.
        unsafe { launch_tiles(gpu, kernel, self.len, tiles, params) }
    }

    /// The size of `item` must divide that of a vector.
    fn fill_vectors(self, gpu: &Cuda, item: &[u8]) -> Result<()> {
        let mut params = FillParams { output: self, ..Default::default() };
        let vector = &mut bytemuck::bytes_of_mut(&mut params.pattern)[..WIDEST_WORD];
        vector.chunks_mut(item.len()).for_each(|place| place.copy_from_slice(item));
        // SAFETY: the kernel touches only the output.
        unsafe { self.write(gpu, gpu.glue().fill_vectors, &params) }
    }

    /// An item that is too large for a kernel's argument is written a piece at a time.
    fn fill(mut self, gpu: &Cuda, item: &[u8]) -> Result<()> {
        for piece in item.chunks(PATTERN_BYTES as usize) {
            let width = piece.len() as u32;
            let tile_items = if piece.len() == item.len() { GLUE_TILE_BYTES / width } else { 1 };
            let mut params = FillParams { output: self, width, tile_items, ..Default::default() };
            bytemuck::bytes_of_mut(&mut params.pattern)[..piece.len()].copy_from_slice(piece);
            // Each block builds its tile once, so a few that store it many times are fastest.
            let most_blocks = 4 * u64::from(gpu.limits().multiprocessors);
            let blocks = self.len.most.div_ceil(tile_items.into()).min(most_blocks);
            // SAFETY: the piece lies within each item of the output.
            unsafe { launch_tiles(gpu, gpu.glue().fill, self.len, blocks, &params)? };
            self.start += u64::from(width);
        }
        Ok(())
    }
}

/// The checked arguments of a gather or scatter.
struct Reorder {
    len: Length,
    item_bytes: usize,
    items: u64,
    table: u64,
    table_len: usize,
}

impl Reorder {
    fn run<I: Index>(self, gpu: &Cuda, kernels: &[Kernel], indices: View<Cuda, I>) -> Result<()> {
        let Self { len, item_bytes, items, table, table_len } = self;
        let word_log = (items | table | (item_bytes | WIDEST_WORD) as u64).trailing_zeros();
        let item_words = i32::try_from(item_bytes >> word_log).expect("an item is under 2 GiB");
        let params = ReorderParams {
            len,
            items,
            table,
            table_len: table_len as u64,
            indices: indices.address(),
            fault: gpu.fault_address(),
            item_words: item_words as u32,
            wide_indices: (size_of::<I>() == 8).into(),
        };
        let tiles = (len.most * item_words.max(1) as u64).div_ceil(REORDER_TILE_WORDS.into());
        // SAFETY: the word divides the items and their addresses, and the kernel checks each index.
        unsafe { launch_tiles(gpu, kernels[word_log as usize], len, tiles, &params) }
    }
}

impl GlueEngine for Cuda {
    fn run_fill<T: Item>(
        &self,
        len: engine::Length<Self>,
        value: T,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (output, item) = (Target::new(len, output), bytemuck::bytes_of(&value));
        match WIDEST_WORD.is_multiple_of(item.len()) {
            true => output.fill_vectors(self, item),
            false => output.fill(self, item),
        }
    }

    fn run_iota<I: Index>(
        &self,
        len: engine::Length<Self>,
        start: I,
        output: ViewMut<Self, I>,
    ) -> Result<()> {
        let output = Target::new(len, output);
        // SAFETY: the kernel touches only the output.
        unsafe { output.write(self, self.glue().iota, &IotaParams { output, start: start.into() }) }
    }

    fn run_copy<T: Item>(
        &self,
        len: engine::Length<Self>,
        input: View<Self, T>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let params = CopyParams { output: Target::new(len, output), input: input.address() };
        // SAFETY: the input is as long as the output.
        unsafe { params.output.write(self, self.glue().copy, &params) }
    }

    fn run_gather<T: Item, I: Index>(
        &self,
        len: engine::Length<Self>,
        table: View<Self, T>,
        indices: View<Self, I>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let (items, table_len, table) = (output.address(), table.len(), table.address());
        let reorder =
            Reorder { len: len.into(), item_bytes: size_of::<T>(), items, table, table_len };
        reorder.run(self, &self.glue().gather, indices)
    }

    fn run_scatter<T: Item, I: Index>(
        &self,
        len: engine::Length<Self>,
        input: View<Self, T>,
        indices: View<Self, I>,
        table: ViewMut<Self, T>,
    ) -> Result<()> {
        let (items, table_len, table) = (input.address(), table.len(), table.address());
        let reorder =
            Reorder { len: len.into(), item_bytes: size_of::<T>(), items, table, table_len };
        reorder.run(self, &self.glue().scatter, indices)
    }

    fn run_random<T: Element>(
        &self,
        len: engine::Length<Self>,
        seed: u64,
        counter: u128,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        let params = RandomParams {
            output: Target::new(len, output),
            seed,
            counter_low: counter as u64,
            counter_high: (counter >> 64) as u64,
            floats: (T::TYPE.encoding == Encoding::Float).into(),
        };
        // SAFETY: the kernel touches only the output.
        unsafe { params.output.write(self, self.glue().random, &params) }
    }
}
