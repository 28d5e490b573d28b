// Two ways to finish a leaf whose keys are staged bin by bin, by the size of its bins:
// - all small: warps swap neighbours in registers until their stretch is in order;
// - some larger: each key counts the bin-mates that precede it, which is quadratic.
#pragma once
#include "sort/staged_leaf.cuh"

// The first slot of the bin that holds `slot`.
template <class B, bool STABLE, u32 ITEMS>
DEVICE u32 bin_start(const StagedLeaf<B, STABLE, ITEMS>& leaf, u32 slot) {
    return slot < leaf.count ? leaf.counter(leaf.staged[slot])[-1] : leaf.count;
}

// Each lane holds a run of the warp's items, and sweeps order every pair of neighbours once.
template <class T, u32 ITEMS> DEVICE void sweep_until_sorted(T (&run)[ITEMS]) {
    constexpr u32 SWEEPS_BEFORE_CHECK = 3;
    const u32 lane = own_lane();
    T &front = run[0], &back = run[ITEMS - 1];
#pragma unroll 1
    for (u32 sweeps = 1;; sweeps++) {
        const T before = __shfl_up_sync(ALL_LANES, back, 1),
                after = __shfl_down_sync(ALL_LANES, front, 1);
        if (lane > 0) front = max(front, before);
        if (lane < WARP - 1) back = min(back, after);
        unrolled<ITEMS / 2>([&](u32 i) { put_in_order(run[2 * i], run[2 * i + 1]); });
        unrolled<ITEMS / 2>([&](u32 i) { put_in_order(run[2 * i + 1], run[2 * i + 2]); });
        if (sweeps < SWEEPS_BEFORE_CHECK) continue;
        bool descends = __shfl_up_sync(ALL_LANES, back, 1) > front && lane > 0;
        unrolled<ITEMS / 2>([&](u32 i) { descends |= run[2 * i] > run[2 * i + 1]; });
        if (!__any_sync(ALL_LANES, descends)) return;
    }
}

// Each warp takes a stretch of whole bins, with the greater keys that follow as its padding.
// `WITH_ORIGINS`, a key of 32 bits is joined to its origin.
template <bool WITH_ORIGINS, class B, bool STABLE, u32 ITEMS>
DEVICE Stretch sort_small_bins(const StagedLeaf<B, STABLE, ITEMS>& leaf) {
    const u32 warp = own_warp(), first = bin_start(leaf, warp * leaf.WARP_ITEMS),
              end = bin_start(leaf, (warp + 1) * leaf.WARP_ITEMS);
    const u32 from = leaf.is_busy() ? first + own_lane() * ITEMS : 0, slot = warp * WARP * ITEMS;
    const auto item_at = [&](u32 at) {
        if constexpr (WITH_ORIGINS)
            return u64(leaf.staged[at]) << 32 | leaf.origins[at];
        else
            return leaf.staged[at];
    };
    decltype(item_at(0)) run[ITEMS];
    unrolled<ITEMS>([&](u32 i) { run[i] = item_at(from + i); });
    __syncthreads();
    if (!leaf.is_busy()) return {slot, first, 0};
    sweep_until_sorted(run);
    const u32 to = slot + own_lane() * ITEMS;
    unrolled<ITEMS>([&](u32 i) {
        leaf.staged[to + i] = run[i] >> WITH_ORIGINS * 32;
        if (WITH_ORIGINS) leaf.origins[to + i] = run[i];
    });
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
            const u32* const bin_end = share.has(i) ? leaf.counter(key) : leaf.counters();
            const u32 end = share.has(i) ? *bin_end : 0;
            u32 mate = bin_end[-1], rank = mate;
#pragma unroll 1
            do {
                unrolled<WINDOW>([&](u32 j) {
                    rank += precedes(leaf.staged[mate + j], tie(mate + j), key, own_tie);
                });
            } while ((mate += WINDOW) < end);
            __syncwarp(); // or the lanes go their own ways for good
            slots.set(i, share.has(i) ? rank : slot);
        });
    };
    if (leaf.is_busy() && leaf.origins_apart())
        rank_all([&](u32 slot) -> u32 { return leaf.origins[slot]; });
    else if (leaf.is_busy())
        rank_all([](u32 slot) { return STABLE ? 0 : slot; });
    return slots;
}
