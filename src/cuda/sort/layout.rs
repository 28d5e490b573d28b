//! The sort's scratch: how long each list must be for any keys, and where each part goes.

use super::digits;
use super::method::MOST_UNRANKED_IN_PLACE;
use super::recipe::{Recipe, leaf_items};
use crate::cuda::abi::common::WARP;
use crate::cuda::abi::sort::*;

/// The entries of one part of the scratch, and its offset in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Part {
    pub at: usize,
    pub len: usize,
}

/// Sizes saturate, and then cannot be allocated.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub progress: Part,
    pub digit_progress: Part,
    /// Those two come first, and are 0 between runs.
    pub cleared_bytes: usize,
    pub digit_counts: [Part; 2],
    pub buckets: Part,
    pub splits: Part,
    pub jobs: [Part; 2],
    pub leaves: [Part; 3],
    /// Its length is in bytes. Levels take turns at its two halves.
    pub arena: Part,
    /// The words of each half that buckets share in proportion to their items.
    pub shared_arena: usize,
    pub keys: Part,
    pub values: Part,
    pub bytes: usize,
}

/// The arena words that each tile of a bucket needs at the fewest bins, at most.
const TILE_ARENA: usize = 7;

impl Layout {
    pub fn new(recipe: &Recipe, capacity: usize) -> Self {
        // No GPU holds this many items, and below it 32 bits can count any list.
        if capacity > 1 << 37 {
            return Self { bytes: usize::MAX, ..Self::default() };
        }
        let mut layout = Self::default();
        if capacity <= MOST_UNRANKED_IN_PLACE && !recipe.segmented {
            return layout;
        }
        let has_lists = recipe.segmented || capacity > recipe.most_ranked();
        let by_digits = if recipe.segmented { 0 } else { capacity.min(recipe.most_by_digits()) };
        let has_digits = by_digits > recipe.most_dealt();
        layout.progress = layout.add(has_lists.into(), size_of::<Progress>());
        layout.digit_progress = layout.add(has_digits.into(), size_of::<DigitProgress>());
        layout.cleared_bytes = layout.bytes;
        if has_digits {
            layout.digit_counts =
                digits::table_lens(recipe, by_digits).map(|len| layout.add(len, 4));
        }

        let partitions = capacity > most_unpartitioned(recipe);
        let (buckets, jobs) = if partitions {
            (most_buckets(recipe, capacity), most_jobs(recipe, capacity))
        } else {
            (0, 0)
        };
        let mut leaves = [0; 3];
        if recipe.segmented {
            leaves[SMALL_LEAVES as usize] = capacity / leaf_items(WARP) as usize;
            leaves[LARGE_LEAVES as usize] = capacity / leaf_items(SMALL_LEAF_THREADS) as usize;
        } else if has_lists {
            // Dealing can cut its leaves as fine as chance has it.
            leaves[LARGE_LEAVES as usize] = capacity.min(recipe.most_dealt());
        }
        layout.buckets = layout.add(buckets, size_of::<Listing>());
        layout.splits = layout.add(buckets, size_of::<Split>());
        layout.jobs = [(); 2].map(|()| layout.add(jobs, size_of::<Job>()));
        layout.leaves = leaves.map(|leaves| layout.add(leaves, 8));
        if partitions {
            layout.add_arena(recipe, capacity);
        }
        let items = if partitions || !recipe.segmented { capacity } else { 0 };
        layout.keys = layout.add(items, recipe.key_bytes as usize);
        layout.values = layout.add(items, recipe.value_bytes);
        layout
    }

    /// The words in each half of the arena.
    pub fn arena_words(&self) -> usize {
        self.arena.len / 16
    }

