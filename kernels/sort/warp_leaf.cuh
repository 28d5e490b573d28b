// One warp sorts a leaf that is too short to be worth bins: each key counts those that precede it.
#pragma once
#include "sort/columns.cuh"

constexpr u32 WARP_LEAF_ROUNDS = 2;

// Writes the first `keep` items of the sorted leaf. Calls `meanwhile` while the keys are on their
// way.
template <class B, bool STABLE, class Meanwhile>
DEVICE void sort_in_warp(const Items& items, const Route& route, u32 count, u32 keep,
                         Meanwhile meanwhile) {
    constexpr u32 N = WARP_LEAF_ROUNDS;
    const WarpShare<N> share(count);
    B* const staged = shared_at<B>(0);
    B keys[N];
    u32 ranks[N] = {};
    unrolled<N>([&](u32 i) {
        keys[i] = share.has(i) ? key_at<B>(items, route.from, route.start + share.position(i)) : 0;
    });
    meanwhile();
    unrolled<N>([&](u32 i) {
        staged[share.position(i)] = keys[i] = to_ordered<STABLE>(items.order, keys[i]);
    });
    __syncwarp();
#pragma unroll 4
    for (u32 other = 0; other < count; other++)
        unrolled<N>(
            [&](u32 i) { ranks[i] += precedes(staged[other], other, keys[i], share.position(i)); });

    const auto wanted = [&](u32 i) { return share.has(i) && ranks[i] < keep; };
    if constexpr (STABLE)
        for_each_column(items, route, true, [&]<class W>(const Column<W>& column) {
            Bits<W> words[N];
            unrolled<N>([&](u32 i) { words[i] = share.has(i) ? column.at(share.position(i)) : 0; });
            __syncwarp();
            unrolled<N>([&](u32 i) { column.write_if(wanted(i), ranks[i], words[i]); });
        });
    else
        with_keys<B>(items, route.to, [&]<class K>(K* all) {
            unrolled<N>([&](u32 i) {
                store_if(wanted(i), all + route.target + ranks[i],
                         K(from_ordered(items.order, keys[i])));
            });
        });
}
