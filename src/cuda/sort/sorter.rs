//! The sort's kernels and scratch, and the launches of one run.

use std::hash::{BuildHasher, RandomState};

use super::digits::{Digits, Tables};
use super::layout::{Layout, Part};
use super::method::Method;
use super::ranking::Ranking;
use super::recipe::{Recipe, block_capacity, leaf_items};
use super::request::{Ends, Format};
use crate::cuda::abi::common::WARP;
use crate::cuda::abi::sort::*;
use crate::cuda::kernel::{Kernel, Launch, modules};
use crate::cuda::memory::Memory;
use crate::{Cuda, Result};

/// Sorts keys of one width and order, with one size of value, whatever their Rust types.
pub struct Sorter {
    recipe: Recipe,
    format: Format,
    layout: Layout,
    scratch: Memory,
    segments: Kernel,
    partition: Kernel,
    leaves: Kernel,
    deal: Kernel,
    ranking: Ranking,
    digits: Digits,
    /// Places the samples, which affect only speed.
    seed: u32,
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
        let run = Run { sorter: self, gpu, items, spans };
        // SAFETY: the caller's promise, and scratch that `Layout` sized for the capacity.
        unsafe {
            match Method::choose(&self.recipe, &spans, items.in_place(), self.layout.keys.len) {
                Method::Nothing => Ok(()),
                Method::TinyRows => run.take_segments(),
                Method::ShortRows => run.short_rows(),
                Method::FewSegments => run.few_segments(),
                Method::Segments => run.mixed_segments(),
                Method::Rank => self.ranking.sort(gpu, items, spans),
                Method::Deal => run.deal(),
                Method::Digits => run.digits(0),
                Method::PartitionOrDigits => {
                    run.partition(self.digit_tables().yielded())?;
                    run.digits(self.address(self.layout.progress))
                }
                Method::Partition => run.partition(0),
            }
        }
    }

    fn digit_tables(&self) -> Tables {
        let Layout { digit_progress, digit_counts, .. } = self.layout;
        Tables {
            progress: self.address(digit_progress),
            counts: digit_counts.map(|part| self.address(part)),
        }
    }

    fn address(&self, part: Part) -> u64 {
        self.scratch.address() + part.at as u64
    }
}

/// The launches that a sort is made of. Each is unsafe on the terms of [`Sorter::sort`].
struct Run<'a> {
    sorter: &'a Sorter,
    gpu: &'a Cuda,
    items: Items,
    spans: Spans,
}

