// One block sorts a leaf in shared memory.
//
// One counting pass spreads the keys over about as many bins, which leaves each within a few slots
// of its place. The size of the bins then picks the way to finish:
// - all small: warps swap neighbours in registers until their stretch is in order;
// - some larger: each key counts the bin-mates that precede it, which is quadratic;
// - crowded: a radix sort, in place of the bins.
#pragma once
#include "sort/columns.cuh"
#include "sort/keys.cuh"
#include "sort/stable_rank.cuh"

template <class K, bool STABLE, u32 ITEMS> class LeafSort {
    using B = Bits<K>;
    using Share = WarpShare<ITEMS>;
    static constexpr B PADDING = ~B(0);
    static constexpr u32 RADIX_BITS = 8;
    // A radix pass costs about as much as comparing every key with this many others.
    static constexpr u32 COMPARISONS_PER_PASS = 12;
    static constexpr u32 SWEEPS_BEFORE_CHECK = 3;
    static_assert(ITEMS % 2 == 1, "threads read runs of ITEMS keys, and an even length has bank conflicts");

    const Items& items;
    const Route route;
    const u32 count;
    const bool busy;

    // Shared memory. `counters[-1]` is zero, and before that are counters for padding to add to.
    u32* const counters;
    B* const staged;
    u16* const origins;

    // Each key as its distance from `least`. For a stable sort, its position in the leaf goes in
    // `origin_bits` more bits below that if they fit, and in `origins` if not.
    B keys[ITEMS];
    B least;
    u32 key_bits;
    u32 origin_bits = 0;
    u32 shift;
    u32 scale;

    // Sorted items that a warp writes out.
    struct Stretch {
        u32 slot;
        u32 rank;
        i32 count;
    };

    struct Bins {
        bool all_small;
        u32 comparisons; // the sum of the squares of their sizes, unless all are small
    };

    DEVICE bool origins_apart() const { return STABLE && origin_bits == 0; }
    DEVICE u32* counter(B key) const { return counters + scale_step(u32(key >> shift), scale); }
    DEVICE u32* counter(B key, bool real) const { return real ? counter(key) : counters - 2 - lane_id(); }

    // Loads the keys and clears the counters. Returns the distance between the least and greatest key.
    DEVICE B load(u32 vectors) {
        const Share share(count);
        const K* const source = source_keys<K>(items, route) + share.first;
        unrolled<ITEMS>([&](u32 i) { keys[i] = share.has(i) ? source[i * WARP] : 0; });
#pragma unroll 1
        for (u32 i = 0; i < vectors; i++) reinterpret_cast<uint4*>(counters)[threadIdx.x + i * blockDim.x] = {};
        if (threadIdx.x == 0) counters[-1] = 0;
        B low = PADDING, high = 0;
        if (busy) {
            const Share share(count);
            unrolled<ITEMS>([&](u32 i) {
                keys[i] = to_ordered<K, STABLE>(items.order, keys[i]);
                if (share.has(i)) low = min(low, keys[i]), high = max(high, keys[i]);
            });
        }
        const BlockRange<B> range(low, high);
        __syncthreads();
        least = range.least();
        return range.greatest() - least;
    }

    // Counts the bins, and turns the counts into first slots.
    DEVICE Bins count_bins(u32 vectors) {
        if (busy) {
            const Share share(count);
            const u32 origin_mask = (1 << origin_bits) - 1;
            unrolled<ITEMS>([&](u32 i) {
                const B key = (keys[i] - least) << origin_bits | (share.position(i) & origin_mask);
                keys[i] = share.has(i) ? key : PADDING;
                atomicAdd(counter(key, share.has(i)), 1);
            });
        }
        __syncthreads();
        // An odd number of vectors for each thread keeps these accesses free of bank conflicts.
        uint4* const own = reinterpret_cast<uint4*>(counters) + threadIdx.x * vectors;
        const auto for_each_vector = [&](auto f) {
            unrolled<(ITEMS + 3) / 4 | 1>([&](u32 i) {
                if (i < vectors) f(own[i]);
            });
        };
        u32 sum = 0, size_bits = 0, squares = 0;
        for_each_vector([&](uint4 n) { sum += n.x + n.y + n.z + n.w, size_bits |= n.x | n.y | n.z | n.w; });
        const BlockSum<u32> slots(sum);
        const bool all_small = __syncthreads_and(size_bits < LEAF_SLACK);
        if (!all_small) {
            for_each_vector([&](uint4 n) { squares += n.x * n.x + n.y * n.y + n.z * n.z + n.w * n.w; });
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

    // Stages the keys, with the padding last. By bin, this leaves each counter at the end of its bin.
    DEVICE void stage(bool by_bin) {
        if (busy) {
            const Share share(count);
            shift = fresh(shift);
            unrolled<ITEMS>([&](u32 i) {
                const bool binned = by_bin && share.has(i);
                const u32 next = atomicAdd(counter(keys[i], binned), 1), slot = binned ? next : share.position(i);
                staged[slot] = keys[i];
                if (origins_apart()) origins[slot] = share.position(i);
            });
        }
        __syncthreads();
    }

    // Moves each of this thread's staged items to its new slot.
    DEVICE void restage(const Halves<ITEMS>& slots) {
        const auto move = [&](auto* array) {
            const Share share(count);
            unrolled<ITEMS>([&](u32 i) { keys[i] = busy ? array[share.position(i)] : 0; });
            __syncthreads();
            if (busy) unrolled<ITEMS>([&](u32 i) { array[slots[i]] = keys[i]; });
        };
        move(staged);
        if (origins_apart()) move(origins);
        __syncthreads();
    }

    DEVICE Halves<ITEMS> slots_by_digit(u32 low_bit) const {
        const Share share(count);
        Halves<ITEMS> slots;
        if (busy) unrolled<ITEMS>([&](u32 i) { slots.set(i, share.has(i) ? u8(staged[share.position(i)] >> low_bit) : u8(~0)); });
        stable_slots<RADIX_BITS>(slots, busy, 1 << RADIX_BITS, counters, [](u32, u32) {});
        return slots;
    }

    // Equal keys go by origin, or where that does not matter, by slot.
    DEVICE Halves<ITEMS> slots_among_mates() const {
        const Share share(count);
        Halves<ITEMS> slots;
        const auto tie = [&](u32 slot) { return origins_apart() ? origins[slot] : slot; };
        unrolled<ITEMS>([&](u32 i) {
            u32 rank = share.position(i);
            if (share.has(i)) {
                const B key = staged[rank];
                const u32 own_tie = tie(rank), end = *counter(key);
                rank = counter(key)[-1];
#pragma unroll 1
                for (u32 mate = rank; mate < end; mate += 2) {
                    const u32 next = min(mate + 1, end - 1);
                    const bool first = precedes(staged[mate], tie(mate), key, own_tie);
                    const bool second = precedes(staged[next], tie(next), key, own_tie);
                    rank += first + (second && next > mate);
                }
            }
            slots.set(i, rank);
        });
        return slots;
    }

    DEVICE static bool precedes(B a, u32 a_tie, B b, u32 b_tie) {
        if constexpr (sizeof(B) == 4) return (u64(a) << 32 | a_tie) < (u64(b) << 32 | b_tie);
        else return (__uint128_t(a) << 64 | a_tie) < (__uint128_t(b) << 64 | b_tie);
    }

    // The first slot of the bin that holds `slot`.
    DEVICE u32 bin_start(u32 slot) const { return slot < count ? counter(staged[slot])[-1] : count; }

    // Each warp takes a stretch of whole bins, with the greater keys that follow as its padding.
    // Each lane holds a run of it, and sweeps order every pair of neighbours once.
    DEVICE Stretch sort_small_bins() {
        const u32 first = bin_start(warp_id() * WARP_ITEMS), end = bin_start((warp_id() + 1) * WARP_ITEMS);
        if (busy) unrolled<ITEMS>([&](u32 i) { keys[i] = staged[first + lane_id() * ITEMS + i]; });
        __syncthreads();
        const u32 slot = warp_id() * WARP * ITEMS;
        if (!busy) return {slot, first, 0};
        const auto order = [](B& low, B& high) {
            const B least = min(low, high);
            high = max(low, high), low = least;
        };
        B &front = keys[0], &back = keys[ITEMS - 1];
#pragma unroll 1
        for (u32 sweep = 1;; sweep++) {
            const B before = __shfl_up_sync(ALL_LANES, back, 1), after = __shfl_down_sync(ALL_LANES, front, 1);
            if (lane_id() > 0) front = max(front, before);
            if (lane_id() < WARP - 1) back = min(back, after);
            unrolled<ITEMS / 2>([&](u32 i) { order(keys[2 * i], keys[2 * i + 1]); });
            unrolled<ITEMS / 2>([&](u32 i) { order(keys[2 * i + 1], keys[2 * i + 2]); });
            if (sweep < SWEEPS_BEFORE_CHECK) continue;
            bool descends = __shfl_up_sync(ALL_LANES, back, 1) > front && lane_id() > 0;
            unrolled<ITEMS / 2>([&](u32 i) { descends |= keys[2 * i] > keys[2 * i + 1]; });
            if (!__any_sync(ALL_LANES, descends)) break;
        }
        unrolled<ITEMS>([&](u32 i) { staged[slot + lane_id() * ITEMS + i] = keys[i]; });
        __syncwarp();
        return {slot, first, i32(end - first)};
    }

    DEVICE void store(const Stretch& stretch, u32 keep) {
        const u32 slot = stretch.slot + lane_id(), rank = stretch.rank + lane_id();
        const i32 left = min(stretch.count, i32(keep - stretch.rank)) - i32(lane_id());
        Halves<ITEMS> sources;
        if (busy) {
            K* const target = target_keys<K>(items, route) + rank;
            const i32 keys_left = STABLE && items.order.partial ? 0 : left;
            unrolled<ITEMS>([&](u32 i) { keys[i] = staged[slot + i * WARP]; });
            if (origins_apart()) unrolled<ITEMS>([&](u32 i) { sources.set(i, origins[slot + i * WARP]); });
            else if (STABLE) unrolled<ITEMS>([&](u32 i) { sources.set(i, u32(keys[i]) & ((1 << origin_bits) - 1)); });
            unrolled<ITEMS>([&](u32 i) {
                store_if(i32(i * WARP) < keys_left, target + i * WARP, from_ordered<K>(items.order, (keys[i] >> origin_bits) + least));
            });
        }
        if constexpr (STABLE)
            // A whole column is staged before any of it is written, since the two may be the same memory.
            for_each_column<K>(items, route, items.order.partial, [&]<class W>(const Column<W>& column) {
                const Share share(count);
                const W* const words = stage_column(column, share, busy, [&](u32 i) { return share.position(i); });
                if (!busy) return;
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

public:
    // The items for each warp. The slack lets a warp's stretch begin at the start of a small bin.
    static constexpr u32 WARP_ITEMS = WARP * ITEMS - LEAF_SLACK;

    DEVICE LeafSort(const Items& items, const Route& route, u32 count, u32 most_vectors)
        : items(items), route(route), count(count), busy(warp_id() * WARP_ITEMS < count),
          counters(shared_at<u32>(LEAF_SPARE_BYTES)), staged(shared_at<B>(LEAF_SPARE_BYTES + 16 * most_vectors * blockDim.x)),
          origins(reinterpret_cast<u16*>(staged + ITEMS * blockDim.x)) {}

    // Writes the first `keep` items of the sorted leaf. A barrier must come before the next leaf.
    DEVICE void run(u32 most_vectors, u32 keep) {
        const u32 vectors = min(count <= 5 * blockDim.x ? 1 : count <= 13 * blockDim.x ? 3 : 5, most_vectors);
        const B range = load(vectors);
        key_bits = bit_width(range);
        if (STABLE && key_bits + bit_width(count) <= 8 * sizeof(B)) origin_bits = bit_width(count);
        shift = step_shift(range);
        const u32 last_step = range >> shift, bin_count = min(4 * vectors * blockDim.x, last_step + 1);
        scale = step_scale(last_step, bin_count);
        shift += origin_bits;

        const Bins bins = count_bins(vectors);
        const bool bins_are_keys = !STABLE && bin_count > range;
        const u32 radix_passes = div_ceil(key_bits, RADIX_BITS);
        const bool crowded = !bins_are_keys && bins.comparisons > count * COMPARISONS_PER_PASS * radix_passes;
        stage(!crowded);

        const u32 first = warp_id() * WARP * ITEMS;
        Stretch stretch = {first, first, i32(count - first)};
        if (bins.all_small && !bins_are_keys && !origins_apart()) {
            stretch = sort_small_bins();
        } else if (!bins_are_keys) {
            for (u32 pass = 0; pass < (crowded ? radix_passes : 1); pass++)
                restage(crowded ? slots_by_digit(origin_bits + pass * RADIX_BITS) : slots_among_mates());
        }
        store(stretch, keep);
    }
};
