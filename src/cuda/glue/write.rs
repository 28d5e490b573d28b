//! Outputs that are written from end to end: fill, iota, copy and random numbers.

use super::grid::{is_short, launch_tiles, shared_out};
use super::{WIDEST_WORD, word_log};
use crate::cuda::abi::glue::*;
use crate::cuda::abi::units::{LINE_BYTES, VECTOR_BYTES};
use crate::cuda::kernel::Kernel;
use crate::engine::Length;
use crate::{Cuda, Item, Result, ViewMut};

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

    /// The number of words of this size, if they are few enough for a thread to have one.
    fn short_words(self, gpu: &Cuda, word_log: usize) -> Option<u32> {
        let words = self.bytes() >> word_log;
        is_short(gpu, self.len, words, 512).then_some(words as u32)
    }

    /// # Safety
    /// As for [`launch_tiles`].
    unsafe fn write_words<P>(
        self,
        gpu: &Cuda,
        kernel: Kernel,
        words: u32,
        params: &P,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { launch_tiles(gpu, kernel, self.len, words.div_ceil(GLUE_THREADS).into(), params) }
    }

    /// # Safety
    /// As for [`launch_tiles`].
    unsafe fn write_vectors<P>(self, gpu: &Cuda, kernel: Kernel, params: &P) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { launch_tiles(gpu, kernel, self.len, shared_out(self.vectors()), params) }
    }

    /// Queues `start, start + step, ..` if the run is short, and each item is an aligned number.
    fn short_ramp(self, gpu: &Cuda, start: u64, step: u32) -> Option<Result<()>> {
        let log = word_log(self.start | u64::from(self.item_bytes));
        let kernel = *gpu.glue().short_ramp.get(log).filter(|_| self.item_bytes == 1 << log)?;
        let words = self.short_words(gpu, log)?;
        let params = ShortRampParams { output: self.start, start, step, words };
        // SAFETY: the words are the output's items.
        Some(unsafe { self.write_words(gpu, kernel, words, &params) })
    }

    pub(super) fn fill(self, gpu: &Cuda, item: &[u8]) -> Result<()> {
        if !WIDEST_WORD.is_multiple_of(item.len()) {
            return self.fill_pieces(gpu, item);
        }
        let vector: [u8; WIDEST_WORD] = std::array::from_fn(|at| item[at % item.len()]);
        let params = FillVectorsParams { output: self, vector: bytemuck::cast(vector) };
        self.short_ramp(gpu, params.vector[0], 0).unwrap_or_else(|| {
            // SAFETY: the kernel touches only the output.
            unsafe { self.write_vectors(gpu, gpu.glue().fill_vectors, &params) }
        })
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
        let kernel = gpu.glue().iota[usize::from(self.item_bytes == 8)];
        self.short_ramp(gpu, start, 1).unwrap_or_else(|| {
            // SAFETY: the kernel touches only the output.
            unsafe { self.write_vectors(gpu, kernel, &IotaParams { output: self, start }) }
        })
    }

    /// # Safety
    /// `input` must be the address of as many bytes as this has.
    pub(super) unsafe fn copy(self, gpu: &Cuda, input: u64) -> Result<()> {
        let (kernels, log) = (gpu.glue(), word_log(self.start | input | self.bytes()));
        // SAFETY: the caller's promise, and the word divides both addresses and the size.
        unsafe {
            match self.short_words(gpu, log) {
                Some(words) => {
                    let params = ShortCopyParams { output: self.start, input, words };
                    self.write_words(gpu, kernels.short_copy[log], words, &params)
                }
                None => self.write_vectors(gpu, kernels.copy, &CopyParams { output: self, input }),
            }
        }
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
