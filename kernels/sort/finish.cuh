// The three ways to finish a leaf, by the size of its bins:
// - all small: warps swap neighbours in registers until their stretch is in order;
// - some larger: each key counts the bin-mates that precede it, which is quadratic;
// - crowded: a radix sort, in place of the bins.
#pragma once
#include "sort/staged_leaf.cuh"

// The first slot of the bin that holds `slot`.
template <class B, bool STABLE, u32 ITEMS>
DEVICE u32 bin_start(const StagedLeaf<B, STABLE, ITEMS>& leaf, u32 slot) {
    return slot < leaf.count ? leaf.counter(leaf.staged[slot])[-1] : leaf.count;
}

// Each warp takes a stretch of whole bins, with the greater keys that follow as its padding.
// Each lane holds a run of it, and sweeps order every pair of neighbours once.
template <class B, bool STABLE, u32 ITEMS>
DEVICE Stretch sort_small_bins(const StagedLeaf<B, STABLE, ITEMS>& leaf) {
    constexpr u32 SWEEPS_BEFORE_CHECK = 3;
    const u32 first = bin_start(leaf, warp_id() * leaf.WARP_ITEMS),
              end = bin_start(leaf, (warp_id() + 1) * leaf.WARP_ITEMS);
    B keys[ITEMS];
    const B* const run = leaf.staged + (leaf.busy ? first + lane_id() * ITEMS : 0);
    unrolled<ITEMS>([&](u32 i) { keys[i] = run[i]; });
    __syncthreads();
    const u32 slot = warp_id() * WARP * ITEMS;
    if (!leaf.busy) return {slot, first, 0};
    B &front = keys[0], &back = keys[ITEMS - 1];
#pragma unroll 1
    for (u32 sweeps = 1;; sweeps++) {
        const B before = __shfl_up_sync(ALL_LANES, back, 1),
                after = __shfl_down_sync(ALL_LANES, front, 1);
        if (lane_id() > 0) front = max(front, before);
        if (lane_id() < WARP - 1) back = min(back, after);
        unrolled<ITEMS / 2>([&](u32 i) { put_in_order(keys[2 * i], keys[2 * i + 1]); });
        unrolled<ITEMS / 2>([&](u32 i) { put_in_order(keys[2 * i + 1], keys[2 * i + 2]); });
        if (sweeps < SWEEPS_BEFORE_CHECK) continue;
        bool descends = __shfl_up_sync(ALL_LANES, back, 1) > front && lane_id() > 0;
        unrolled<ITEMS / 2>([&](u32 i) { descends |= keys[2 * i] > keys[2 * i + 1]; });
        if (!__any_sync(ALL_LANES, descends)) break;
    }
    unrolled<ITEMS>([&](u32 i) { leaf.staged[slot + lane_id() * ITEMS + i] = keys[i]; });
    __syncwarp();
    return {slot, first, i32(end - first)};
}

// Equal keys go by origin, or where that does not matter, by slot. Keys past the end of a bin
// are greater, so the comparisons may run over into them, or into the padding.
template <class B, bool STABLE, u32 ITEMS>
DEVICE Halves<ITEMS> slots_among_mates(const StagedLeaf<B, STABLE, ITEMS>& leaf) {
    constexpr u32 WINDOW = 4;
    const WarpShare<ITEMS> share(leaf.count);
    Halves<ITEMS> slots;
    const auto rank_all = [&](auto tie) {
        unrolled<ITEMS>([&](u32 i) {
            const u32 slot = share.position(i), own_tie = tie(slot);
            const B key = leaf.staged[slot];
            const u32* const bin_end = share.has(i) ? leaf.counter(key) : leaf.counters;
            const u32 end = share.has(i) ? *bin_end : 0;
            u32 mate = bin_end[-1], rank = mate;
#pragma unroll 1
            do {
                unrolled<WINDOW>([&](u32 j) {
                    rank += precedes(leaf.staged[mate + j], tie(mate + j), key, own_tie);
                });
            } while ((mate += WINDOW) < end);
            slots.set(i, share.has(i) ? rank : slot);
        });
    };
    if (leaf.busy && leaf.origins_apart())
        rank_all([&](u32 slot) -> u32 { return leaf.origins[slot]; });
    else if (leaf.busy)
        rank_all([](u32 slot) { return STABLE ? 0 : slot; });
    return slots;
}

// One stable pass of a radix sort.
template <class B, bool STABLE, u32 ITEMS>
DEVICE Halves<ITEMS> slots_by_digit(const StagedLeaf<B, STABLE, ITEMS>& leaf, u32 low_bit,
                                    u32 digit_bits) {
    WarpShare<ITEMS> share(leaf.count);
    Halves<ITEMS> slots;
    const u32 digits = 1 << digit_bits;
    const StableRank rank(leaf.counters, digits, block_warps());
    const auto counter = [&](u32 i) {
        return share.has(i) ? rank.counter(slots[i]) : leaf.spare_counter();
    };
    if (leaf.busy)
        unrolled<ITEMS>([&](u32 i) {
            slots.set(i, u32(leaf.staged[share.position(i)] >> low_bit) & (digits - 1));
            atomicAdd(counter(i), 1);
        });
    const bool lopsided = rank.add_up(leaf.count / 4, [](u32, u32) {});
    const auto take = [&]<u32 N>(u32 first) {
        u32 taken[N];
        take_slots(taken, lopsided, leaf.spare_counter(),
                   [&](u32 i) { return counter(first + i); });
        unrolled<N>([&](u32 i) {
            slots.set(first + i, share.has(first + i) ? taken[i] : share.position(first + i));
        });
    };
    slots.refresh();
    share = WarpShare<ITEMS>(leaf.count);
    if (!leaf.busy) return slots;
    unrolled<ITEMS / 4>([&](u32 batch) { take.template operator()<4>(4 * batch); });
    take.template operator()<ITEMS % 4>(ITEMS / 4 * 4);
    return slots;
}

// See `sweep`.
template <class B, bool STABLE, u32 ITEMS>
DEVICE void make_sure_of_order(const StagedLeaf<B, STABLE, ITEMS>& leaf) {
    const auto tie = [&](u32 slot) { return leaf.origins_apart() ? leaf.origins[slot] : 0; };
    const auto descends_at = [&](u32 i) {
        return precedes(leaf.staged[i + 1], tie(i + 1), leaf.staged[i], tie(i));
    };
    for (;;) {
        bool descends = false;
#pragma unroll 4
        for (u32 i = threadIdx.x; i + 1 < leaf.count; i += blockDim.x) descends |= descends_at(i);
        if (!__syncthreads_or(descends)) return;
        sweep(leaf.count, [&](u32 i) {
            if (!descends_at(i)) return;
            swap(leaf.staged[i], leaf.staged[i + 1]);
            if (leaf.origins_apart()) swap(leaf.origins[i], leaf.origins[i + 1]);
        });
    }
}
