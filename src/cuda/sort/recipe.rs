//! The sort's launch shapes, as plain arithmetic.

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
    /// How many of them are compared.
    pub key_bits: u32,
    pub float_keys: bool,
    pub value_bytes: usize,
    pub stable: bool,
    pub segmented: bool,
}

/// How a partition cuts up its work. The fields are those of [`PartitionArgs`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grain {
    pub tile_items: u32,
    pub bin_items: u32,
    pub merge_items: u32,
    pub lone_items: u32,
}

const SMALLEST_TILE: u32 = 1024;
const SMALLEST_BIN: u32 = 1024;

fn by_path<T>(path: KernelPath, tuned: T, portable: T) -> T {
    match path {
        KernelPath::Tuned => tuned,
        KernelPath::Portable => portable,
    }
}

fn most_leaf_threads(path: KernelPath) -> u32 {
    by_path(path, 1024, 256)
}

/// The longest leaf that a block of this size sorts.
pub fn leaf_items(threads: u32) -> u32 {
    LEAF_WARP_ITEMS * threads / WARP
}

pub fn block_capacity(path: KernelPath) -> usize {
    leaf_items(most_leaf_threads(path)) as usize
}

impl Recipe {
    pub fn by_path<T>(&self, tuned: T, portable: T) -> T {
        by_path(self.limits.path, tuned, portable)
    }

    /// The longest leaf of a partition.
    pub fn leaf_capacity(&self) -> u32 {
        leaf_items(self.partition_threads())
    }

    /// The size of block for `rows` leaves of `length` items: full threads when there are enough
    /// rows to fill the device, and otherwise many threads, for a short wait.
    pub fn row_threads(&self, length: usize, rows: usize) -> u32 {
        let filling = self.limits.multiprocessors as usize * 1024 / rows.max(1);
        let threads = filling
            .min(length.div_ceil(4))
            .max(length.div_ceil(LEAF_WARP_ITEMS as usize) * WARP as usize);
        (threads as u32).next_multiple_of(WARP).clamp(WARP, most_leaf_threads(self.limits.path))
    }

    /// The size of a key in registers and shared memory.
    fn staged_key_bytes(&self) -> u32 {
        self.key_bytes.max(4)
    }

    /// The widest word of any column.
    pub fn word_bytes(&self) -> u32 {
        let wide_values = self.value_bytes > 0 && self.value_bytes.is_multiple_of(8);
        if wide_values { 8 } else { self.staged_key_bytes() }
    }

    /// As `StagedLeaf` lays it out, with `items` for each thread.
    fn leaf_shared_bytes(&self, threads: u32, items: u32) -> u32 {
        let narrow_keys_alone = !self.stable && self.key_bytes < 8 && items == LEAF_ITEMS;
        let vectors = if narrow_keys_alone { LEAF_VECTORS } else { FEWER_LEAF_VECTORS };
        let origins = if self.stable { 2 * items } else { 0 };
        let keys = 16 * vectors + self.staged_key_bytes() * items;
        LEAF_SPARE_BYTES + (origins + keys.max(self.word_bytes() * items)) * threads
    }

    /// Blocks of this size, as many as the device holds or `leaves` needs.
    pub fn leaf_launch(&self, threads: u32, leaves: usize) -> Launch {
        let resident = self.limits.multiprocessors * (1024 / threads);
        Launch {
            blocks: leaves.clamp(1, resident as usize) as u32,
            threads,
            shared_bytes: self.leaf_shared_bytes(threads, LEAF_ITEMS),
            ..Launch::default()
        }
    }

    /// Blocks that can sort any segment of `len` items that is too short to partition.
    pub fn few_segments_launch(&self, len: usize, segments: usize) -> Launch {
        let threads = self.row_threads(len.min(self.leaf_capacity() as usize), segments);
        self.leaf_launch(threads.min(self.partition_threads()), segments)
    }

    pub fn deal_launch(&self, len: usize) -> Launch {
        let threads = self.by_path(DEAL_THREADS, DEAL_THREADS / 4);
        let marking = 4 * DEAL_ITEMS * threads + len as u32 / 8 + 128;
        Launch {
            blocks: self.by_path(128, 64),
            threads,
            shared_bytes: self.leaf_shared_bytes(threads, DEAL_ITEMS).max(marking),
            ..Launch::default()
        }
    }

    pub fn segment_launch(&self, segments: usize) -> Launch {
        let word_bytes = if self.stable { 8 } else { self.staged_key_bytes() };
        Launch {
            blocks: segments.div_ceil(TINY_THREADS as usize).max(1) as u32,
            threads: TINY_THREADS,
            shared_bytes: TINY_THREADS * TINY_ITEMS * word_bytes,
            ..Launch::default()
        }
    }

    pub fn partition_threads(&self) -> u32 {
        self.by_path(PARTITION_THREADS, PARTITION_THREADS / 2)
    }

    pub fn partition_blocks(&self) -> usize {
        (self.limits.multiprocessors * (1024 / self.partition_threads())) as usize
    }

    fn tile_rows(&self) -> u32 {
        if self.stable || self.key_bytes == 8 { LEAF_ITEMS } else { KEY_TILE_ITEMS }
    }

