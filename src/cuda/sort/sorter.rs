//! The sort's kernels and scratch.

use std::hash::{BuildHasher, RandomState};

use super::digits::{Digits, Tables};
use super::layout::{Layout, Part};
use super::method::Method;
use super::ranking::Ranking;
use super::recipe::{Recipe, block_capacity};
use super::request::{Ends, Format};
use super::run::Run;
use crate::cuda::abi::sort::{SCRATCH, Spans};
use crate::cuda::kernel::{Kernel, modules};
use crate::cuda::memory::Memory;
use crate::{Cuda, Result};

/// Sorts keys of one width and order, with one size of value, whatever their Rust types.
pub struct Sorter {
    pub(super) recipe: Recipe,
    format: Format,
    pub(super) layout: Layout,
    scratch: Memory,
    pub(super) segments: Kernel,
    pub(super) partition: Kernel,
    pub(super) leaves: Kernel,
    pub(super) deal: Kernel,
    pub(super) ranking: Ranking,
    pub(super) digits: Digits,
    /// Places the samples, which affect only speed.
    pub(super) seed: u32,
}

impl Sorter {
    /// Whatever its capacity, a sorter can sort rows of up to [`block_capacity`](Self::block_capacity).
    pub fn create(gpu: &Cuda, format: Format, segmented: bool, capacity: usize) -> Result<Self> {
        let (Format { key_bytes, value_bytes, .. }, stable) = (format, format.is_stable());
        let recipe = Recipe {
            limits: gpu.limits(),
            key_bytes: key_bytes as u32,
            key_bits: format.key_bits(),
            float_keys: format.has_float_keys(),
            value_bytes,
            stable,
            segmented,
        };
        let layout = Layout::new(&recipe, capacity);
        let mut scratch = Memory::scratch(gpu, layout.bytes)?;
        scratch.set(0..layout.cleared_bytes, 0)?;

        let module = if key_bytes == 8 { &modules::SORT_64 } else { &modules::SORT_32 };
        let kernel = |name| {
            let name = format!("{name}_{}", if stable { "stable" } else { "keys" });
            Kernel::load(gpu, module, &name)
        };
        Ok(Self {
            recipe,
            format,
            layout,
            scratch,
            segments: kernel("segments")?,
            partition: kernel("partition")?,
            leaves: kernel("leaves")?,
            deal: kernel("deal")?,
            ranking: Ranking::load(gpu, &recipe)?,
            digits: Digits::load(gpu, &recipe)?,
            seed: RandomState::new().hash_one(()) as u32,
        })
    }

    /// The longest sequence that one block sorts by itself.
    pub fn block_capacity(gpu: &Cuda) -> usize {
        block_capacity(gpu.kernel_path())
    }

    pub fn bytes(&self) -> usize {
        self.scratch.bytes()
    }

    pub fn fill_with_junk(&mut self) -> Result<()> {
        self.scratch.set(self.layout.cleared_bytes..self.layout.bytes, 0xa5)
    }

    /// Whether [`sort`](Self::sort) takes these rows, which set `keep`, at any capacity.
    pub fn can_keep(&self, rows: &Spans) -> bool {
        let method = Method::choose(&self.recipe, rows, false, 0);
        matches!(method, Method::TinyRows | Method::ShortRows | Method::Rank)
    }

    /// Sorts each of `spans`.
    ///
    /// # Safety
    /// The addresses must have room for `spans.len` items, which must be within the capacity unless
    /// they are rows that fit a block, or that it [`can_keep`](Self::can_keep). Only the latter may
    /// set `keep`. Anything but one row of everything, or such rows, needs a segmented sorter.
    pub unsafe fn sort(
        &mut self,
        gpu: &Cuda,
        keys: Ends,
        values: Ends,
        spans: Spans,
    ) -> Result<()> {
        let mut items = self.format.items(keys, values);
        items.keys[SCRATCH as usize] = self.address(self.layout.keys);
        items.values[SCRATCH as usize] = self.address(self.layout.values);
        self.seed = self.seed.wrapping_add(0x10001);
        let method = Method::choose(&self.recipe, &spans, items.in_place(), self.layout.keys.len);
        // SAFETY: the caller's promise, and scratch that `Layout` sized for the capacity.
        unsafe { Run { sorter: self, gpu, items, spans }.launch(method) }
    }

    pub(super) fn digit_tables(&self) -> Tables {
        let Layout { digit_progress, digit_counts, .. } = self.layout;
        Tables {
            progress: self.address(digit_progress),
            counts: digit_counts.map(|part| self.address(part)),
        }
    }

    pub(super) fn address(&self, part: Part) -> u64 {
        self.scratch.address() + part.at as u64
    }
}
