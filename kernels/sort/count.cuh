// The second step in splitting a bucket: count each tile's items in each bin. The block that
// finishes last turns the counts into positions, and lists the bins as leaves or smaller buckets.
#pragma once
#include "sort/lists.cuh"
#include "sort/split.cuh"

// Replaces this thread's entry in each of `rows` rows with the sum of those before it, and returns the total.
template <class T> DEVICE T sum_down_rows(T* entry, u32 rows, u32 bins, T sum = 0) {
    constexpr u32 BATCH = 64 / sizeof(T);
#pragma unroll 1
    for (u32 first = 0; first < rows; first += BATCH, entry += BATCH * bins) {
        T entries[BATCH];
#pragma unroll
        for (u32 i = 0; i < BATCH; i++) entries[i] = first + i < rows ? entry[i * bins] : 0;
#pragma unroll
        for (u32 i = 0; i < BATCH; i++) {
            if (first + i < rows) entry[i * bins] = sum;
            sum += entries[i];
        }
    }
    return sum;
}

// Adds a tile's keys to `counts`. With `check_order`, returns whether this thread saw one that is
// less than the key before it in the bucket.
template <class K, bool STABLE>
DEVICE bool count_tile(const Items& items, const Split& split, const Tile& tile, bool check_order, u32* counts) {
    constexpr u32 N = LOAD_BATCH<K>, UNUSED_COUNTER = MOST_CHUNK_TILES * PATH_MOST_BINS;
    const K* const source = static_cast<const K*>(items.keys[split.bucket.place]) + split.bucket.start + tile.offset;
    const Binner<K, STABLE> binner(items.order, split.map);
    bool descends = false;
    for_each_batch<N>(tile.count, [&](u32 first, auto has) {
        Bits<K> keys[N];
        load_batch(keys, source + first, has);
        u32 bins[N];
        binner.find_bins(keys, bins);
        unrolled<N>([&](u32 i) { atomicAdd(counts + (has(i) ? bins[i] : UNUSED_COUNTER), 1); });
        if (!check_order) return;
        const auto follows = [&](u32 i) { return has(i) && (i || first || tile.offset); };
        Bits<K> previous[N];
        load_batch(previous, source + first - 1, follows);
        unrolled<N>([&](u32 i) {
            descends |= follows(i) & (to_ordered<K, STABLE>(items.order, previous[i]) > to_ordered<K, STABLE>(items.order, keys[i]));
        });
    });
    return descends;
}

// The least ordered bits that fall in `bin`, which is not the first.
template <class K, bool STABLE> DEVICE u64 bin_low(const Items& items, const BinMap& map, u32 bin) {
    const Binner<K, STABLE> binner(items.order, map);
    u32 below = 0, within = (map.high - map.low) >> map.shift;
    while (within - below > 1) {
        const u32 middle = (below + within) / 2;
        if (binner.bin_of_step(middle) < bin) below = middle;
        else within = middle;
    }
    return map.low + (u64(within) << map.shift);
}

// Lists the warp's small bins as leaves, joining neighbours up to `merge_items`.
DEVICE void list_small_bins(const PartitionArgs& args, u64 start, u64 count, u32 place) {
    u32 leaf_items = 0;
    for (u32 lane = 0; lane < WARP;) {
        const u64 items = start + count - __shfl_sync(ALL_LANES, start, lane);
        const u32 next = __ffs(__ballot_sync(ALL_LANES, lane_id() > lane && items > args.merge_items)) - 1;
        const u64 joined = __shfl_sync(ALL_LANES, items, min(next, WARP) - 1);
        if (lane_id() == lane && joined <= args.lists.leaf_capacity) leaf_items = joined;
        lane = next;
    }
    if (leaf_items) list_leaf(args.lists, LARGE_LEAVES, {start, leaf_items, place});
}