    /// As long as registers allow, and shared memory that leaves room for L1: short runs cost more
    /// to read.
    pub fn largest_tile(&self) -> u32 {
        self.partition_threads() * self.tile_rows()
    }

    /// Where a partition's block has its map of runs. A tile's memory, as `TileSort` lays it out,
    /// comes before it. So does a leaf's, if the map is still needed after the keys are staged.
    pub fn map_at(&self) -> u32 {
        let (threads, tile, key_bytes) =
            (self.partition_threads(), self.largest_tile(), self.staged_key_bytes());
        let counters = 4 * if self.stable { tile } else { threads + WARP };
        let keys = key_bytes * (tile + WARP + threads);
        let tile_bytes = counters + keys.max(self.word_bytes() * tile);
        let keeps_map = self.stable && key_bytes == 4;
        tile_bytes.max(if keeps_map { self.leaf_shared_bytes(threads, LEAF_ITEMS) } else { 0 })
    }

    pub fn partition_launch(&self, len: usize) -> Launch {
        let launch = self.leaf_launch(self.partition_threads(), len / (SMALLEST_BIN / 2) as usize);
        let map_end = self.map_at() + MAP_QUARTER_BYTES * launch.threads / 4;
        Launch { shared_bytes: launch.shared_bytes.max(map_end), ..launch }
    }

    fn tile_items(&self, len: usize) -> u32 {
        let (blocks, largest) = (self.partition_blocks(), self.largest_tile() as usize);
        // Where there are few rounds, every block gets the same number of tiles.
        let rounds = len.div_ceil(blocks * largest).max(1);
        let tiles = if rounds > 16 { 1 } else { rounds * blocks };
        // A leaf reads a run of each tile, and is quickest if it has a thread for each.
        let threads = self.partition_threads() as usize;
        let tiles = if len <= threads * largest { tiles.min(threads) } else { tiles };
        (len.div_ceil(tiles).clamp(SMALLEST_TILE as usize, largest) as u32)
            .next_multiple_of(TILE_STEP)
    }

    /// Large pieces for throughput, but small enough that a short input still reaches every block.
    pub fn grain(&self, len: usize) -> Grain {
        let share = len.div_ceil(self.partition_blocks()).min(1 << 30) as u32;
        let merge_items = share.clamp(SMALLEST_BIN, self.leaf_capacity());
        Grain {
            tile_items: self.tile_items(len),
            // Two bins make a leaf, so a bin of twice the size expected is still no more than one.
            bin_items: merge_items.min(self.leaf_capacity() * 485 / 1000),
            merge_items,
            // More lone bins mean more jobs, which the portable path's scratch has no room for.
            lone_items: merge_items / self.by_path(2, 1),
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Every kind of sort, on an H100's two paths and on a small GPU.
    pub fn recipes() -> impl Iterator<Item = Recipe> {
        let devices =
            [(KernelPath::Tuned, 132), (KernelPath::Portable, 132), (KernelPath::Portable, 16)];
        // The bytes of a key, its compared bits, and the bytes of a value.
        let whole_keys = [1, 2, 4, 8]
            .into_iter()
            .flat_map(|bytes| [0, 1, 4, 8, 40].map(|value| (bytes, 8 * bytes, value)));
        let bit_ranges =
            [(1, 0), (1, 7), (2, 15), (4, 8), (4, 20), (4, 31), (8, 12), (8, 30), (8, 50)];
        let formats = whole_keys.chain(bit_ranges.map(|(bytes, bits)| (bytes, bits, 0)));
        devices.into_iter().flat_map(move |(path, multiprocessors)| {
            let limits = Limits { path, multiprocessors, l2_bytes: 0 };
            formats.clone().flat_map(move |(key_bytes, key_bits, value_bytes)| {
                let stable = value_bytes > 0 || key_bits < 8 * key_bytes;
                [(false, false), (false, true), (true, false)].map(|(segmented, float_keys)| {
                    Recipe {
                        limits,
                        key_bytes,
                        key_bits,
                        float_keys,
                        value_bytes,
                        stable,
                        segmented,
                    }
                })
            })
        })
    }

    /// Up to past 2^34, each about 7% more than the last.
    pub fn lengths() -> impl Iterator<Item = usize> {
        std::iter::successors(Some(1), |len| Some(len + len / 15 + 1))
            .take_while(|len| *len < 1 << 35)
    }

    #[test]
    fn tiles_and_blocks_fit_shared_memory() {
        for recipe in recipes() {
            let most = recipe.limits.path.shared_bytes();
            let leaves = recipe.leaf_launch(most_leaf_threads(recipe.limits.path), 1);
            assert!(leaves.shared_bytes + 1024 <= most, "{recipe:?}");
            assert!(
                recipe.deal_launch(recipe.most_dealt()).shared_bytes + 4096 <= most,
                "{recipe:?}"
            );
            for len in lengths() {
                let tile = recipe.grain(len).tile_items;
                assert!(tile <= recipe.largest_tile() && tile % TILE_STEP == 0, "{recipe:?} {len}");
            }
        }
    }
}
