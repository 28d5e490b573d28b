// Finishes a leaf whose bins are crowded, by a radix sort of the keys in registers.
#pragma once
#include "sort/staged_leaf.cuh"

template <class B, bool STABLE, u32 ITEMS> class RadixSort {
    using Staged = StagedLeaf<B, STABLE, ITEMS>;

    const Staged& leaf;
    B (&keys)[ITEMS];
    Halves<ITEMS> origins;

    // Keys that crowd because they repeat differ, if at all, in their top bits. Returns how many
    // of those are worth a try, going by the closest two keys that a thread holds side by side.
    DEVICE u32 telling_bits(u32 key_bits) const {
        // The closest of all pairs are far closer than those seen, unless there are very few keys.
        constexpr u32 FEW_KEYS_BITS = 8, MARGIN = 14;
        const u32 half = passes(leaf, key_bits) / 2 * FEW_KEYS_BITS;
        if (half == 0) return key_bits;
        B closest = ~B(0); // less one, so that equal keys count as the furthest apart
        if (leaf.is_busy())
            unrolled<ITEMS - 1>([&](u32 i) {
                closest = min(closest, B(((keys[i] ^ keys[i + 1]) >> leaf.origin_bits) - 1));
            });
        const auto differ_within = [&](u32 bits) {
            return __syncthreads_and(closest >> (key_bits - bits) > 0);
        };
        if (differ_within(FEW_KEYS_BITS)) return FEW_KEYS_BITS;
        return half > MARGIN && differ_within(half - MARGIN) ? half : key_bits;
    }

    // One stable pass, from the registers to shared memory.
    DEVICE void stage_by_digit(u32 low_bit, u32 digit_bits) {
        const u32 last_digit = (1 << digit_bits) - 1;
        const StableRank rank(leaf.counters_at(leaf.most_vectors()), last_digit + 1);
        const auto counter_at = [&, first = rank.first_counter()](u32 i) {
            return first + rank.bin_offset(u32(keys[i] >> low_bit) & last_digit);
        };
        rank.clear();
        __syncthreads();
        if (leaf.is_busy())
            unrolled<ITEMS>([&](u32 i) { atomicAdd(shared_at<u32>(counter_at(i)), 1); });
        rank.add_up([](u32, u32, u32) {});
        low_bit = fresh(low_bit);
        if (leaf.is_busy()) {
            const bool lopsided = is_lopsided(counter_at(ITEMS / 2));
            in_batches<ITEMS, 4>([&]<u32 N>(u32 first, u32(&slots)[N]) {
                take_slots(slots, lopsided, [&](u32 i) { return counter_at(first + i); });
                unrolled<N>([&](u32 i) { leaf.staged[slots[i]] = keys[first + i]; });
                if (leaf.origins_apart())
                    unrolled<N>([&](u32 i) { leaf.origins[slots[i]] = origins[first + i]; });
            });
        }
        __syncthreads();
    }

    DEVICE void reload() {
        const WarpShare<ITEMS> share(0);
        unrolled<ITEMS>([&](u32 i) { keys[i] = leaf.staged[share.position(i)]; });
        if (leaf.origins_apart())
            unrolled<ITEMS>([&](u32 i) { origins.set(i, leaf.origins[share.position(i)]); });
    }

    // With the padding that may be mixed with the greatest keys.
    DEVICE u32 checked_items() const { return div_ceil(leaf.count, WARP) * WARP; }

    DEVICE bool descends_at(u32 slot) const {
        const auto tie = [&](u32 at) { return leaf.origins_apart() ? leaf.origins[at] : 0; };
        return precedes(leaf.staged[slot + 1], tie(slot + 1), leaf.staged[slot], tie(slot));
    }

    DEVICE bool is_in_order() const {
        bool descends = false;
#pragma unroll 4
        for (u32 slot = thread_id(); slot + 1 < checked_items(); slot += blockDim.x)
            descends |= descends_at(slot);
        return !__syncthreads_or(descends);
    }

public:
    // As many bits in each as leave room for a counter for each warp and digit.
    DEVICE static u32 passes(const Staged& leaf, u32 bits) {
        return leaf.most_vectors() == LEAF_VECTORS ? div_ceil(bits, 9u) : div_ceil(bits, 8u);
    }

    DEVICE RadixSort(const Staged& leaf, B (&keys)[ITEMS]) : leaf(leaf), keys(keys) {}

    // Leaves the keys staged in order. The padding is the greatest of keys, and stays last.
    DEVICE void run(u32 key_bits) {
        const WarpShare<ITEMS> share(leaf.count);
        unrolled<ITEMS>([&](u32 i) {
            keys[i] = share.has(i) ? keys[i] : ~B(0);
            origins.set(i, share.position(i));
        });
        // If the top bits do not suffice after all, it starts again with every bit.
        u32 bits = telling_bits(key_bits);
#pragma unroll 1
        for (u32 pass = 0;; reload()) {
            const u32 all = passes(leaf, bits), digit_bits = div_ceil(bits, all);
            stage_by_digit(leaf.origin_bits + key_bits - bits + pass * digit_bits, digit_bits);
            if (++pass < all) continue;
            if (bits == key_bits) break;
            if (is_in_order()) return;
            bits = key_bits, pass = 0;
        }
        while (!is_in_order()) // see `sweep`
            sweep(checked_items(), [&](u32 slot) {
                if (!descends_at(slot)) return;
                swap(leaf.staged[slot], leaf.staged[slot + 1]);
                if (leaf.origins_apart()) swap(leaf.origins[slot], leaf.origins[slot + 1]);
            });
    }
};
