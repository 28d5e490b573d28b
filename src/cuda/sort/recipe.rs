//! The sort's tile shapes and scratch sizes, as plain arithmetic.

use crate::cuda::KernelPath;
use crate::cuda::abi::common::WARP;
use crate::cuda::abi::sort::*;
use crate::cuda::device::Limits;
use crate::cuda::kernel::Launch;

/// What of a sort decides its shapes and sizes.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub limits: Limits,
    pub key_bytes: u32,
    pub value_bytes: usize,
    /// Whether the order of equal keys can be seen: they have values, or bits that are not compared.
    pub stable: bool,
    pub segmented: bool,
}

/// How one run cuts up its work. The fields are those of [`PartitionArgs`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grain {
    pub tile_items: u32,
    pub chunk_tiles: u32,
    pub bin_items: u32,
    pub merge_items: u32,
}

/// How many entries each part of the scratch has. Sizes saturate, and then cannot be allocated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    /// Keys, and values.
    pub items: usize,
    pub buckets: usize,
    pub tiles: usize,
    pub leaves: [usize; 3],
    /// The arena bytes that buckets share in proportion to their items.
    pub shared_arena: usize,
}

const SMALLEST_TILE: u32 = 2048;
const SMALLEST_BIN: u32 = 512;

pub fn knob(name: &str, default: u32) -> u32 { // TUNE
    static KNOBS: std::sync::LazyLock<Vec<(String, u32)>> = std::sync::LazyLock::new(|| std::env::vars().filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?))).collect());
    KNOBS.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}

fn most_leaf_threads(path: KernelPath) -> u32 {
    match path {
        KernelPath::Tuned => 1024,
        KernelPath::Portable => 256,
    }
}

pub fn block_capacity(path: KernelPath) -> usize {
    (LEAF_WARP_ITEMS * most_leaf_threads(path) / WARP) as usize
}

impl Recipe {
    fn by_path(&self, tuned: u32, portable: u32) -> u32 {
        match self.limits.path {
            KernelPath::Tuned => tuned,
            KernelPath::Portable => portable,
        }
    }

    /// The size of block for the leaves of a partition.
    pub fn leaf_threads(&self) -> u32 {
        self.by_path(knob("LEAF", 512), 256)
    }

    pub fn leaf_capacity(&self) -> u32 {
        LEAF_WARP_ITEMS * self.leaf_threads() / WARP
    }

    /// The size of block for `rows` leaves of `length` items: full threads when there are enough
    /// rows to fill the device, and otherwise many threads, for a short wait.
    pub fn row_threads(&self, length: usize, rows: usize) -> u32 {
        let filling = self.limits.multiprocessors as usize * 1024 / rows.max(1);
        let threads = filling.min(length.div_ceil(4)).max(length.div_ceil(LEAF_WARP_ITEMS as usize) * WARP as usize);
        (threads as u32).next_multiple_of(WARP).clamp(WARP, most_leaf_threads(self.limits.path))
    }

    /// Five vectors are about a bin for each key. The widest items leave room for three.
    pub fn counter_vectors(&self) -> u32 {
        if self.stable && self.key_bytes == 8 { 3 } else { knob("VEC", 5) }
    }

    /// A launch of `leaves` with this size of block, and as many as the device holds or `leaves` needs.
    pub fn leaf_launch(&self, threads: u32, leaves: usize) -> Launch {
        let item_bytes = self.key_bytes.max(4) + if self.stable { 2 } else { 0 };
        let staged = LEAF_ITEMS * threads * item_bytes;
        let shared_bytes = LEAF_SPARE_BYTES + 16 * self.counter_vectors() * threads + staged;
        let resident = self.limits.multiprocessors * (knob("LEAFOCC", 1024) / threads).max(1);
        let blocks = leaves.clamp(1, resident as usize) as u32;
        Launch { blocks, threads, shared_bytes, ..Launch::default() }
    }

    pub fn segment_launch(&self, segments: usize) -> Launch {
        let word_bytes = if self.stable { 8 } else { self.key_bytes };
        Launch {
            blocks: segments.div_ceil(TINY_THREADS as usize).max(1) as u32,
            threads: TINY_THREADS,
            shared_bytes: TINY_THREADS * TINY_ITEMS * word_bytes,
            ..Launch::default()
        }
    }

    fn partition_blocks(&self) -> usize {
        (self.limits.multiprocessors * self.by_path(2, 2)) as usize
    }

    fn stage_bytes(&self) -> u32 {
        self.by_path(STAGE_BYTES, STAGE_BYTES / 2)
    }

    pub fn partition_launch(&self, len: usize) -> Launch {
        let tiles = len.div_ceil(self.grain(len).tile_items as usize);
        Launch {
            blocks: tiles.clamp(1, self.partition_blocks()) as u32,
            threads: PARTITION_THREADS,
            shared_bytes: self.stage_bytes(),
            ..Launch::default()
        }
    }

