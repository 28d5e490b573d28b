// The lists through which one step of a sort hands work to the next.
#pragma once
#include "sort/phases.cuh"

// The threads of a block that partitions, and the longest leaf that it sorts.
constexpr u32 THREADS = TUNED ? PARTITION_THREADS : PARTITION_THREADS / 2;
constexpr u32 LEAF_CAPACITY = LEAF_WARP_ITEMS * THREADS / WARP;

// Items that one block sorts into OUTPUT.
struct Leaf {
    u64 start;
    u32 count;
    u32 place;

    DEVICE u64 packed() const { return start << 18 | count << 2 | place; }
    DEVICE static Leaf unpack(u64 packed) {
        return {packed >> 18, u32(packed) >> 2 & 0xffff, u32(packed) & 3};
    }
};

// The host makes every list long enough for any keys. Only offsets that overlap can overfill one,
// and those are reported and stop the sort before any list is read.

DEVICE void list_leaf(const Lists& lists, u32 list, Leaf leaf) {
    const u32 slot = atomicAdd(&lists.progress->leaves[list], 1);
    if (slot < lists.most_leaves[list]) lists.leaves[list][slot] = leaf.packed();
}

DEVICE void list_bucket(const Lists& lists, u32 level, const Listing& listing) {
    const u32 slot = add_items(lists.progress->levels[level].survey, 1);
    if (slot < lists.most_buckets) lists.buckets[slot] = listing;
}

// Returns the first of `jobs` places in the level's list.
DEVICE u32 reserve_jobs(const Lists& lists, u32 level, u32 jobs) {
    return add_items(lists.progress->levels[level].jobs, jobs);
}

DEVICE u32 count_tiles(const Lists& lists, u64 items) {
    return div_ceil<u64>(items, lists.tile_items);
}

// Of the tile that begins with the `first` of `items`.
DEVICE u16 items_in_tile(u64 items, u64 first, u32 tile_items) {
    return min(items - first, u64(tile_items));
}

DEVICE Source adjacent_from(u64 start, u32 place) { return {.start = start, .place = u16(place)}; }

// Some of the input as a bucket of the given level, with places for its jobs.
DEVICE Listing input_bucket(const Items& items, const Lists& lists, u32 level, u64 start,
                            u64 count) {
    return {.bucket = {start, count, 0, items.order.mask},
            .source = adjacent_from(start, INPUT),
            .first_job = reserve_jobs(lists, level, count_tiles(lists, count)),
            .lost_bet = level > 0};
}

// Whether the block is the last of its launch to call this.
DEVICE bool leaves_last(u32* exits) {
    __syncthreads();
    return __syncthreads_or(thread_id() == 0 && increment(exits) == gridDim.x - 1);
}

DEVICE void clear_words(void* words, u32 bytes) {
#pragma unroll 1
    for (u32 i = thread_id(); i < bytes / 8; i += blockDim.x) static_cast<u64*>(words)[i] = 0;
}

// Every block of a run's last launch ends with this.
DEVICE void end_run(Progress* progress) {
    if (leaves_last(&progress->exits)) clear_words(progress, sizeof(Progress));
}
