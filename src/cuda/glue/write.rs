//! Outputs that are written from end to end: fill, iota, copy and random numbers.

use super::grid::{is_short, launch_tiles, shared_out};
use super::{WIDEST_WORD, word_log};
use crate::cuda::abi::glue::*;
use crate::cuda::abi::units::{LINE_BYTES, SECTOR_BYTES, VECTOR_BYTES};
use crate::cuda::kernel::Kernel;
use crate::engine::Length;
use crate::{Cuda, Item, Result, ViewMut};

// The most words for each multiprocessor that the kernels for short runs take.
const SHORT_RAMP: u64 = 1 << 13;
const SHORT_COPY: u64 = 1 << 9;

impl Target {
    pub(super) fn new<T: Item>(len: Length<Cuda>, output: ViewMut<Cuda, T>) -> Self {
        let start = output.address();
        let line = (start + u64::from(VECTOR_BYTES)).next_multiple_of(LINE_BYTES.into());
        let item_bytes = u32::try_from(size_of::<T>()).expect("an item is under 4 GiB");
        Self { len: len.into(), start, item_bytes, head: (line - start) as u32 }
    }

    fn bytes(self) -> u64 {
        self.len.most * u64::from(self.item_bytes)
    }

    fn vectors(self) -> u64 {
        self.bytes().div_ceil(VECTOR_BYTES.into())
    }

    /// # Safety
    /// As for [`launch_tiles`].
    unsafe fn write_vectors<P>(self, gpu: &Cuda, kernel: Kernel, params: &P) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { launch_tiles(gpu, kernel, self.len, shared_out(self.vectors()), params) }
    }

    fn is_short_ramp(self, gpu: &Cuda) -> bool {
        self.start.is_multiple_of(SECTOR_BYTES.into())
            && is_short(gpu, self.len, self.vectors(), SHORT_RAMP)
    }

    /// Only where [`is_short_ramp`](Self::is_short_ramp).
    fn short_ramp(self, gpu: &Cuda, first: [u32; 4], step: u32) -> Result<()> {
        let bytes = self.bytes() as u32;
        let params = ShortRampParams { output: self.start, bytes, step, first };
        let tiles = (bytes / VECTOR_BYTES + bytes % VECTOR_BYTES).div_ceil(GLUE_THREADS);
        // SAFETY: the kernel touches only the output, which is aligned.
        unsafe { launch_tiles(gpu, gpu.glue().short_ramp, self.len, tiles.into(), &params) }
    }

    pub(super) fn fill(self, gpu: &Cuda, item: &[u8]) -> Result<()> {
        if !WIDEST_WORD.is_multiple_of(item.len()) {
            return self.fill_pieces(gpu, item);
        }
        let vector: [u8; WIDEST_WORD] = std::array::from_fn(|at| item[at % item.len()]);
        if self.is_short_ramp(gpu) {
            return self.short_ramp(gpu, bytemuck::cast(vector), 0);
        }
        let params = FillVectorsParams { output: self, vector: bytemuck::cast(vector) };
        // SAFETY: the kernel touches only the output.
        unsafe { self.write_vectors(gpu, gpu.glue().fill_vectors, &params) }
    }

    /// An item that is too large for a kernel's argument is written a piece at a time.
    fn fill_pieces(mut self, gpu: &Cuda, item: &[u8]) -> Result<()> {
        for piece in item.chunks(PATTERN_BYTES as usize) {
            let width = piece.len() as u32;
            let tile_items = if piece.len() == item.len() { FILL_TILE_BYTES / width } else { 1 };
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

    /// The items must have 4 or 8 bytes.
    pub(super) fn iota(self, gpu: &Cuda, start: u64) -> Result<()> {
        let wide = self.item_bytes == 8;
        if !wide && self.is_short_ramp(gpu) {
            return self.short_ramp(gpu, [0, 1, 2, 3].map(|i| (start as u32).wrapping_add(i)), 4);
        }
        let kernel = gpu.glue().iota[usize::from(wide)];
        // SAFETY: the kernel touches only the output.
        unsafe { self.write_vectors(gpu, kernel, &IotaParams { output: self, start }) }
    }

    /// # Safety
    /// `input` must be the address of as many bytes as this has.
    pub(super) unsafe fn copy(self, gpu: &Cuda, input: u64) -> Result<()> {
        let (kernels, log) = (gpu.glue(), word_log(self.start | input | self.bytes()));
        let words = self.bytes() >> log;
        if is_short(gpu, self.len, words, SHORT_COPY) {
            let params = ShortCopyParams { output: self.start, input, words: words as u32 };
            let tiles = words.div_ceil(GLUE_THREADS.into());
            // SAFETY: the caller's promise, and the word divides both addresses and the size.
            return unsafe { launch_tiles(gpu, kernels.short_copy[log], self.len, tiles, &params) };
        }
        // SAFETY: the caller's promise.
        unsafe { self.write_vectors(gpu, kernels.copy, &CopyParams { output: self, input }) }
    }

    pub(super) fn random(self, gpu: &Cuda, seed: u64, counter: u128, floats: bool) -> Result<()> {
        let params = RandomParams {
            output: self,
            seed,
            counter_low: counter as u64,
            counter_high: (counter >> 64) as u64,
            floats: floats.into(),
        };
        // Arithmetic limits this kernel, so on a long run a thread sets up once for a few vectors.
        let per_thread = (self.vectors() >> 16).clamp(1, 4);
        let tiles = shared_out(self.vectors().div_ceil(per_thread));
        // SAFETY: the kernel touches only the output.
        unsafe { launch_tiles(gpu, gpu.glue().random, self.len, tiles, &params) }
    }
}
