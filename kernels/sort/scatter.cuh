// Moves a tile's items to their bins. They are put in order in shared memory first, so that each
// bin's share leaves as one run.
#pragma once
#include "sort/feed.cuh"
#include "sort/stable_rank.cuh"

// For each bin, what to add to an item's slot in the ordered tile to get its position.
DEVICE u64* bin_displacements() {
    __shared__ u64 displacements[MOST_BINS];
    return displacements;
}

// Calls `f` with the first of each `N` of a worker's `rounds`, as a constant.
template <u32 ITEMS, u32 N, class F> DEVICE void for_each_rounds(u32 rounds, F f) {
    static_assert(ITEMS % N == 0);
    if (is_fetcher()) return;
#pragma unroll
    for (u32 first = 0; first < ITEMS; first += N) {
        if (first >= rounds) break;
        f(first);
    }
}

// A tile is lopsided if one bin has more than this share of it.
constexpr u32 LOPSIDED_PARTS = 16;

// Keys alone need no order within a bin, so each takes whichever slot is next, and each tile
// whichever positions. Neighbouring runs are then written at nearly the same time, which lets L2
// join their ends. The keys wait in registers, so that the next tile can land meanwhile.
// The bin counters are zero before and after.
template <class K> DEVICE void scatter_keys(const PartitionArgs& args, TileFeed<K, false>& feed) {
    constexpr u32 ITEMS = (sizeof(K) == 8 ? KEY_ITEMS / 2 : KEY_ITEMS) / (TUNED ? 1 : 2),
                  N = ITEMS % 4 ? 3 : 4;
    const TileWork& work = feed.work();
    const u32 count = work.tile.count, rounds = div_ceil(count, WORKERS),
              thread = fresh(threadIdx.x);
    __shared__ u32 cursors[MOST_BINS + WARP];
    K* const staged = shared_at<K>(ITEMS * WORKERS * sizeof(K) + 16);
    const K* const landed = feed.receive_keys() + thread;

    Bits<K> keys[ITEMS];
    Halves<ITEMS> own_bins;
    const i32 left = is_fetcher() ? 0 : count - thread;
    unrolled<ITEMS>([&](u32 i) { keys[i] = landed[i * WORKERS]; });
    const Binner<K, false> binner(args.items.order, work.split.map);
    for_each_rounds<ITEMS, N>(rounds, [&](u32 first) {
        u32 bins[N];
        binner.find_bins(keys + first, bins);
        unrolled<N>([&](u32 i) {
            const u32 bin = bin_or_spare(bins[i], i32((first + i) * WORKERS) < left);
            atomicAdd(bin_counters() + bin, 1);
            own_bins.set(first + i, bin);
        });
    });
    feed.describe_next();
    __syncthreads();

    u32 run = 0;
    if (thread < MOST_BINS) swap(run, bin_counters()[thread]);
    const u64 position = run ? atomicAdd(work.group_row + thread, run) : 0;
    const BlockSum<u32> sum(run);
    const bool lopsided = __syncthreads_or(run > count / LOPSIDED_PARTS);
    const u32 first_slot = thread < MOST_BINS ? cursors[thread] = sum.before() : 0;
    __syncthreads();

    feed.request_keys();
    own_bins.refresh();
    const i32 still_left = fresh(left);
    for_each_rounds<ITEMS, N>(rounds, [&](u32 first) {
        u32 slots[N];
        take_slots(slots, lopsided, spare_counter(),
                   [&](u32 i) { return cursors + own_bins[first + i]; });
        unrolled<N>([&](u32 i) {
            if (i32((first + i) * WORKERS) < still_left) staged[slots[i]] = keys[first + i];
        });
    });
    // A guess that overflows is thrown away, so all that matters is that such a run stays in
    // SCRATCH.
    const bool strays = work.split.action == GUESS && position + run > args.guess_room;
    if (run)
        bin_displacements()[thread] = u64(target_keys<K>(args.items, work.tile.route) +
                                          ((strays ? 0 : position) - first_slot));
    __syncthreads();

    feed.take_ticket();
    const Binner<K, false> staged_binner(args.items.order, work.split.map);
    for_each_batch<N>(count, [&](u32 first, auto has) {
        Bits<K> keys[N];
        u32 bins[N];
        load_batch(keys, staged + first, has);
        staged_binner.find_bins(keys, bins);
        unrolled<N>([&](u32 i) {
            store_if(has(i),
                     reinterpret_cast<K*>(bin_displacements()[bins[i]]) + first + i * WORKERS,
                     K(keys[i]));
        });
    });
}

// Writes a tile's `count` words in the given order, where each entry is a bin and an item, 16 bits
// each. If `CHECKED`, returns whether this thread saw entries that decrease.
template <bool CHECKED, class W, class Read>
DEVICE bool write_in_order(const u32* order, u32 count, W* to, u32 stride, Read read) {
    constexpr u32 N = 4;
    bool descends = false;
    for_each_batch<N>(count, [&](u32 first, auto has) {
        u32 entries[N], previous[N];
        W words[N];
        load_batch(entries, order + first, has);
        if (CHECKED)
            load_batch(previous, order + first - 1, [&](u32 i) { return has(i) && (i || first); });
        unrolled<N>([&](u32 i) { words[i] = read(entries[i] & 0xffff); });
        W* const own = to + u64(first) * stride;
        unrolled<N>([&](u32 i) {
            store_if(has(i),
                     own + bin_displacements()[entries[i] >> 16] * stride +
                         i * WORKERS * u64(stride),
                     words[i]);
            descends |= CHECKED && previous[i] > entries[i];
        });
    });
    return descends;
}