// Decides what becomes of a bucket whose bin `threadIdx.x` has `count` items from `start` on.
template <class K, bool STABLE>
DEVICE Action divide(const PartitionArgs& args, const Split& split, u32 level, u64 start, u64 count) {
    const Bucket& parent = split.bucket;
    const BinMap& map = split.map;
    const u32 bin = threadIdx.x;
    const bool first = bin == 0, last = bin == map.bins - 1;
    if (!STABLE && map.high - map.low == map.bins - 1 && !map.cells) {
        const bool catches_outliers = (first && parent.low < map.low) || (last && parent.high > map.high);
        if (!__syncthreads_or(catches_outliers && count)) return FILL;
    }

    const u32 place = next_place(args.items, parent.place);
    list_small_bins(args, start, count, place);
    if (count > args.lists.leaf_capacity) {
        const u64 low = first ? parent.low : bin_low<K, STABLE>(args.items, map, bin);
        const u64 high = last ? parent.high : bin_low<K, STABLE>(args.items, map, bin + 1) - 1;
        if (low < high || place != OUTPUT) list_bucket(args.lists, level + 1, {start, count, low, high, place, low == high});
    }
    return SCATTER;
}

template <class K, bool STABLE>
DEVICE void count_chunk(const PartitionArgs& args, const Split& split, Split& published, u32 level, u32 chunk) {
    const u32 bins = split.map.bins, bin = fresh(threadIdx.x), first_tile = chunk * args.chunk_tiles;
    const u32 tiles = min(split.tiles - first_tile, args.chunk_tiles);
    u32* const tile_counts = shared_at<u32>(0);
    for (u32 i = threadIdx.x; i < tiles * bins; i += PARTITION_THREADS) tile_counts[i] = 0;
    __syncthreads();
    bool descends = false;
    for (u32 i = 0; i < tiles; i++) {
        const bool check_order = split.action == COPY_IF_SORTED && !__any_sync(ALL_LANES, descends);
        descends |= count_tile<K, STABLE>(args.items, split, Tile(args, split, first_tile + i), check_order, tile_counts + i * bins);
    }
    if (__syncthreads_or(descends) && threadIdx.x == 0) store_relaxed(&published.action, SCATTER);

    const Counts counts(args, split);
    if (bin < bins) {
        u32 sum = 0;
        for (u32 i = 0; i < tiles; i++) counts.tiles[u64(first_tile + i) * bins + bin] = sum += tile_counts[i * bins + bin];
        counts.chunks[u64(chunk) * bins + bin] = sum;
    }

    // The last block of a group sums its chunks, and the last of those sums the groups.
    const u32 group = chunk / GROUP_CHUNKS, groups = Counts::group_count(split);
    const u32 chunks = min(split.chunks - group * GROUP_CHUNKS, GROUP_CHUNKS);
    if (!arrives_last(counts.group_arrivals + group, chunks)) return;
    u64 count = 0;
    if (bin < bins) count = counts.groups[group * bins + bin] = sum_down_rows(counts.chunks + u64(group) * GROUP_CHUNKS * bins + bin, chunks, bins);
    if (!arrives_last(&published.groups_done, groups)) return;
    const bool sorted = split.action == COPY_IF_SORTED && load_relaxed(&published.action) == COPY_IF_SORTED;
    if (groups > 1) {
        count = 0;
#pragma unroll 8
        for (u32 i = 0; i < groups; i++) count += bin < bins ? counts.groups[i * bins + bin] : 0;
    }
    const BlockSum<u64> sum(count);
    __syncthreads();
    const u64 start = split.bucket.start + sum.before();
    if (bin < bins && groups > 1) sum_down_rows(counts.groups + bin, groups, bins, start);
    else if (bin < bins) counts.groups[bin] = start;

    const Action action = sorted ? COPY : divide<K, STABLE>(args, split, level, start, count);
    if (threadIdx.x == 0) store_relaxed(&published.action, action);
}
