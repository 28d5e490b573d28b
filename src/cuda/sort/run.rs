//! The launches of each method of sorting.

use super::method::Method;
use super::recipe::leaf_items;
use super::sorter::Sorter;
use crate::cuda::abi::common::WARP;
use crate::cuda::abi::sort::*;
use crate::cuda::kernel::Launch;
use crate::{Cuda, Result};

/// One sort. Each launch is unsafe on the terms of [`Sorter::sort`].
pub struct Run<'a> {
    pub sorter: &'a Sorter,
    pub gpu: &'a Cuda,
    pub items: Items,
    pub spans: Spans,
}

impl Run<'_> {
    pub unsafe fn launch(&self, method: Method) -> Result<()> {
        let sorter = self.sorter;
        // SAFETY: the caller's promise.
        unsafe {
            match method {
                Method::Nothing => Ok(()),
                Method::TinyRows => self.take_segments(),
                Method::ShortRows => self.short_rows(),
                Method::FewSegments => self.few_segments(),
                Method::Segments => self.mixed_segments(),
                Method::Rank => sorter.ranking.sort(self.gpu, self.items, self.spans),
                Method::Deal => self.deal(),
                Method::Digits => self.digits(0),
                Method::PartitionOrDigits => {
                    self.partition(sorter.digit_tables().yielded())?;
                    self.digits(sorter.address(sorter.layout.progress))
                }
                Method::Partition => self.partition(0),
            }
        }
    }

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
