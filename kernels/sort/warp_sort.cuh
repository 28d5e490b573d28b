// A bitonic sort in the registers of one warp.
#pragma once
#include "sort/keys.cuh"

// Orders each pair of places that differ by `flip`, where a lane's `N` places lie side by side.
template <class B, u32 N> DEVICE void order_pairs(B (&keys)[N], u32 flip) {
    const u32 lanes = flip / N;
    if (lanes == 0)
        return unrolled<N>([&](u32 i) {
            if (i < (i ^ flip)) put_in_order(keys[i], keys[i ^ flip]);
        });
    B others[N];
    unrolled<N>([&](u32 i) { others[i] = __shfl_xor_sync(ALL_LANES, keys[i ^ flip % N], lanes); });
    const bool is_upper = lane_id() & (lanes & 1 ? (lanes + 1) / 2 : lanes);
    unrolled<N>(
        [&](u32 i) { keys[i] = is_upper ? max(keys[i], others[i]) : min(keys[i], others[i]); });
}

// Leaves the least `N` keys in the first lane, and so on. `N` is a power of two.
template <class B, u32 N> DEVICE void sort_across_lanes(B (&keys)[N]) {
#pragma unroll
    for (u32 half = 1; half < N * WARP; half *= 2) {
        order_pairs(keys, 2 * half - 1);
#pragma unroll
        for (u32 distance = half / 2; distance > 0; distance /= 2) order_pairs(keys, distance);
    }
}
