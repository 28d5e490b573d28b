// The second step in splitting a bucket: count the items of each bin, a chunk of tiles to a block.
// The block that finishes last turns the counts into positions.
#pragma once
#include "sort/divide.cuh"

// Replaces this thread's entry in each of `rows` rows with the sum of those before it, and returns
// the total.
template <class T> DEVICE T sum_down_rows(T* entry, u32 rows, u32 bins, T sum = 0) {
    constexpr u32 BATCH = 64 / sizeof(T);
#pragma unroll 1
    for (u32 first = 0; first < rows; first += BATCH, entry += BATCH * bins) {
        T entries[BATCH];
        unrolled<BATCH>([&](u32 i) { entries[i] = first + i < rows ? entry[i * bins] : 0; });
        unrolled<BATCH>([&](u32 i) {
            if (first + i < rows) entry[i * bins] = sum;
            sum += entries[i];
        });
    }
    return sum;
}

// Whether this thread sees a key of the tile that is less than the one before it in the bucket.
template <class K, bool STABLE>
DEVICE bool descends_in(const Items& items, const Tile& tile, const K* keys) {
    const auto ordered = [&](K key) { return to_ordered<K, STABLE>(items.order, key); };
    const K before =
        threadIdx.x == 0 && tile.index ? source_keys<K>(items, tile.route)[-1] : keys[0];
    bool descends = false;
#pragma unroll 4
    for (u32 i = threadIdx.x + 1; i < tile.count; i += THREADS)
        descends |= ordered(keys[i - 1]) > ordered(keys[i]);
    return descends || ordered(before) > ordered(keys[0]);
}

// Returns the chunk's items in the bin `threadIdx.x`. Two tiles are always on their way in.
template <class K, bool STABLE>
DEVICE u32 count_tiles(const PartitionArgs& args, const Split& split, Split& published, u32 chunk,
                       Landings& landings) {
    constexpr u32 N = 4;
    const u32 bin = fresh(threadIdx.x), first = chunk * split.chunk_tiles,
              end = min(first + split.chunk_tiles, split.tiles);
    const u32 last_count = Tile(args, split, end - 1).count, bins = split.map.bins;
    const Binner<K, STABLE> binner(args.items.order, split.map);
    const auto request = [&](u32 index) {
        if (index >= end) return;
        landings.request(index % 2, index % 2 * (args.tile_items * sizeof(K) + 16),
                         [&] { return Tile(args, split, index).keys<K>(args.items); });
    };
    u32* row = Counts<STABLE>(args, split).tiles + u64(first) * bins + bin;
    if (bin < MOST_BINS) bin_counters()[bin] = 0;
    __syncthreads();
    request(first), request(first + 1);

    u32 sum = 0;
    bool check_order = split.action == COPY_IF_SORTED;
    for (u32 index = first; index < end; index++, row += bins) {
        const K* const landed = landings.receive<K>(index % 2);
        for_each_batch<N>(index == end - 1 ? last_count : args.tile_items, [&](u32 item, auto has) {
            Bits<K> keys[N];
            u32 found[N];
            load_batch(keys, landed + item, has);
            binner.find_bins(keys, found);
            unrolled<N>(
                [&](u32 i) { atomicAdd(bin_counters() + bin_or_spare(found[i], has(i)), 1); });
        });
        if (__syncthreads_or(check_order && descends_in<K, STABLE>(
                                                args.items, Tile(args, split, index), landed))) {
            check_order = false;
            if (bin == 0) store_relaxed(&published.action, SCATTER);
        }
        if (STABLE) {
            if (bin < bins) *row = sum, sum = bin_counters()[bin];
            __syncthreads();
        }
        request(index + 2);
    }
    return bin < bins ? bin_counters()[bin] : 0;
}

// Adds a chunk's count of the bin `threadIdx.x` to the others'. Returns whether this block is the
// last, and if so leaves the bucket's in `count`.
DEVICE bool add_up(const Counts<false>& counts, const Split& split, Split& published, u32,
                   u64& count) {
    if (count) atomicAdd(counts.cursors() + threadIdx.x, count);
    if (!arrives_last(&published.arrivals, split.chunks)) return false;
    if (threadIdx.x < counts.bins) count = load_relaxed(counts.cursors() + threadIdx.x);
    return true;
}

// The last block of a group sums its chunks, and the last of those sums the groups.
DEVICE bool add_up(const Counts<true>& counts, const Split& split, Split& published, u32 chunk,
                   u64& count) {
    const u32 bin = fresh(threadIdx.x), bins = counts.bins, group = chunk / GROUP_CHUNKS,
              groups = counts.group_rows(split);
    const u32 chunks = min(split.chunks - group * GROUP_CHUNKS, GROUP_CHUNKS);
    if (bin < bins) counts.chunks[u64(chunk) * bins + bin] = count;
    if (!arrives_last(counts.group_arrivals + group, chunks)) return false;
    if (bin < bins)
        counts.groups[group * bins + bin] = count =
            sum_down_rows(counts.chunks + u64(group) * GROUP_CHUNKS * bins + bin, chunks, bins);
    if (!arrives_last(&published.arrivals, groups)) return false;
    if (groups == 1 || bin >= bins) return true;
    count = 0;
#pragma unroll 8
    for (u32 i = 0; i < groups; i++) count += counts.groups[i * bins + bin];
    return true;
}

template <class K, bool STABLE>
DEVICE void count_chunk(const PartitionArgs& args, const Split& split, Split& published, u32 level,
                        u32 chunk, Landings& landings) {
    const Counts<STABLE> counts(args, split);
    u64 count = count_tiles<K, STABLE>(args, split, published, chunk, landings);
    if (!add_up(counts, split, published, chunk, count)) return;

    const bool sorted =
        split.action == COPY_IF_SORTED && load_relaxed(&published.action) == COPY_IF_SORTED;
    const BlockSum<u64> sum(count);
    __syncthreads();
    const u64 start = split.bucket.target + sum.before();
    if (threadIdx.x < counts.bins) {
        if (STABLE && split.chunks > GROUP_CHUNKS)
            sum_down_rows(counts.groups + threadIdx.x, counts.group_rows(split), counts.bins,
                          start);
        else
            counts.groups[threadIdx.x] = start;
    }
    const bool last_split = bins_are_keys(split, count);
    // Filling is cheaper than copying, unless the keys are already where they belong.
    const bool in_place = args.items.keys[split.bucket.place] == args.items.keys[OUTPUT];
    const Action action = !STABLE && last_split && !(sorted && in_place) ? FILL
                          : sorted                                       ? COPY
                                                                         : SCATTER;
    if (threadIdx.x == 0) store_relaxed(&published.action, action);
    if (action != SCATTER) return;
    const u32 place = next_place(args.items, split);
    if (!last_split)
        divide<K, STABLE>(args, split, level, place, start, start, count);
    else if (place != OUTPUT && threadIdx.x == 0)
        list_bucket(
            args.lists, level + 1,
            {start, start, split.bucket.count, split.bucket.low, split.bucket.high, place, true});
}
