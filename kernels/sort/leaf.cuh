// One block sorts a leaf in shared memory.
//
// One counting pass spreads the keys over about as many bins, which leaves each within a few slots
// of its place. The size of the bins then picks one of the ways in finish.cuh.
#pragma once
#include "sort/columns.cuh"
#include "sort/finish.cuh"

template <class K, bool STABLE, u32 ITEMS> class LeafSort {
    using B = Bits<K>;
    using Share = WarpShare<ITEMS>;
    using Staged = StagedLeaf<B, STABLE, ITEMS>;
    static constexpr B PADDING = ~B(0);
    // As many as leave room for a counter for each warp and digit.
    static constexpr u32 RADIX_BITS = ITEMS == LEAF_ITEMS && !(STABLE && sizeof(K) == 8) ? 9 : 8;
    // A radix pass costs about as much as comparing every key with this many others.
    static constexpr u32 COMPARISONS_PER_PASS = 6;

    const Items& items;
    const Route& route;
    Staged leaf;
    B keys[ITEMS] = {};
    B least;

    struct Bins {
        bool all_small;
        u32 comparisons; // the sum of the squares of their sizes, unless all are small
    };

    // Loads the keys and clears the counters. Returns the distance between the least and greatest
    // key.
    template <class Meanwhile> DEVICE B load(u32 vectors, Meanwhile meanwhile) {
        const Share share(leaf.count);
        const K* const source = source_keys<K>(items, route) + share.first;
        // Padding repeats the first key, which leaves the range as it is.
        const B first_key = source_keys<K>(items, route)[0];
        unrolled<ITEMS>([&](u32 i) { keys[i] = share.has(i) ? source[i * WARP] : 0; });
#pragma unroll 1
        for (u32 i = 0; i < vectors; i++)
            reinterpret_cast<uint4*>(leaf.counters)[threadIdx.x + i * blockDim.x] = {};
        if (threadIdx.x == 0) leaf.counters[-1] = 0;
        meanwhile();
        B low = PADDING, high = 0;
        if (leaf.busy) {
            const Share share(leaf.count);
            if (!share.has(ITEMS - 1))
                unrolled<ITEMS>([&](u32 i) { keys[i] = share.has(i) ? keys[i] : first_key; });
            unrolled<ITEMS>([&](u32 i) {
                keys[i] = to_ordered<K, STABLE>(items.order, keys[i]);
                low = min(low, keys[i]), high = max(high, keys[i]);
            });
        }
        const BlockRange<B> range(low, high);
        __syncthreads();
        least = range.least();
        return range.greatest() - least;
    }

    // Counts the bins, and turns the counts into first slots.
    DEVICE Bins count_bins(u32 vectors) {
        if (leaf.busy) {
            const Share share(leaf.count);
            const u32 origin_mask = (1 << leaf.origin_bits) - 1;
            unrolled<ITEMS>([&](u32 i) {
                keys[i] = (keys[i] - least) << leaf.origin_bits | (share.position(i) & origin_mask);
            });
            share.with_test([&](auto has) {
                unrolled<ITEMS>([&](u32 i) { atomicAdd(leaf.counter(keys[i], has(i)), 1); });
            });
        }
        __syncthreads();
        // An odd number of vectors for each thread keeps these accesses free of bank conflicts.
        uint4* const own = reinterpret_cast<uint4*>(leaf.counters) + threadIdx.x * vectors;
        const auto for_each_vector = [&](auto f) {
            unrolled<(ITEMS > 9 ? 5 : 3)>([&](u32 i) {
                if (i < vectors) f(own[i]);
            });
        };
        u32 sum = 0, size_bits = 0, squares = 0;
        for_each_vector(
            [&](uint4 n) { sum += n.x + n.y + n.z + n.w, size_bits |= n.x | n.y | n.z | n.w; });
        const BlockSum<u32> slots(sum);
        const bool all_small = __syncthreads_and(size_bits < LEAF_SLACK);
        if (!all_small) {
            for_each_vector(
                [&](uint4 n) { squares += n.x * n.x + n.y * n.y + n.z * n.z + n.w * n.w; });
            const BlockSum<u32, 1> crowding(squares);
            __syncthreads();
            squares = crowding.total();
        }
        u32 slot = slots.before();
        for_each_vector([&](uint4& vector) {
            const uint4 n = vector;
            vector = {slot, slot + n.x, slot + n.x + n.y, slot + n.x + n.y + n.z};
            slot += n.x + n.y + n.z + n.w;
        });
        __syncthreads();
        return {all_small, squares};
    }

    // Stages the keys bin by bin, which leaves each counter at the end of its bin. The padding goes
    // last.
    DEVICE void stage_by_bin() {
        constexpr u32 BATCH = sizeof(B) == 8 ? 4 : 6;
        const Share share(leaf.count);
        leaf.shift = fresh(leaf.shift);
        share.with_test([&](auto has) {
            unrolled<div_ceil(ITEMS, BATCH)>([&](u32 batch) {
                u32 slots[BATCH];
                const auto each = [&](auto f) {
                    unrolled<BATCH>([&](u32 i) {
                        if (batch * BATCH + i < ITEMS) f(batch * BATCH + i, slots[i]);
                    });
                };
                each([&](u32 i, u32& slot) { slot = atomicAdd(leaf.counter(keys[i], has(i)), 1); });
                each([&](u32 i, u32& slot) {
                    leaf.staged[slot = has(i) ? slot : share.position(i)] =
                        has(i) ? keys[i] : PADDING;
                });
                if (leaf.origins_apart())
                    each([&](u32 i, u32 slot) { leaf.origins[slot] = share.position(i); });
            });
        });
    }

    DEVICE void stage_as_loaded() {
        const Share share(leaf.count);
        unrolled<ITEMS>([&](u32 i) { leaf.staged[share.position(i)] = keys[i]; });
        if (leaf.origins_apart())
            unrolled<ITEMS>([&](u32 i) { leaf.origins[share.position(i)] = share.position(i); });
    }

    DEVICE void store(const Stretch& stretch, u32 keep) {
        const u32 slot = stretch.slot + lane_id(), rank = stretch.rank + lane_id();
        const i32 left = min(stretch.count, i32(keep - stretch.rank)) - i32(lane_id());
        Halves<ITEMS> sources;
        if (leaf.busy) {
            K* const target = target_keys<K>(items, route) + rank;
            const i32 keys_left = STABLE && items.order.partial ? 0 : left;
            unrolled<ITEMS>([&](u32 i) { keys[i] = leaf.staged[slot + i * WARP]; });
            if (leaf.origins_apart())
                unrolled<ITEMS>([&](u32 i) { sources.set(i, leaf.origins[slot + i * WARP]); });
            else if (STABLE)
                unrolled<ITEMS>(
                    [&](u32 i) { sources.set(i, u32(keys[i]) & ((1 << leaf.origin_bits) - 1)); });
            unrolled<ITEMS>([&](u32 i) {
                store_if(i32(i * WARP) < keys_left, target + i * WARP,
                         from_ordered<K>(items.order, (keys[i] >> leaf.origin_bits) + least));
            });
        }
        if constexpr (STABLE)
            // A whole column is staged before any of it is written, since the two may be the same
            // memory.
            for_each_column<K>(
                items, route, items.order.partial, [&]<class W>(const Column<W>& column) {
                    const Share share(leaf.count);
                    const W* const words = stage_column(column, share, leaf.busy,
                                                        [&](u32 i) { return share.position(i); });
                    if (!leaf.busy) return;
                    sources.refresh();
                    const i32 own_left = fresh(left);
                    W* to = column.to + u64(rank) * column.stride;
                    unrolled<ITEMS>([&](u32 i) {
                        const bool wanted = i32(i * WARP) < own_left;
                        store_if(wanted, to, words[wanted ? sources[i] : 0]);
                        to += WARP * u64(column.stride);
                    });
                });
    }

    // Returns the sorted items that this warp has to write.
    DEVICE Stretch finish(const Bins& bins, bool crowded, u32 key_bits) const {
        if (bins.all_small && !leaf.origins_apart()) return sort_small_bins(leaf);
        const u32 passes = crowded ? div_ceil(key_bits, RADIX_BITS) : 1,
                  digit_bits = div_ceil(key_bits, max(passes, 1));
        for (u32 pass = 0; pass < passes; pass++)
            leaf.restage(
                crowded ? slots_by_digit(leaf, leaf.origin_bits + pass * digit_bits, digit_bits)
                        : slots_among_mates(leaf));
        if (crowded) make_sure_of_order(leaf);
        return own_slots();
    }

    DEVICE Stretch own_slots() const {
        const u32 first = warp_id() * WARP * ITEMS;
        return {first, first, i32(leaf.count - first)};
    }

public:
    static constexpr u32 WARP_ITEMS = Staged::WARP_ITEMS;

    DEVICE LeafSort(const Items& items, const Route& route, u32 count, u32 most_vectors)
        : items(items), route(route), leaf(count, most_vectors) {}

    // Writes the sorted leaf, or if `keep` is not 0, that many of its items. Calls `meanwhile`
    // while the keys are on their way, and `midway` after some barriers, when it is time to
    // prefetch. A barrier must come before the next leaf.
    template <class Meanwhile, class Midway>
    DEVICE void run(u32 most_vectors, u32 keep, Meanwhile meanwhile, Midway midway) {
        const u32 vectors =
            min(1 + 2 * (leaf.count > 3 * blockDim.x) + 2 * (leaf.count > 9 * blockDim.x),
                most_vectors);
        const B range = load(vectors, meanwhile);
        const u32 key_bits = bit_width(range);
        if (STABLE && key_bits + bit_width(leaf.count) <= 8 * sizeof(B))
            leaf.origin_bits = bit_width(leaf.count);
        leaf.shift = step_shift(range);
        const u32 last_step = range >> leaf.shift,
                  bin_count = min(4 * vectors * blockDim.x, last_step + 1);
        leaf.scale = step_scale(last_step, bin_count);
        leaf.shift += leaf.origin_bits;

        const Bins bins = count_bins(vectors);
        const bool bins_are_keys = !STABLE && bin_count > range;
        const u32 radix_passes = div_ceil(key_bits, RADIX_BITS);
        const bool crowded =
            !bins_are_keys && bins.comparisons > leaf.count * COMPARISONS_PER_PASS * radix_passes;
        if (leaf.busy) crowded ? stage_as_loaded() : stage_by_bin();
        __syncthreads();
        midway();
        store(bins_are_keys ? own_slots() : finish(bins, crowded, key_bits),
              keep ? keep : leaf.count);
    }
};
