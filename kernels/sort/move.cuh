// The last step in splitting a bucket: move each tile's items to where the counts put them.
#pragma once
#include "sort/split.cuh"
#include "sort/stable_rank.cuh"

// Where a tile's items of the bin `threadIdx.x` go, and how many they are.
struct BinRun {
    u64 target = 0;
    u32 count = 0;

    DEVICE BinRun(const PartitionArgs& args, const Split& split, const Tile& tile) {
        const u32 bin = fresh(threadIdx.x), chunk = tile.index / args.chunk_tiles;
        const u64 bins = split.map.bins;
        if (bin >= bins) return;
        const Counts counts(args, split);
        const u32 earlier = tile.index > chunk * args.chunk_tiles ? counts.tiles[(tile.index - 1) * bins + bin] : 0;
        count = counts.tiles[tile.index * bins + bin] - earlier;
        target = counts.groups[chunk / GROUP_CHUNKS * bins + bin] + counts.chunks[chunk * bins + bin] + earlier;
    }
};

// For each bin, what to add to a staged item's slot to get its position.
DEVICE u64* bin_displacements() {
    __shared__ u64 displacements[PATH_MOST_BINS];
    return displacements;
}

// Takes the next slot of a bin. Atomics on one address go one at a time, so in a lopsided tile the
// lanes that share the first lane's bin take theirs together.
DEVICE u32 take_slot_together(u32* cursors, u32 bin) {
    const bool joins = __shfl_sync(ALL_LANES, bin, 0) == bin;
    const u32 together = __ballot_sync(ALL_LANES, joins);
    u32* const cursor = cursors + (joins && lane_id() > 0 ? PATH_MOST_BINS + lane_id() : bin);
    const u32 slot = atomicAdd(cursor, joins ? __popc(together) : 1), first_slot = __shfl_sync(ALL_LANES, slot, 0);
    return joins ? first_slot + __popc(together & ((1u << lane_id()) - 1)) : slot;
}

// Keys alone need no order within a bin, so each takes whichever slot is next.
template <class K> DEVICE void scatter_keys(const PartitionArgs& args, const Split& split, const Tile& tile, const Route& route) {
    constexpr u32 N = LOAD_BATCH<K>;
    // After the bins' cursors, each lane has one to add to when it needs no slot.
    __shared__ u32 cursors[PATH_MOST_BINS + WARP];
    K* const staged = shared_at<K>(0);
    const K* const source = source_keys<K>(args.items, route);
    K* const target = target_keys<K>(args.items, route);
    const Binner<K, false> binner(args.items.order, split.map);

    const BinRun run(args, split, tile);
    const BlockSum<u32> slots(run.count);
    const bool lopsided = __syncthreads_or(run.count > tile.count / 6) && !(args.tune & 2);
    const u32 first_slot = slots.before();
    if (threadIdx.x < split.map.bins) {
        cursors[threadIdx.x] = first_slot;
        bin_displacements()[threadIdx.x] = u64(target + (run.target - first_slot));
    }
    __syncthreads();

    for_each_batch<N>(tile.count, [&](u32 first, auto has) {
        Bits<K> keys[N];
        u32 slots[N];
        load_batch(keys, source + first, has);
        binner.find_bins(keys, slots);
        unrolled<N>([&](u32 i) { slots[i] = has(i) ? slots[i] : PATH_MOST_BINS + lane_id(); });
        if (lopsided) unrolled<N>([&](u32 i) { slots[i] = take_slot_together(cursors, slots[i]); });
        else unrolled<N>([&](u32 i) { slots[i] = atomicAdd(cursors + slots[i], 1); });
        unrolled<N>([&](u32 i) {
            if (has(i)) staged[slots[i]] = keys[i];
        });
    });
    __syncthreads();

    for_each_batch<N / 2>(tile.count, [&](u32 first, auto has) {
        Bits<K> keys[N / 2];
        u32 bins[N / 2];
        load_batch(keys, staged + first, has);
        binner.find_bins(keys, bins);
        unrolled<N / 2>([&](u32 i) {
            K* const run = reinterpret_cast<K*>(bin_displacements()[bins[i]]) + first;
            store_if(has(i), run + i * PARTITION_THREADS, K(keys[i]));
        });
    });
}