impl Run<'_> {
    fn lists(&self) -> Lists {
        let Sorter { recipe, layout, .. } = self.sorter;
        Lists {
            progress: self.sorter.address(layout.progress),
            buckets: self.sorter.address(layout.buckets),
            leaves: layout.leaves.map(|list| self.sorter.address(list)),
            most_buckets: layout.buckets.len as u32,
            most_leaves: layout.leaves.map(|list| list.len as u32),
            tile_items: recipe.grain(self.spans.len.most as usize).tile_items,
        }
    }

    fn leaf_args(&self) -> LeafArgs {
        LeafArgs { items: self.items, spans: self.spans, ..LeafArgs::default() }
    }

    /// A first launch, with a block for each segment.
    unsafe fn leaves_of_spans(&self, launch: Launch, lists: Lists) -> Result<()> {
        let args = LeafArgs {
            lists,
            fault: self.gpu.fault_address(),
            span_batch: 1,
            most: leaf_items(launch.threads),
            ..self.leaf_args()
        };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.leaves.launch(self.gpu, launch, &args) }
    }

    unsafe fn short_rows(&self) -> Result<()> {
        let (length, rows) = (self.spans.row_length as usize, self.spans.segments as usize);
        let recipe = &self.sorter.recipe;
        let launch = recipe.leaf_launch(recipe.row_threads(length, rows), rows);
        // SAFETY: the caller's promise.
        unsafe { self.leaves_of_spans(launch, Lists::default()) }
    }

    unsafe fn few_segments(&self) -> Result<()> {
        let (len, recipe) = (self.spans.len.most as usize, &self.sorter.recipe);
        let launch = recipe.few_segments_launch(len, self.spans.segments as usize);
        // SAFETY: the caller's promise.
        unsafe {
            if len <= recipe.leaf_capacity() as usize {
                return self.leaves_of_spans(launch, Lists::default());
            }
            self.leaves_of_spans(launch, self.lists())?;
            self.partition(0)
        }
    }

    /// Only the device knows which sizes of segment there are, so every launch is made, and ends early if it has none.
    unsafe fn mixed_segments(&self) -> Result<()> {
        let segments = self.spans.segments as usize;
        let launch = Launch { overlapped: true, ..self.sorter.recipe.leaf_launch(WARP, segments) };
        let span_batch = (segments / launch.blocks as usize / 4).clamp(1, WARP as usize) as u32;
        let by_warps = |too_few, most| LeafArgs {
            lists: self.lists(),
            list: WARP_LEAVES,
            span_batch,
            too_few,
            most,
            ..self.leaf_args()
        };
        // The code for short leaves and for long ones does not fit the instruction cache together,
        // so many segments repay a launch for each.
        let longest = leaf_items(WARP);
        let short = if span_batch >= 8 { WARP * SHORT_LEAF_ITEMS - LEAF_SLACK } else { longest };
        // SAFETY: the caller's promise.
        unsafe {
            self.take_segments()?;
            self.sorter.leaves.launch(self.gpu, launch, &by_warps(TINY_ITEMS, short))?;
            if short < longest {
                self.sorter.leaves.launch(self.gpu, launch, &by_warps(short, longest))?;
            }
            self.listed_leaves(SMALL_LEAVES, SMALL_LEAF_THREADS, false)?;
            self.listed_leaves(LARGE_LEAVES, self.sorter.recipe.partition_threads(), false)?;
            self.partition(0)
        }
    }

    unsafe fn deal(&self) -> Result<()> {
        let in_place = self.items.in_place();
        let Sorter { recipe, seed, .. } = self.sorter;
        let args = DealArgs {
            items: self.items,
            lists: self.lists(),
            len: self.spans.len,
            seed: *seed,
            in_place: in_place.into(),
        };
        let launch = recipe.deal_launch(self.spans.len.most as usize);
        // SAFETY: the caller's promise.
        unsafe {
            self.sorter.deal.launch(self.gpu, launch, &args)?;
            if in_place { self.listed_leaves(LARGE_LEAVES, launch.threads, true) } else { Ok(()) }
        }
    }

    unsafe fn take_segments(&self) -> Result<()> {
        let launch = self.sorter.recipe.segment_launch(self.spans.segments as usize);
        let args = SegmentArgs {
            items: self.items,
            lists: self.lists(),
            spans: self.spans,
            fault: self.gpu.fault_address(),
        };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.segments.launch(self.gpu, launch, &args) }
    }

    unsafe fn digits(&self, partition: u64) -> Result<()> {
        let (Sorter { digits, recipe, .. }, tables) = (self.sorter, self.sorter.digit_tables());
        // SAFETY: the caller's promise.
        unsafe { digits.sort(self.gpu, recipe, tables, self.items, self.spans.len, partition) }
    }

    /// `yielded` is as in [`PartitionArgs`].
    unsafe fn partition(&self, yielded: u64) -> Result<()> {
        let Sorter { recipe, layout, seed, .. } = self.sorter;
        let len = self.spans.len.most as usize;
        let grain = recipe.grain(len);
        let args = PartitionArgs {
            items: self.items,
            lists: self.lists(),
            len: self.spans.len,
            splits: self.sorter.address(layout.splits),
            jobs: layout.jobs.map(|list| self.sorter.address(list)),
            arena: self.sorter.address(layout.arena),
            yielded,
            arena_words: layout.arena_words() as u32,
            arena_per_item: ((layout.shared_arena as f64 / len.max(1) as f64) as f32).next_down(),
            map_at: recipe.map_at(),
            segmented: recipe.segmented.into(),
            seed: *seed,
            bin_items: grain.bin_items,
            merge_items: grain.merge_items,
            lone_items: grain.lone_items,
        };
        let launch = Launch { overlapped: recipe.segmented, ..recipe.partition_launch(len) };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.partition.launch(self.gpu, launch, &args) }
    }

    unsafe fn listed_leaves(&self, list: u32, threads: u32, ends_run: bool) -> Result<()> {
        let most = self.sorter.layout.leaves[list as usize].len;
        let launch = Launch { overlapped: true, ..self.sorter.recipe.leaf_launch(threads, most) };
        let args =
            LeafArgs { lists: self.lists(), list, ends_run: ends_run.into(), ..self.leaf_args() };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.leaves.launch(self.gpu, launch, &args) }
    }
}