    /// What the lists leave of the allowance buys more bins for each bucket.
    ///
    /// A bucket takes the fewest bins even if its share has no room for them. So either the share of
    /// the shortest bucket is enough, or where few buckets can be, that room is set aside for each.
    fn add_arena(&mut self, recipe: &Recipe, capacity: usize) {
        let least = LEAST_ARENA as usize;
        let for_buckets = self.buckets.len * least;
        let for_tiles = (most_tiles(recipe, capacity) + 1) * TILE_ARENA;
        let (set_aside, shared) = if self.buckets.len < capacity / recipe.leaf_capacity() as usize {
            (for_buckets, for_tiles)
        } else {
            (least, for_tiles.max(for_buckets))
        };
        let item_bytes = recipe.value_bytes.saturating_add(recipe.key_bytes as usize).min(8);
        let allowance = capacity * item_bytes * 49 / 1000 + (capacity * 16).min(14 << 20);
        let left = allowance.saturating_sub(self.bytes.next_multiple_of(256));
        self.arena = self.add(left.min(16 << 31).max(16 * (set_aside + shared)), 1);
        self.shared_arena = self.arena_words() - set_aside;
    }

    fn add(&mut self, len: usize, entry_bytes: usize) -> Part {
        let at = self.bytes.checked_next_multiple_of(256).unwrap_or(usize::MAX);
        self.bytes = at.saturating_add(len.saturating_mul(entry_bytes));
        Part { at, len }
    }
}

fn most_unpartitioned(recipe: &Recipe) -> usize {
    if recipe.segmented { recipe.leaf_capacity() as usize } else { recipe.most_unpartitioned() }
}

/// In one level, no two buckets of a sequence share a key, nor do two groups of bins.
fn most_key_ranges(recipe: &Recipe) -> usize {
    if recipe.segmented || recipe.key_bytes > 2 { usize::MAX } else { 1 << (8 * recipe.key_bytes) }
}

/// In one level. A bucket is longer than a leaf.
fn most_buckets(recipe: &Recipe, capacity: usize) -> usize {
    (capacity / recipe.leaf_capacity() as usize + 1).min(most_key_ranges(recipe))
}

/// Whole ones, at any length up to the capacity, since a shorter run has no more for each block.
fn most_tiles(recipe: &Recipe, capacity: usize) -> usize {
    capacity / recipe.largest_tile() as usize + 2 * recipe.partition_blocks()
}

/// In one level. Two groups of bins in a row have `lone_items` between them, and a bucket makes at
/// most three jobs for each whole tile, with its short tile and the group beside it. To that add
/// the ends of warps' bins in this level and the last, and the last level's buckets.
fn most_jobs(recipe: &Recipe, capacity: usize) -> usize {
    let tiles = most_tiles(recipe, capacity);
    let lone_items = recipe.grain(usize::MAX).lone_items as usize;
    let groups = 2 * (capacity / lone_items + 2 * recipe.partition_blocks() + 2);
    let ends = capacity / recipe.leaf_capacity().min(FEWEST_BIN_ITEMS * WARP) as usize + 1;
    (groups.max(3 * tiles) + 3 * ends).min(tiles.saturating_add(most_key_ranges(recipe)))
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
            let percent = if item_bytes >= smallest_within { 105 } else { 125 };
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
    fn every_run_within_the_capacity_has_room_for_its_jobs_and_tables() {
        for recipe in recipes() {
            for capacity in
                lengths().step_by(9).filter(|capacity| *capacity > most_unpartitioned(&recipe))
            {
                let layout = Layout::new(&recipe, capacity);
                for len in lengths().take_while(|len| *len <= capacity).chain([capacity]) {
                    let grain = recipe.grain(len);
                    let tiles = len.div_ceil(grain.tile_items as usize);
                    let groups =
                        (2 * len / grain.lone_items as usize).min(most_key_ranges(&recipe));
                    assert!(tiles.max(groups) <= layout.jobs[0].len, "{recipe:?} {len}");
                    assert!(tiles * TILE_ARENA <= layout.shared_arena, "{recipe:?} {len}");
                }
            }
        }
    }
}