    fn largest_tile(&self) -> u32 {
        match (self.stable, self.key_bytes) {
            (false, bytes) => self.stage_bytes() / bytes,
            (true, 8) => STABLE_ITEMS_64 * PARTITION_THREADS / self.by_path(1, 2),
            (true, _) => STABLE_ITEMS * PARTITION_THREADS / self.by_path(1, 2),
        }
    }

    /// Large pieces for throughput, but small enough that a short input still reaches every block.
    pub fn grain(&self, len: usize) -> Grain {
        let blocks = self.partition_blocks();
        let share = len.div_ceil(blocks).min(1 << 30) as u32;
        let tile_items = (share * knob("TILEX", 2)).next_multiple_of(PARTITION_THREADS).clamp(knob("MINTILE", SMALLEST_TILE), self.largest_tile().min(knob("MAXTILE", 1 << 30)));
        // Two bins make a leaf, so a bin of twice the size expected is still no more than one.
        let full_bin = self.leaf_capacity() * knob("BIN", 485) / 1000;
        let bin_items = (share * knob("BINX", 100) / 100).clamp(knob("MINBIN", SMALLEST_BIN), full_bin);
        Grain {
            tile_items,
            chunk_tiles: (share / tile_items / knob("CHUNKS", 8)).clamp(1, MOST_CHUNK_TILES),
            bin_items,
            merge_items: share.clamp(SMALLEST_BIN, self.leaf_capacity()),
        }
    }

    /// Room for any keys, and any valid segments, up to `capacity`.
    pub fn room(&self, capacity: usize) -> Room {
        let leaf_capacity = self.leaf_capacity() as usize;
        let mut room = Room::default();
        if self.segmented {
            room.leaves[SMALL_LEAVES as usize] = capacity / LEAF_WARP_ITEMS as usize;
            room.leaves[LARGE_LEAVES as usize] = capacity / (LEAF_WARP_ITEMS * SMALL_LEAF_THREADS / WARP) as usize;
        }
        if capacity <= if self.segmented { leaf_capacity } else { block_capacity(self.limits.path) } {
            return room;
        }
        let blocks = self.partition_blocks();
        room.items = capacity;
        room.buckets = capacity / leaf_capacity;
        if !self.segmented && self.key_bytes < 4 {
            room.buckets = room.buckets.min(1 << (8 * self.key_bytes));
        }
        let full_tiles = capacity / self.largest_tile() as usize;
        room.tiles = full_tiles + blocks + room.buckets;

        // Two leaves in a row exceed `merge_items`, unless a bucket or the end of a warp's bins is between.
        let bucket_warps = room.buckets + capacity / (FEWEST_BIN_ITEMS * WARP) as usize;
        let levels = 3 * self.key_bytes as usize + 2;
        let breaks = levels * (bucket_warps + room.buckets);
        room.leaves[LARGE_LEAVES as usize] += 2 * (capacity / leaf_capacity + blocks + 1) + breaks;

        // More arena means more bins for each bucket. Short inputs get all that they can use.
        let item_bytes = self.key_bytes as usize + self.value_bytes;
        let allowed = (capacity / 1000).saturating_mul(item_bytes.min(8) * self.by_path(30, 15) as usize);
        let needed = (full_tiles + 1) * LEAST_TILE_ARENA as usize;
        room.shared_arena = allowed.max(needed).saturating_add(capacity.min(2 << 20) * 4);
        room
    }
}

/// Where each part of the scratch starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub buckets: usize,
    pub splits: usize,
    pub split_of_tile: usize,
    pub split_of_chunk: usize,
    pub leaves: [usize; 3],
    pub arena: usize,
    pub keys: usize,
    pub values: usize,
    pub bytes: usize,
}

impl Layout {
    /// The [`Progress`] comes first. A sort that one block does needs none, and no scratch at all.
    pub fn new(recipe: &Recipe, room: &Room) -> Self {
        if !recipe.segmented && room.items == 0 {
            return Self::default();
        }
        let mut end = size_of::<Progress>();
        let mut part = |entries: usize, entry_bytes: usize| {
            let start = end.checked_next_multiple_of(256).unwrap_or(usize::MAX);
            end = start.saturating_add(entries.saturating_mul(entry_bytes));
            start
        };
        let arena_bytes = (room.buckets * LEAST_TILE_ARENA as usize).saturating_add(room.shared_arena);
        Self {
            buckets: part(room.buckets, size_of::<Bucket>()),
            splits: part(room.buckets, size_of::<Split>()),
            split_of_tile: part(room.tiles, 4),
            split_of_chunk: part(room.tiles, 4),
            leaves: room.leaves.map(|leaves| part(leaves, 8)),
            arena: { part(1024, 1); part(arena_bytes, 1) }, // TUNE
            keys: part(room.items, recipe.key_bytes as usize),
            values: part(room.items, recipe.value_bytes),
            bytes: end,
        }
    }
}