// Writes the tile's stable order to `order`, whose memory first serves as the ranking's counters.
template <class K>
DEVICE void find_order(const PartitionArgs& args, TileFeed<K, true>& feed, const K* landed,
                       u32* order) {
    constexpr u32 N = 4;
    const TileWork& work = feed.work();
    const u32 count = work.tile.count, bins = work.split.map.bins,
              rounds = div_ceil(count, WORKERS);
    const u32 thread = fresh(threadIdx.x), first_item = thread / WARP * WARP * rounds + lane_id();
    const i32 left = min(i32(count - first_item), i32(rounds * WARP));
    const auto has = [](i32 left, u32 i) { return i32(i * WARP) < left; };

    // Three parts add up to where the bin `thread` goes. They are added late, so that their loads
    // are not waited for.
    const u64 of_group = thread < bins ? work.group_row[thread] : 0;
    const u32 of_chunk = thread < bins ? work.chunk_row[thread] : 0,
              of_tile = thread < bins ? work.tile_row[thread] : 0;

    const StableRank rank(order, bins, WORKERS / WARP);
    const Binner<K, true> binner(args.items.order, work.split.map);
    Halves<STABLE_ITEMS> own_bins, slots;
    for_each_rounds<STABLE_ITEMS, N>(rounds, [&](u32 first) {
        Bits<K> keys[N];
        u32 found[N];
        unrolled<N>([&](u32 i) {
            keys[i] = has(left, first + i) ? landed[first_item + (first + i) * WARP] : 0;
        });
        binner.find_bins(keys, found);
        unrolled<N>([&](u32 i) {
            own_bins.set(first + i, found[i]);
            atomicAdd(has(left, first + i) ? rank.counter(found[i]) : spare_counter(), 1);
        });
    });
    const bool lopsided =
        rank.add_up(count / LOPSIDED_PARTS, [](u32 bin, u32 slot) { bin_counters()[bin] = slot; });

    feed.describe_next();
    own_bins.refresh();
    const i32 own_left = fresh(left);
    for_each_rounds<STABLE_ITEMS, N>(rounds, [&](u32 first) {
        u32 taken[N];
        take_slots(taken, lopsided, spare_counter(), [&](u32 i) {
            return has(own_left, first + i) ? rank.counter(own_bins[first + i]) : spare_counter();
        });
        unrolled<N>([&](u32 i) { slots.set(first + i, taken[i]); });
    });
    if (thread < bins)
        bin_displacements()[thread] =
            of_group + fresh(of_chunk) + fresh(of_tile) - bin_counters()[thread];
    __syncthreads();
    const i32 still_left = fresh(left);
    unrolled<STABLE_ITEMS>([&](u32 i) {
        if (has(still_left, i)) order[slots[i]] = own_bins[i] << 16 | (first_item + i * WARP);
    });
    __syncthreads();
}

// Finds the tile's stable order, and gathers the keys and then the values by it.
template <class K> DEVICE void scatter_stable(const PartitionArgs& args, TileFeed<K, true>& feed) {
    const Tile& tile = feed.work().tile;
    u32* const order =
        shared_at<u32>(feed.values_at() + args.tile_items * args.landed_value_bytes + 16);
    const K* const landed = feed.receive_keys();
    find_order(args, feed, landed, order);

    const u32 count = tile.count;
    K* const target = target_keys<K>(args.items, tile.route);
    while (__syncthreads_or(
        write_in_order<true>(order, count, target, 1, [&](u32 item) { return landed[item]; })))
        sweep(count, [&](u32 i) {
            if (order[i] > order[i + 1]) swap(order[i], order[i + 1]);
        });
    feed.request_keys();
    feed.take_ticket();

    const u8* const values = feed.lands_values(tile.route.from) ? feed.receive_values() : nullptr;
    const auto write_landed = [&]<class W>(W) {
        W* const to = static_cast<W*>(args.items.values[tile.route.to]);
        write_in_order<false>(order, count, to, 1,
                              [&](u32 item) { return reinterpret_cast<const W*>(values)[item]; });
    };
    if (values && args.items.words == 1 && args.items.word_bytes == 4)
        write_landed(u32());
    else if (values && args.items.word_bytes == 8)
        write_landed(u64());
    else
        for_each_column<K>(args.items, tile.route, false, [&]<class W>(Column<W> column) {
            if (values) column.from = reinterpret_cast<const W*>(values) + column.word;
            write_in_order<false>(order, count, column.to, column.stride,
                                  [&](u32 item) { return column.at(item); });
        });
    __syncthreads();
    feed.request_values();
}
