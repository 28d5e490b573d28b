// One warp sorts a leaf that is too short to be worth bins: each key counts those that precede it.
#pragma once
#include "sort/reader.cuh"

// The rank of each of a warp's `count` keys. Padding is the greatest of keys.
template <class B, u32 N> DEVICE void rank_in_warp(const B (&keys)[N], u32 count, u32 (&ranks)[N]) {
    struct alignas(16) Vector {
        B keys[16 / sizeof(B)];
    };
    // The complements of the keys, whose sum with a greater key overflows.
    B* const staged = shared_at<B>(0);
    // For each number of lesser keys, the lanes of each round whose keys have so many.
    u32(*const equals)[N] = shared_at<u32[N]>(N * WARP * sizeof(B));
    unrolled<N>([&](u32 i) {
        staged[i * WARP + own_lane()] = ~keys[i], ranks[i] = 0;
        unrolled<N>([&](u32 round) { equals[i * WARP + own_lane()][round] = 0; });
    });
    __syncwarp();
#pragma unroll 2
    for (u32 first = 0; first < count; first += 16 / sizeof(B)) {
        const Vector others = *reinterpret_cast<const Vector*>(staged + first);
        for (const B other : others.keys)
            unrolled<N>([&](u32 i) { count_carry(ranks[i], other, keys[i]); });
    }
    unrolled<N>([&](u32 i) {
        if (i * WARP + own_lane() < count) atomicOr(&equals[ranks[i]][i], 1 << own_lane());
    });
    __syncwarp();
    unrolled<N>([&](u32 i) {
        const u32* const lanes = equals[ranks[i]];
        ranks[i] += __popc(lanes[i] & earlier_lanes());
        for (u32 round = 0; round < i; round++) ranks[i] += __popc(lanes[round]);
    });
}

// Writes the first `keep` items of the sorted leaf, which has up to `N` for each lane. Calls
// `meanwhile` while the keys are on their way.
template <class B, bool STABLE, u32 N, class Meanwhile>
DEVICE void sort_in_warp(const Items& items, const Route& route, u32 count, u32 keep,
                         Meanwhile meanwhile) {
    const WarpShare<N> share(count);
    B keys[N];
    u32 ranks[N];
    Adjacent().read_keys(items, route, count, keys);
    meanwhile();
    to_ordered<STABLE>(items.order, keys, keys);
    unrolled<N>([&](u32 i) { keys[i] = share.has(i) ? keys[i] : ~B(0); });
    rank_in_warp(keys, count, ranks);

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
