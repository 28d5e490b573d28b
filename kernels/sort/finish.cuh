// Two ways to finish a leaf whose keys are staged bin by bin, by the size of its bins:
// - all small: warps swap neighbours in registers until their stretch is in order;
// - some larger: each key counts the bin-mates that precede it, which is quadratic.
#pragma once
#include "sort/staged_leaf.cuh"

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
template <class B, bool STABLE, u32 ITEMS> class SmallBins {
    const StagedLeaf<B, STABLE, ITEMS>& leaf;
    const u32 first = bin_start(own_warp() * leaf.WARP_ITEMS),
              end = bin_start((own_warp() + 1) * leaf.WARP_ITEMS);

    // The first slot of the bin that holds `slot`.
    DEVICE u32 bin_start(u32 slot) const {
        return slot < leaf.count ? leaf.counter(leaf.staged[slot])[-1] : leaf.count;
    }

    DEVICE u32 run_start() const { return leaf.is_busy() ? first + own_lane() * ITEMS : 0; }
    DEVICE B most_packed() const { return ~B(0) >> bit_width(leaf.count); }

    // Calls `put(slot, item)` for each sorted item of the run, in the warp's own slots.
    template <class T, class Put> DEVICE Stretch sort(T (&run)[ITEMS], Put put) const {
        __syncthreads();
        const u32 slot = own_warp() * WARP * ITEMS;
        if (!leaf.is_busy()) return {slot, first, 0};
        sweep_until_sorted(run);
        const u32 to = slot + own_lane() * ITEMS;
        unrolled<ITEMS>([&](u32 i) { put(to + i, run[i]); });
        __syncwarp();
        return {slot, first, i32(end - first)};
    }

public:
    DEVICE explicit SmallBins(const StagedLeaf<B, STABLE, ITEMS>& leaf) : leaf(leaf) {}

    // The least key of the warp's stretch, which its keys count from if that makes room.
    DEVICE static B& base() {
        __shared__ B bases[WARP];
        return bases[own_warp()];
    }

    // A stretch spans fewer keys than its leaf. Returns whether each leaves bits for an origin.
    DEVICE bool makes_room_for_origins(u32 key_bits) const {
        const u32 saved_bits = bit_width(leaf.count / leaf.WARP_ITEMS);
        if (key_bits + bit_width(leaf.count) > 8 * sizeof(B) + saved_bits) return false;
        B span = 0;
        if (first < end) {
            const B least = ~warp_max(B(~leaf.staged[min(first + own_lane(), end - 1)]));
            span = warp_max(leaf.staged[end - 1 - min(own_lane(), end - 1 - first)]) - least;
            if (own_lane() == 0) base() = least;
        }
        return __syncthreads_and(span < most_packed());
    }

    // Leaves any origins below their keys, in as many `origin_bits`.
    DEVICE Stretch sort_packed(u32& origin_bits) const {
        const u32 from = run_start();
        B run[ITEMS];
        unrolled<ITEMS>([&](u32 i) { run[i] = leaf.staged[from + i]; });
        if (leaf.origins_apart()) {
            origin_bits = bit_width(leaf.count);
            const B least = base();
            unrolled<ITEMS>([&](u32 i) {
                const B key = run[i] - least, packed = key << origin_bits | leaf.origins[from + i];
                run[i] = key < most_packed() ? packed : ~B(0);
            });
        }
        return sort(run, [&](u32 slot, B item) { leaf.staged[slot] = item; });
    }

    // Joins each key of 32 bits to its origin.
    DEVICE Stretch sort_joined() const {
        const u32 from = run_start();
        u64 run[ITEMS];
        unrolled<ITEMS>(
            [&](u32 i) { run[i] = u64(leaf.staged[from + i]) << 32 | leaf.origins[from + i]; });
        return sort(run, [&](u32 slot, u64 item) {
            leaf.staged[slot] = item >> 32, leaf.origins[slot] = item;
        });
    }
};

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
