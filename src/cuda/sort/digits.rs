//! Sorts a sequence with a pass for each digit, from the lowest up.

use super::recipe::Recipe;
use crate::cuda::KernelPath;
use crate::cuda::abi::common::{Length, WARP};
use crate::cuda::abi::sort::*;
use crate::cuda::kernel::{Kernel, Launch, modules};
use crate::{Cuda, Result};

/// Shorter tiles would only add to the counts that every block reads.
const SHORTEST_TILE: usize = 1024;
/// So that 32 bits can count a group of chunks.
const LONGEST_CHUNK: usize = 1 << 28;

/// The fewest that the keys need. Even an empty range of bits is copied.
pub fn passes(recipe: &Recipe) -> u32 {
    recipe.key_bits.div_ceil(PASS_BITS).max(1)
}

fn threads(recipe: &Recipe) -> u32 {
    recipe.by_path(DIGIT_THREADS, DIGIT_THREADS / 4)
}

/// As many as the device holds.
fn blocks(recipe: &Recipe) -> usize {
    (recipe.limits.multiprocessors * (DIGIT_THREADS / threads(recipe))).min(MOST_CHUNKS) as usize
}

/// The most items that the blocks hold at one time. A pass reads the keys of more twice.
pub fn round_items(recipe: &Recipe) -> usize {
    blocks(recipe) * Tiles::longest(recipe).items as usize
}

fn chunks(recipe: &Recipe, len: usize) -> usize {
    blocks(recipe).max(len.div_ceil(LONGEST_CHUNK))
}

/// The counts in [`DigitArgs::chunk_counts`] and [`DigitArgs::tile_counts`], at any length up to `capacity`.
pub fn table_lens(recipe: &Recipe, capacity: usize) -> [usize; 2] {
    let rounds = capacity.div_ceil(round_items(recipe));
    let tiles = if rounds > 1 { rounds * blocks(recipe) } else { 0 };
    [chunks(recipe, capacity) * DIGITS as usize, tiles << recipe.key_bits.min(PASS_BITS)]
}

/// How a pass cuts up its items.
#[derive(Clone, Copy, Debug)]
struct Tiles {
    items: u32,
    threads: u32,
    thread_items: u32,
}

impl Tiles {
    /// Wide values leave room for the items of only some warps.
    fn longest(recipe: &Recipe) -> Self {
        const STATIC_SHARED_BYTES: u32 = 8 << 10;
        let most = if recipe.key_bytes < 8 { MOST_DIGIT_ITEMS } else { DIGIT_ITEMS };
        let (threads, thread_items) = (threads(recipe), recipe.by_path(most, DIGIT_ITEMS));
        let room = recipe.limits.path.shared_bytes() - STATIC_SHARED_BYTES;
        let column_bytes = room - 4 * threads * thread_items;
        let warps = column_bytes / (recipe.word_bytes() * WARP * thread_items);
        Self { items: threads.min(warps * WARP) * thread_items, threads, thread_items }
    }

    /// Every block gets as many, in the smallest shape that has room for them.
    fn new(recipe: &Recipe, len: usize) -> Self {
        let rounds = len.div_ceil(round_items(recipe));
        let items = len.div_ceil(rounds * blocks(recipe)).max(SHORTEST_TILE) as u32;
        let largest = Self { items: items.next_multiple_of(TILE_STEP), ..Self::longest(recipe) };
        // The smaller shapes take it for granted that the blocks hold every tile.
        if rounds > 1 || recipe.limits.path == KernelPath::Portable {
            return largest;
        }
        [FEWEST_DIGIT_ITEMS, FEWER_DIGIT_ITEMS, DIGIT_ITEMS]
            .map(|thread_items| Self { threads: DIGIT_THREADS / 2, thread_items, ..largest })
            .into_iter()
            .find(|shape| shape.items <= shape.threads * shape.thread_items)
            .unwrap_or(largest)
    }

    /// As `DigitTile` lays it out.
    fn shared_bytes(&self, recipe: &Recipe) -> u32 {
        let order = 4 * self.threads * self.thread_items.max(FEWER_DIGIT_ITEMS);
        let column = recipe.word_bytes() * self.items.next_multiple_of(WARP * self.thread_items);
        order + if recipe.stable { column.max(order) } else { 0 }
    }
}

/// The addresses of a cleared [`DigitProgress`], and of the two tables of [`table_lens`].
#[derive(Clone, Copy)]
pub struct Tables {
    pub progress: u64,
    pub counts: [u64; 2],
}

impl Tables {
    pub fn yielded(&self) -> u64 {
        self.progress + std::mem::offset_of!(DigitProgress, yielded) as u64
    }
}

pub struct Digits(Kernel);

impl Digits {
    /// Whole keys of 64 bits never come here, so those have only the stable kernel.
    pub fn load(gpu: &Cuda, recipe: &Recipe) -> Result<Self> {
        let name = match (recipe.key_bytes, recipe.stable) {
            (8, _) => "digits_stable_64",
            (_, true) => "digits_stable_32",
            (_, false) => "digits_keys_32",
        };
        Kernel::load(gpu, &modules::SORT_DIGITS, name).map(Self)
    }

    /// `partition` is as in [`DigitArgs`].
    ///
    /// # Safety
    /// The tables, and all the items' places, must have room for `len`.
    pub unsafe fn sort(
        &self,
        gpu: &Cuda,
        recipe: &Recipe,
        tables: Tables,
        items: Items,
        len: Length,
        partition: u64,
    ) -> Result<()> {
        let (most, blocks) = (len.most as usize, blocks(recipe));
        // In place, the items must come back from the scratch as often as they go there.
        let passes = passes(recipe).next_multiple_of(if items.in_place() { 2 } else { 1 });
        let tiles = Tiles::new(recipe, most);
        let args = DigitArgs {
            items,
            len,
            progress: tables.progress,
            chunk_counts: tables.counts[0],
            tile_counts: tables.counts[1],
            tile_items: tiles.items,
            thread_items: tiles.thread_items,
            chunks: chunks(recipe, most) as u32,
            passes,
            digit_bits: recipe.key_bits.div_ceil(passes),
            partition,
        };
        let launch = Launch {
            blocks: blocks.min(most.div_ceil(tiles.items as usize)) as u32,
            threads: tiles.threads,
            shared_bytes: tiles.shared_bytes(recipe),
            overlapped: partition != 0,
        };
        // SAFETY: the caller's promise.
        unsafe { self.0.launch(gpu, launch, &args) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cuda::sort::recipe::tests::{lengths, recipes};

    #[test]
    fn tiles_fit_their_blocks_and_tables() {
        for recipe in recipes() {
            let round = round_items(&recipe);
            for len in lengths().chain([round, round + 1, 2 * round, 2 * round + 1]) {
                let tiles = Tiles::new(&recipe, len);
                assert!(tiles.items <= tiles.threads * tiles.thread_items, "{recipe:?} {len}");
                assert!(tiles.shared_bytes(&recipe) + 8192 <= recipe.limits.path.shared_bytes());
                let count = len.div_ceil(tiles.items as usize);
                if count > blocks(&recipe) {
                    assert_eq!(tiles.threads, threads(&recipe), "{recipe:?} {len}");
                    let [_, counts] = table_lens(&recipe, len);
                    assert!(count << recipe.key_bits.min(PASS_BITS) <= counts, "{recipe:?} {len}");
                }
            }
        }
    }
}
