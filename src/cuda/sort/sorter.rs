//! The sort's kernels and scratch, and the launches of one run.

use super::recipe::{Layout, Recipe, Room, block_capacity, knob};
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
    room: Room,
    layout: Layout,
    scratch: Memory,
    segments: Kernel,
    partition: Kernel,
    leaves: Kernel,
}

impl Sorter {
    /// Whatever its capacity, a sorter can sort rows of up to [`block_capacity`](Self::block_capacity).
    pub fn create(gpu: &Cuda, format: Format, segmented: bool, capacity: usize) -> Result<Self> {
        let (Format { key_bytes, value_bytes, .. }, stable) = (format, format.is_stable());
        let recipe = Recipe { limits: gpu.limits(), key_bytes: key_bytes as u32, value_bytes, stable, segmented };
        let room = recipe.room(capacity);
        let layout = Layout::new(&recipe, &room);
        let mut scratch = Memory::scratch(gpu, layout.bytes)?;
        scratch.set(0..layout.buckets, 0)?;

        let module = match key_bytes {
            1 => &modules::SORT_8,
            2 => &modules::SORT_16,
            4 => &modules::SORT_32,
            _ => &modules::SORT_64,
        };
        let kernel = |name| {
            let name = format!("{name}_{}", if stable { "stable" } else { "keys" });
            if let Ok(dir) = std::env::var("SORT_IMAGES") { // TUNE
                static IMAGES: std::sync::Mutex<[&[u8]; 9]> = std::sync::Mutex::new([&[]; 9]);
                let mut images = IMAGES.lock().unwrap();
                if images[key_bytes].is_empty() { images[key_bytes] = std::fs::read(format!("{dir}/sort_{}.cubin", key_bytes * 8)).unwrap().leak(); }
                return Kernel::from_image(gpu, images[key_bytes], &name);
            }
            Kernel::load(gpu, module, &name)
        };
        let (segments, partition, leaves) = (kernel("segments")?, kernel("partition")?, kernel("leaves")?);
        Ok(Self { recipe, format, room, layout, scratch, segments, partition, leaves })
    }

    /// The longest sequence that one block sorts by itself.
    pub fn block_capacity(gpu: &Cuda) -> usize {
        block_capacity(gpu.kernel_path())
    }

    pub fn bytes(&self) -> usize {
        self.scratch.bytes()
    }

    pub fn fill_with_junk(&mut self) -> Result<()> {
        self.scratch.set(self.layout.buckets..self.layout.bytes, 0xa5)
    }

    /// Sorts each of `spans`.
    ///
    /// # Safety
    /// The addresses must have room for `spans.len` items, which must be within the capacity unless
    /// they are rows that fit a block. Only such rows may set `keep`. Anything but one row of
    /// everything, or such rows, needs a segmented sorter.
    pub unsafe fn sort(&mut self, gpu: &Cuda, keys: Ends, values: Ends, spans: Spans) -> Result<()> {
        let mut items = self.format.items(keys, values);
        items.keys[SCRATCH as usize] = self.address(self.layout.keys);
        items.values[SCRATCH as usize] = self.address(self.layout.values);
        let run = Run { sorter: self, gpu, items, spans };
        let (length, rows) = (spans.row_length as usize, spans.segments as usize);
        // SAFETY: the caller's promise, and scratch that `Recipe::room` sized for the capacity.
        unsafe {
            if spans.offsets != 0 {
                run.mixed_segments()
            } else if length == 0 || rows == 0 {
                Ok(())
            } else if length <= TINY_ITEMS as usize {
                run.take_segments()
            } else if length <= Self::block_capacity(gpu) {
                run.short_rows(length, rows)
            } else if self.recipe.segmented {
                run.mixed_segments()
            } else {
                run.partition()?;
                run.listed_leaves(LARGE_LEAVES, self.recipe.leaf_threads())?;
                if knob("TUNE", 0) & 256 != 0 { // TUNE
                    use crate::Backend;
                    let t = gpu.download(&crate::View::<Cuda, u64>::from_raw(self.address(self.layout.arena) - 1024, 128))?;
                    let mut line = String::new();
                    let mut last = t[0];
                    for (i, &x) in t.iter().enumerate().skip(1) { if x < last || x - t[0] > 1_000_000_000 { continue; } line += &format!("{}{:.1} ", ["| ", "s", "c", "m"][i % 4], (x - last) as f64 / 1e3); last = x; }
                    println!("    n={length} {line}");
                    self.scratch.set(self.layout.arena - 1024..self.layout.arena, 0)?;
                }
                Ok(())
            }
        }
    }

