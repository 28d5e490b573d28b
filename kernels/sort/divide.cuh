// Lists the bins of a counted bucket as leaves, or as buckets of the next level.
#pragma once
#include "sort/lists.cuh"
#include "sort/split.cuh"

// The least ordered bits that fall in `bin`, which is not the first.
template <class K, bool STABLE> DEVICE u64 bin_low(const Items& items, const BinMap& map, u32 bin) {
    const Binner<K, STABLE> binner(items.order, map);
    u32 below = 0, within = (map.high - map.low) >> map.shift;
    while (within - below > 1) {
        const u32 middle = (below + within) / 2;
        if (binner.bin_of_step(middle) < bin)
            below = middle;
        else
            within = middle;
    }
    return map.low + (u64(within) << map.shift);
}

// Lists the warp's small bins as leaves, joining neighbours up to `merge_items`.
DEVICE void list_small_bins(const PartitionArgs& args, u64 start, u64 count, u32 place) {
    const u64 end = start + count;
    u32 joinable =
        __ballot_sync(ALL_LANES, __shfl_down_sync(ALL_LANES, end, 1) - start <= args.merge_items) &
        ALL_LANES >> 1;
    while (joinable) {
        const u32 head = __ffs(joinable) - 1;
        const u64 head_start = __shfl_sync(ALL_LANES, start, head);
        const u32 joined =
            __ballot_sync(ALL_LANES, lane_id() >= head && end - head_start <= args.merge_items);
        const u64 joined_end = __shfl_sync(ALL_LANES, end, 31 - __clz(joined));
        if (joined >> lane_id() & 1) count = lane_id() == head ? joined_end - head_start : 0;
        joinable &= ~joined;
    }
    if (count && count <= args.lists.leaf_capacity)
        list_leaf(args.lists, LARGE_LEAVES, {start, u32(count), place});
}

// Whether each bin's count says what its keys are. The end bins also catch keys outside the map.
DEVICE bool bins_are_keys(const Split& split, u64 count) {
    const BinMap& map = split.map;
    if (map.high - map.low != map.bins - 1 || map.cells) return false;
    const bool open_below = threadIdx.x == 0 && split.bucket.low < map.low;
    const bool open_above = threadIdx.x == map.bins - 1 && split.bucket.high > map.high;
    return !__syncthreads_or((open_below || open_above) && count);
}

// Whether nearly every bin is within three standard deviations of its neighbour.
DEVICE bool bins_are_even(const BinMap& map, u64 count) {
    const f32 difference = i64(count - __shfl_xor_sync(ALL_LANES, count, 1));
    const u32 calm = __syncthreads_count(count && difference * difference <= 18.0f * count);
    return !map.cells && 10 * calm >= 9 * map.bins;
}

// The bin `threadIdx.x` has `count` items from `start` on in `place`, which belong from `target`
// on.
template <class K, bool STABLE>
DEVICE void divide(const PartitionArgs& args, const Split& split, u32 level, u32 place, u64 start,
                   u64 target, u64 count) {
    const u32 bin = threadIdx.x;
    const Bucket& parent = split.bucket;
    // A leaf must be at its own positions, which bins with room to spare are not.
    const bool displaced = split.action == GUESS;
    list_small_bins(args, target, count, displaced ? OUTPUT : place);
    const bool even = STABLE && level == 0 && bins_are_even(split.map, count);
    if (count > args.lists.leaf_capacity) {
        const u64 low = bin == 0 ? parent.low : bin_low<K, STABLE>(args.items, split.map, bin);
        const u64 high = bin == split.map.bins - 1
                             ? parent.high
                             : bin_low<K, STABLE>(args.items, split.map, bin + 1) - 1;
        if (low < high || place != OUTPUT)
            list_bucket(args.lists, level + 1,
                        {start, target, count, low, high, place, low == high, even});
    } else if (count && displaced) {
        list_bucket(args.lists, level + 1,
                    {start, target, count, parent.low, parent.high, place, true});
    }
}
