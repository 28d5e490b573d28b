// One warp sorts a leaf that is too short to be worth bins: each key counts those that precede it.
#pragma once
#include "sort/columns.cuh"

constexpr u32 WARP_LEAF_ROUNDS = 2;

// Writes the first `keep` items of the sorted leaf. Calls `meanwhile` while the keys are on their
// way.
template <class K, bool STABLE, class Meanwhile>
DEVICE void sort_in_warp(const Items& items, const Route& route, u32 count, u32 keep,
                         Meanwhile meanwhile) {
    constexpr u32 N = WARP_LEAF_ROUNDS;
    const WarpShare<N> share(count);
    Bits<K>* const staged = shared_at<Bits<K>>(0);
    Bits<K> keys[N];
    u32 ranks[N] = {};
    unrolled<N>([&](u32 i) {
        keys[i] = share.has(i) ? source_keys<K>(items, route)[share.position(i)] : 0;
    });
    meanwhile();
    unrolled<N>([&](u32 i) {
        staged[share.position(i)] = keys[i] = to_ordered<K, STABLE>(items.order, keys[i]);
    });
    __syncwarp();
#pragma unroll 4
    for (u32 other = 0; other < count; other++)
        unrolled<N>(
            [&](u32 i) { ranks[i] += precedes(staged[other], other, keys[i], share.position(i)); });

    const auto wanted = [&](u32 i) { return share.has(i) && ranks[i] < keep; };
    if constexpr (STABLE)
        for_each_column<K>(items, route, true, [&]<class W>(const Column<W>& column) {
            Bits<W> words[N];
            column.template read<WARP>(words, share.first, share.left);
            __syncwarp();
            unrolled<N>([&](u32 i) { column.write_if(wanted(i), ranks[i], words[i]); });
        });
    else
        unrolled<N>([&](u32 i) {
            store_if(wanted(i), target_keys<K>(items, route) + ranks[i],
                     from_ordered<K>(items.order, keys[i]));
        });
}
