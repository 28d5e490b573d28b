//! The sort's scratch: how long each list must be for any keys, and where each part goes.

use super::recipe::{Recipe, leaf_items};
use crate::cuda::abi::common::WARP;
use crate::cuda::abi::sort::*;

/// The entries of one part of the scratch, and its offset in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub at: usize,
    pub len: usize,
}

/// The [`Progress`] comes first, unless there is no scratch at all. Sizes saturate, and then cannot be allocated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub buckets: Part,
    pub splits: Part,
    pub split_of_tile: Part,
    pub split_of_chunk: Part,
    pub leaves: [Part; 3],
    pub arena: Part,
    /// The arena bytes that buckets share in proportion to their items.
    pub shared_arena: usize,
    /// Longer than the capacity where there is room for a guess.
    pub keys: Part,
    pub values: Part,
    guesses: bool,
    pub bytes: usize,
}

/// The shortest sequence for which a guess saves more than it costs.
pub const FEWEST_GUESSED: usize = 1 << 23;

/// The bins of a guess, each of which becomes a bucket however small.
const GUESSED_BINS: usize = PARTITION_THREADS as usize / 2;

impl Layout {
    pub fn new(recipe: &Recipe, capacity: usize) -> Self {
        // No GPU holds this many items, and below it the sums that follow cannot overflow.
        if capacity > 1 << 44 {
            return Self { bytes: usize::MAX, ..Self::default() };
        }
        let mut layout = Self::default();
        if capacity <= recipe.most_undealt() && !recipe.segmented {
            return layout;
        }
        layout.bytes = size_of::<Progress>();
        let partitions = capacity
            > if recipe.segmented { recipe.leaf_capacity() as usize } else { recipe.most_dealt() };
        let (mut buckets, mut tiles, mut leaves) = (0, 0, [0; 3]);
        if recipe.segmented {
            leaves[SMALL_LEAVES as usize] = capacity / leaf_items(WARP) as usize;
            leaves[LARGE_LEAVES as usize] = capacity / leaf_items(SMALL_LEAF_THREADS) as usize;
        } else {
            // Dealing can cut its leaves as fine as chance has it.
            leaves[LARGE_LEAVES as usize] = capacity.min(recipe.most_dealt());
        }
        if partitions {
            buckets = most_buckets(recipe, capacity);
            tiles = most_whole_tiles(recipe, capacity) + buckets;
            leaves[LARGE_LEAVES as usize] += most_partition_leaves(recipe, capacity);
        }
        layout.buckets = layout.add(buckets, size_of::<Bucket>());
        layout.splits = layout.add(buckets, size_of::<Split>());
        layout.split_of_tile = layout.add(tiles, 4);
        layout.split_of_chunk = layout.add(tiles, 4);
        layout.leaves = leaves.map(|leaves| layout.add(leaves, 8));

        let mut spare_keys = 0;
        if partitions {
            // What the lists leave of the allowance buys more bins for each bucket, or room for a guess.
            let item_bytes = recipe.value_bytes.saturating_add(recipe.key_bytes as usize).min(8);
            let allowance = capacity * item_bytes * 49 / 1000 + (capacity * 16).min(13 << 20);
            let own_arena = buckets * LEAST_TILE_ARENA as usize;
            let left = allowance.saturating_sub(layout.bytes + own_arena);
            if recipe.stable {
                layout.shared_arena =
                    left.max((most_whole_tiles(recipe, capacity) + 1) * LEAST_TILE_ARENA as usize);
            } else {
                layout.guesses = !recipe.segmented && capacity >= FEWEST_GUESSED;
                layout.shared_arena = if layout.guesses { left / 5 } else { left };
                spare_keys = (left - layout.shared_arena) / recipe.key_bytes as usize;
            }
            layout.arena = layout.add(own_arena + layout.shared_arena, 1);
        }
        let items = if partitions || !recipe.segmented { capacity } else { 0 };
        layout.keys = layout.add(items + spare_keys, recipe.key_bytes as usize);
        layout.values = layout.add(items, recipe.value_bytes);
        layout
    }

    /// With less to spare, too many guesses would overflow.
    pub fn has_room_to_guess(&self, len: usize) -> bool {
        self.guesses && self.keys.len - len > len / 64
    }

    fn add(&mut self, len: usize, entry_bytes: usize) -> Part {
        let at = self.bytes.checked_next_multiple_of(256).unwrap_or(usize::MAX);
        self.bytes = at.saturating_add(len.saturating_mul(entry_bytes));
        Part { at, len }
    }
}

/// In one level. A bucket is longer than a leaf, and shares no key with another.
fn most_buckets(recipe: &Recipe, capacity: usize) -> usize {
    let keys = if recipe.segmented || recipe.key_bytes > 2 {
        usize::MAX
    } else {
        1 << (8 * recipe.key_bytes)
    };
    (capacity / recipe.leaf_capacity() as usize).min(keys) + GUESSED_BINS
}

/// At any length up to the capacity, since a shorter run has no more tiles for each block.
fn most_whole_tiles(recipe: &Recipe, capacity: usize) -> usize {
    capacity / recipe.largest_tile() as usize + 2 * recipe.partition_blocks()
}

/// Two leaves in a row exceed `merge_items`, unless a bucket or the end of a warp's bins is between them.
fn most_partition_leaves(recipe: &Recipe, capacity: usize) -> usize {
    let full_leaves =
        capacity / recipe.leaf_capacity() as usize + 2 * recipe.limits.multiprocessors as usize + 1;
    let breaks = 2 * most_buckets(recipe, capacity) + capacity / (FEWEST_BIN_ITEMS * WARP) as usize;
    2 * full_leaves + (3 * recipe.key_bytes as usize + 3) * breaks
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cuda::KernelPath;
    use crate::cuda::sort::recipe::tests::{lengths, recipes};

    #[test]
    fn scratch_never_shrinks_and_keeps_to_its_allowance() {
        for recipe in recipes() {
            let item_bytes = recipe.key_bytes as usize + recipe.value_bytes;
            // The lists take a fixed amount for each item, which for the smallest items can be more than 5%.
            let smallest_within = match (recipe.limits.path, recipe.segmented) {
                (KernelPath::Tuned, false) => 1,
                (KernelPath::Tuned, true) => 3,
                (KernelPath::Portable, _) => 5,
            };
            let percent = if item_bytes >= smallest_within { 105 } else { 120 };
            let mut last = 0;
            for capacity in lengths() {
                let bytes = Layout::new(&recipe, capacity).bytes;
                let allowed = capacity * item_bytes * percent / 100 + 16_000_000;
                assert!(last <= bytes && bytes <= allowed, "{recipe:?} {capacity}");
                last = bytes;
            }
        }
    }

    #[test]
    fn every_run_within_the_capacity_has_room_for_its_tiles() {
        for recipe in recipes() {
            for capacity in lengths().step_by(9).filter(|capacity| *capacity > recipe.most_dealt())
            {
                let layout = Layout::new(&recipe, capacity);
                for len in lengths().take_while(|len| *len <= capacity).chain([capacity]) {
                    let tiles = len.div_ceil(recipe.grain(len).tile_items as usize);
                    assert!(
                        tiles + layout.buckets.len <= layout.split_of_tile.len,
                        "{recipe:?} {len}"
                    );
                    let needed = if recipe.stable { tiles * LEAST_TILE_ARENA as usize } else { 0 };
                    assert!(needed <= layout.shared_arena, "{recipe:?} {len}");
                }
            }
        }
    }
}