// Puts the keys in stable order in shared memory and writes them out, then each column of values likewise.
template <class K> DEVICE void scatter_stable(const PartitionArgs& args, const Split& split, const Tile& tile, const Route& route) {
    constexpr u32 ITEMS = (sizeof(K) == 8 ? STABLE_ITEMS_64 : STABLE_ITEMS) / (TUNED ? 1 : 2), N = 4;
    constexpr u32 KEY_BYTES = ITEMS * PARTITION_THREADS * sizeof(K);
    static_assert(KEY_BYTES + 4 * PATH_MOST_BINS * PARTITION_THREADS / WARP <= PATH_STAGE_BYTES);
    static_assert(ITEMS * PARTITION_THREADS * sizeof(u64) <= PATH_STAGE_BYTES && ITEMS % N == 0);
    const Binner<K, true> binner(args.items.order, split.map);
    const bool busy = warp_id() * WARP * ITEMS < tile.count;
    u64* const displacements = bin_displacements();
    K* const staged = shared_at<K>(0);

    Bits<K> keys[ITEMS];
    Halves<ITEMS> slots;
    const WarpShare<ITEMS> share(tile.count);
    const K* const source = source_keys<K>(args.items, route) + share.first;
    unrolled<ITEMS>([&](u32 i) { keys[i] = share.has(i) ? source[i * WARP] : 0; });
    if (threadIdx.x < split.map.bins) displacements[threadIdx.x] = BinRun(args, split, tile).target;
    const i32 left = fresh(share.left);
    unrolled<ITEMS / N>([&](u32 batch) {
        u32 bins[N];
        binner.find_bins(keys + batch * N, bins);
        unrolled<N>([&](u32 i) { slots.set(batch * N + i, i32((batch * N + i) * WARP) < left ? bins[i] : split.map.bins - 1); });
    });
    if (threadIdx.x == 0 && !(args.tune & 8)) prefetch_values(args.items, route, tile.count);
    stable_slots<TUNED ? 9 : 8>(slots, busy, split.map.bins, shared_at<u32>(KEY_BYTES), [&](u32 bin, u32 slot) { displacements[bin] -= slot; });
    if (busy) unrolled<ITEMS>([&](u32 i) { staged[slots[i]] = keys[i]; });
    __syncthreads();

    // Calls `write(i, slot, wanted)` for this thread's slots of a batch, unless the tile ends before it.
    const auto for_each_staged_batch = [&](auto prepare, auto write) {
        const u32 first = fresh(threadIdx.x);
        unrolled<ITEMS / N>([&](u32 batch) {
            if (batch * N * PARTITION_THREADS >= tile.count) return;
            prepare(batch * N, first + batch * N * PARTITION_THREADS);
            unrolled<N>([&](u32 i) {
                const u32 slot = first + (batch * N + i) * PARTITION_THREADS;
                write(batch * N + i, slot, slot < tile.count);
            });
        });
    };
    Halves<ITEMS> staged_bins;
    K* const target = target_keys<K>(args.items, route);
    for_each_staged_batch(
        [&](u32 first, u32 slot) {
            u32 bins[N];
            unrolled<N>([&](u32 i) { keys[first + i] = staged[min(slot + i * PARTITION_THREADS, tile.count - 1)]; });
            binner.find_bins(keys + first, bins);
            unrolled<N>([&](u32 i) { staged_bins.set(first + i, bins[i]); });
        },
        [&](u32 i, u32 slot, bool wanted) { store_if(wanted, target + (displacements[staged_bins[i]] + slot), K(keys[i])); });

    for_each_column<K>(args.items, route, false, [&]<class W>(const Column<W>& column) {
        slots.refresh(), staged_bins.refresh();
        const W* const words = stage_column(column, WarpShare<ITEMS>(tile.count), busy, [&](u32 i) { return slots[i]; });
        for_each_staged_batch([](u32, u32) {}, [&](u32 i, u32 slot, bool wanted) {
            column.write_if(wanted, displacements[staged_bins[i]] + slot, words[slot]);
        });
    });
}

template <class K> DEVICE void copy_tile(const Items& items, const Tile& tile, const Route& route) {
    constexpr u32 N = 12;
    for_each_column<K>(items, route, true, [&]<class W>(const Column<W>& column) {
        if (column.from == column.to) return;
#pragma unroll 1
        for (u32 first = threadIdx.x; first < tile.count; first += N * PARTITION_THREADS) {
            const u32 left = tile.count - first;
            Bits<W> words[N];
            column.template read<PARTITION_THREADS>(words, first, left);
            unrolled<N>([&](u32 i) { column.write_if(i * PARTITION_THREADS < left, first + i * PARTITION_THREADS, words[i]); });
        }
    });
}

// Writes the keys that the counts put at the tile's positions, without reading any.
template <class K> DEVICE void fill_tile(const PartitionArgs& args, const Split& split, const Tile& tile, const Route& route) {
    u32* const ends = shared_at<u32>(0);
    u64 end = ~0ull;
    if (threadIdx.x + 1 < split.map.bins) end = Counts(args, split).groups[threadIdx.x + 1];
    ends[threadIdx.x] = min(end - min(end, route.start), u64(tile.count));
    __syncthreads();
    K* const target = target_keys<K>(args.items, route);
    for (u32 slot = threadIdx.x; slot < tile.count;) {
        u32 bin = 0;
        for (u32 step = MOST_BINS / 2; step > 0; step /= 2)
            if (ends[bin + step - 1] <= slot) bin += step;
        const K key = from_ordered<K>(args.items.order, split.map.low + bin);
        for (const u32 last = ends[bin]; slot < last; slot += PARTITION_THREADS) target[slot] = key;
    }
}

template <class K, bool STABLE> DEVICE void move_tile(const PartitionArgs& args, const Split& split, u32 index) {
    const Tile tile(args, split, index);
    const u64 start = split.bucket.start + tile.offset;
    Route route = {split.bucket.place, OUTPUT, start, start, tile.offset};
    if (split.action == COPY) return copy_tile<K>(args.items, tile, route);
    if (!STABLE && split.action == FILL) return fill_tile<K>(args, split, tile, route);

    if (threadIdx.x == 0 && !(args.tune & 4)) prefetch_to_l2(source_keys<K>(args.items, route), tile.count * sizeof(K));
    route.to = next_place(args.items, route.from), route.target = 0;
    if constexpr (STABLE) scatter_stable<K>(args, split, tile, route);
    else scatter_keys<K>(args, split, tile, route);
}
