// One block sorts a leaf in shared memory.
//
// One counting pass spreads the keys over about as many bins, which leaves each within a few slots
// of its place. The size of the bins then picks a way from finish.cuh or radix.cuh.
#pragma once
#include "sort/finish.cuh"
#include "sort/radix.cuh"

template <class B, bool STABLE, u32 ITEMS, class Reader> class LeafSort {
    using Share = WarpShare<ITEMS>;
    using Staged = StagedLeaf<B, STABLE, ITEMS>;
    using Small = SmallBins<B, STABLE, ITEMS>;
    using Radix = RadixSort<B, STABLE, ITEMS>;
    static constexpr B PADDING = ~B(0);
    // A radix pass costs about as much as comparing every key with this many others.
    static constexpr u32 COMPARISONS_PER_PASS = 6;
    // A larger bin would keep the block waiting for one warp's comparisons.
    static constexpr u32 LARGEST_COMPARED_BIN = 63;

    const Items& items;
    const Route& route;
    const Reader reader;
    Staged leaf;
    B keys[ITEMS];
    B least;
    bool rebased = false; // see `SmallBins::base`

    struct Bins {
        bool all_small;
        bool crowded; // so that a radix sort costs less
    };

    // Loads the keys and clears the counters. Returns the distance between the least and greatest
    // key.
    template <class Meanwhile> DEVICE B load(Meanwhile meanwhile) {
        reader.read_keys(items, route, leaf.count, keys);
        unrolled<Staged::MOST_VECTORS>([&](u32 i) {
            if (i < leaf.vectors)
                reinterpret_cast<uint4*>(leaf.counters())[thread_id() + i * blockDim.x] = {};
        });
        meanwhile();
        B low = PADDING, high = 0;
        if (leaf.is_busy()) {
            const Share share(leaf.count);
            // Padding repeats a key, which leaves the range as it is.
            if (!share.has(ITEMS - 1))
                unrolled<ITEMS>([&](u32 i) { keys[i] = share.has(i) ? keys[i] : keys[0]; });
            to_ordered<STABLE>(items.order, keys, keys);
            unrolled<ITEMS>([&](u32 i) { low = min(low, keys[i]), high = max(high, keys[i]); });
            if (!share.has(0)) low = PADDING, high = 0;
        }
        const BlockRange<B> range(low, high);
        __syncthreads();
        least = range.least();
        return range.greatest() - least;
    }

    // Counts the bins, and unless they are crowded, turns the counts into first slots. Ranking
    // within them takes as many comparisons as the sum of the squares of their sizes.
    DEVICE Bins count_bins(u32 most_comparisons) {
        if (thread_id() == 0) leaf.counters()[-1] = 0;
        if (leaf.is_busy()) {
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
        uint4* const own = reinterpret_cast<uint4*>(leaf.counters()) + thread_id() * leaf.vectors;
        const auto for_each_vector = [&](auto f) {
            unrolled<Staged::MOST_VECTORS>([&](u32 i) {
                if (i < leaf.vectors) f(own[i]);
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
            const bool too_large = __syncthreads_or(size_bits > LARGEST_COMPARED_BIN);
            squares = too_large ? ~0u : crowding.total();
        }
        if (squares > most_comparisons) return {false, true};
        u32 slot = slots.before();
        for_each_vector([&](uint4& vector) {
            const uint4 n = vector;
            vector = {slot, slot + n.x, slot + n.x + n.y, slot + n.x + n.y + n.z};
            slot += n.x + n.y + n.z + n.w;
        });
        __syncthreads();
        return {all_small, false};
    }

    // Stages the keys bin by bin, which leaves each counter at the end of its bin. The padding goes
    // last.
    DEVICE void stage_by_bin() {
        constexpr u32 BATCH = sizeof(B) == 8 ? 4 : 6;
        const Share share(leaf.count);
        leaf.shift = fresh(leaf.shift);
        share.with_test([&](auto has) {
            in_batches<ITEMS, BATCH>([&]<u32 N>(u32 first, u32(&slots)[N]) {
                const auto each = [&](auto f) {
                    unrolled<N>([&](u32 i) { f(first + i, slots[i]); });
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

    // Writes the warp's keys, unless only some of their bits are here, and leaves their origins.
    DEVICE void store(const Stretch& stretch) {
        if (stretch.count <= 0) return;
        const u32 slot = stretch.slot + own_lane();
        unrolled<ITEMS>([&](u32 i) { keys[i] = leaf.staged[slot + i * WARP]; });
        if (STABLE && !leaf.origins_apart())
            unrolled<ITEMS>([&](u32 i) {
                leaf.origins[slot + i * WARP] = u32(keys[i]) & ((1 << leaf.origin_bits) - 1);
            });
        if (STABLE && items.order.partial) return;
        const B base = least + (STABLE && rebased ? Small::base() : 0);
        unrolled<ITEMS>([&](u32 i) { keys[i] = (keys[i] >> leaf.origin_bits) + base; });
        restore_keys(items.order, keys);
        with_keys<B>(items, route.to, [&]<class K>(K* all) {
            K* const target = all + route.target + stretch.rank + own_lane();
            const i32 left = stretch.count - own_lane();
            unrolled<ITEMS>(
                [&](u32 i) { store_if(i32(i * WARP) < left, target + i * WARP, K(keys[i])); });
        });
    }

    // Returns the sorted items that this warp has to write. Calls `when_light` once no more than
    // the keys' registers are needed.
    template <class WhenLight>
    DEVICE Stretch finish(const Bins& bins, bool bins_are_keys, u32 key_bits,
                          WhenLight when_light) {
        Stretch stretch = own_slots();
        if (bins.crowded) {
            Radix(leaf, keys).run(key_bits);
        } else {
            if (leaf.is_busy()) stage_by_bin();
            __syncthreads();
            if (bins_are_keys) return stretch;
            if (bins.all_small) {
                const Small small(leaf);
                rebased = leaf.origins_apart() && small.makes_room_for_origins(key_bits);
                if (rebased || !leaf.origins_apart())
                    return when_light(), small.sort_packed(leaf.origin_bits);
                if constexpr (STABLE && sizeof(B) == 4)
                    return stretch = small.sort_joined(), when_light(), stretch;
            }
            leaf.restage(slots_among_mates(leaf));
        }
        when_light();
        return stretch;
    }

    DEVICE Stretch own_slots() const {
        const u32 first = own_warp() * WARP * ITEMS;
        return {first, first, min(i32(leaf.count - first), i32(WARP * ITEMS))};
    }

public:
    static constexpr u32 WARP_ITEMS = Staged::WARP_ITEMS;

    DEVICE LeafSort(const Items& items, const Route& route, const Reader& reader, u32 count)
        : items(items), route(route), reader(reader), leaf(count) {}

    // Writes the first `keep` keys of the sorted leaf, and returns how to move its columns. Calls
    // `meanwhile` while the keys are on their way, and `midway` after some barriers, when it is
    // time to prefetch. A barrier must come before the next leaf.
    template <class Meanwhile, class Midway>
    DEVICE Permutation run(u32 keep, Meanwhile meanwhile, Midway midway) {
        const B range = load(meanwhile);
        const u32 key_bits = bit_width(range | 1);
        if (STABLE && key_bits + bit_width(leaf.count) <= 8 * sizeof(B))
            leaf.origin_bits = bit_width(leaf.count);
        leaf.vectors = min(leaf.vectors, leaf.most_vectors());
        // Where there are more bins than keys, equal keys are spread by their origins.
        const B staged_range = (range + 1 << leaf.origin_bits) - 1;
        leaf.shift = step_shift(staged_range);
        const u32 last_step = staged_range >> leaf.shift,
                  bin_count = min(4 * leaf.vectors * blockDim.x, last_step + 1);
        leaf.scale = step_scale(last_step, bin_count);

        const bool bins_are_keys = !STABLE && bin_count > range;
        // Wide keys leave no register to keep part of this for the radix sort.
        const u32 passes = Radix::passes(leaf, sizeof(B) == 8 ? fresh(key_bits) : key_bits);
        const Bins bins =
            count_bins(bins_are_keys ? ~0u : leaf.count * COMPARISONS_PER_PASS * passes);
        midway();
        EarlyValues<ITEMS> values;
        Stretch stretch = finish(bins, bins_are_keys, key_bits, [&] {
            // A long leaf's wide keys leave no registers for them.
            if (STABLE && (sizeof(B) == 4 || ITEMS < LEAF_ITEMS) && !items.order.partial)
                values.request(items, route, reader, leaf.count);
        });
        stretch.count = min(stretch.count, i32(keep - stretch.rank));
        store(stretch);
        return values.stage({stretch, 2, Staged::ORIGIN_BYTES * blockDim.x});
    }
};

// A warp does the work of all its items, padding too. So a leaf has only `FEWER_ITEMS` for each
// thread if that is enough.
template <class B, bool STABLE, u32 FEWER_ITEMS, class Reader, class Meanwhile, class Midway>
DEVICE Permutation sort_leaf(const Items& items, const Route& route, const Reader& reader,
                             u32 count, u32 keep, Meanwhile meanwhile, Midway midway) {
    using Short = LeafSort<B, STABLE, FEWER_ITEMS, Reader>;
    using Long = LeafSort<B, STABLE, LEAF_ITEMS, Reader>;
    if (FEWER_ITEMS < LEAF_ITEMS && count <= Short::WARP_ITEMS * block_warps())
        return Short(items, route, reader, count).run(keep, meanwhile, midway);
    return Long(items, route, reader, count).run(keep, meanwhile, midway);
}

// Finishes a leaf of items that lie side by side.
template <bool STABLE>
DEVICE void move_leaf_columns(const Items& items, const Route& route, u32 count,
                              const Permutation& order) {
    if (STABLE) permute_columns(items, route, items.order.partial, Adjacent(), count, order);
}