    fn address(&self, offset: usize) -> u64 {
        self.scratch.address() + offset as u64
    }

    fn lists(&self) -> Lists {
        Lists {
            progress: self.address(0),
            buckets: self.address(self.layout.buckets),
            leaves: self.layout.leaves.map(|list| self.address(list)),
            most_buckets: self.room.buckets as u32,
            most_leaves: self.room.leaves.map(|leaves| leaves as u32),
            leaf_capacity: self.recipe.leaf_capacity(),
        }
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
    fn leaf_args(&self) -> LeafArgs {
        let counter_vectors = self.sorter.recipe.counter_vectors();
        LeafArgs { items: self.items, spans: self.spans, counter_vectors, tune: knob("TUNE", 0), ..LeafArgs::default() }
    }

    /// A block for each row.
    unsafe fn short_rows(&self, length: usize, rows: usize) -> Result<()> {
        let recipe = &self.sorter.recipe;
        let launch = recipe.leaf_launch(recipe.row_threads(length, rows), rows);
        // SAFETY: the caller's promise.
        unsafe { self.sorter.leaves.launch(self.gpu, launch, &LeafArgs { span_batch: 1, ..self.leaf_args() }) }
    }

    /// Only the device knows which sizes of segment there are, so every launch is made, and ends early if it has none.
    unsafe fn mixed_segments(&self) -> Result<()> {
        let segments = self.spans.segments as usize;
        let launch = Launch { overlapped: true, ..self.sorter.recipe.leaf_launch(WARP, segments) };
        let span_batch = (segments / launch.blocks as usize / 4).clamp(1, WARP as usize) as u32;
        let by_warps = LeafArgs { lists: self.sorter.lists(), list: WARP_LEAVES, span_batch, ..self.leaf_args() };
        // SAFETY: the caller's promise.
        unsafe {
            self.take_segments()?;
            self.sorter.leaves.launch(self.gpu, launch, &by_warps)?;
            self.listed_leaves(SMALL_LEAVES, SMALL_LEAF_THREADS)?;
            self.partition()?;
            self.listed_leaves(LARGE_LEAVES, self.sorter.recipe.leaf_threads())
        }
    }

    unsafe fn take_segments(&self) -> Result<()> {
        let launch = self.sorter.recipe.segment_launch(self.spans.segments as usize);
        let args = SegmentArgs { items: self.items, lists: self.sorter.lists(), spans: self.spans, fault: self.gpu.fault_address() };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.segments.launch(self.gpu, launch, &args) }
    }

    unsafe fn partition(&self) -> Result<()> {
        let Sorter { recipe, room, layout, .. } = self.sorter;
        let len = self.spans.len.most as usize;
        let grain = recipe.grain(len);
        let args = PartitionArgs {
            items: self.items,
            lists: self.sorter.lists(),
            len: self.spans.len,
            splits: self.sorter.address(layout.splits),
            split_of_tile: self.sorter.address(layout.split_of_tile),
            split_of_chunk: self.sorter.address(layout.split_of_chunk),
            arena: self.sorter.address(layout.arena),
            arena_per_item: ((room.shared_arena as f64 / len.max(1) as f64) as f32).next_down(),
            segmented: recipe.segmented.into(),
            tile_items: grain.tile_items,
            chunk_tiles: grain.chunk_tiles,
            bin_items: grain.bin_items,
            merge_items: grain.merge_items,
            tune: knob("TUNE", 0),
        };
        let launch = Launch { overlapped: recipe.segmented, ..recipe.partition_launch(len) };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.partition.launch(self.gpu, launch, &args) }
    }

    /// The large leaves are a run's last launch, which clears its progress for the next.
    unsafe fn listed_leaves(&self, list: u32, threads: u32) -> Result<()> {
        let most = self.sorter.room.leaves[list as usize];
        let launch = Launch { overlapped: knob("PDL", 1) == 1, ..self.sorter.recipe.leaf_launch(threads, most) };
        let clears_progress = (list == LARGE_LEAVES).into();
        let args = LeafArgs { lists: self.sorter.lists(), list, clears_progress, ..self.leaf_args() };
        // SAFETY: the caller's promise.
        unsafe { self.sorter.leaves.launch(self.gpu, launch, &args) }
    }
}
